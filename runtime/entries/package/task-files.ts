import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { parseJson } from "../../definition/text";
import { isFinished, type Task, type TaskInput, type TaskState } from "../../tasks/task";
import { overflowOf, roomFault, type TaskChange, type TaskStore } from "../../tasks/task-store";
import { replaceFile, withLock } from "./locked-files";

interface TaskFile {
  format: 1;
  task: Task;
  state: TaskState;
  input?: TaskInput | null;
}

/** It names this process. A container's first process has the same number each time, so the number is not enough. */
export const THIS_PROCESS = JSON.stringify([hostname(), process.pid, randomUUID()]);

/** A process on this machine is asked, since one that computes or sleeps renews no lease and still runs its task. */
function isLost({ runner, dueAt }: Task, now: number): boolean {
  const [host, pid] = JSON.parse(runner as string);
  if (host !== hostname()) return dueAt <= now;
  if (pid === process.pid) return runner !== THIS_PROCESS;
  try {
    return !process.kill(pid, 0);
  } catch {
    return true;
  }
}

/** An export's tasks: a folder with one JSON file for each, which several processes may share. */
export class TaskFiles implements TaskStore {
  readonly #dir: string;
  /** A finished task never changes, so its file is read for the list only once. */
  #listed = new Map<string, Task & { bytes: number }>();

  constructor(dir: string) {
    this.#dir = dir;
  }

  add(task: Task, input: TaskInput, state: TaskState): Promise<void> {
    mkdirSync(this.#dir, { recursive: true, mode: 0o700 });
    return withLock(this.#dir, () => {
      const all = this.#list();
      const unfinished = all.filter((each) => !isFinished(each)).length;
      // Every caller of a package is the same one, so only the server's limit counts.
      const fault = roomFault(unfinished, 0);
      if (fault) throw new Error(fault);
      for (const { id } of overflowOf(all.filter(isFinished).sort((a, b) => b.createdAt - a.createdAt)))
        void this.remove(id);
      this.#write({ format: 1, task, state, input });
    });
  }

  async find(id: string): Promise<Task | undefined> {
    return this.#read(id)?.task;
  }

  async read(id: string): ReturnType<TaskStore["read"]> {
    const file = this.#read(id);
    return file && { ...file, input: file.input ?? undefined };
  }

  update(seen: Parameters<TaskStore["update"]>[0], { state, input, ...change }: TaskChange): Promise<boolean> {
    return withLock(this.#dir, () => {
      const file = this.#read(seen.id);
      if (file?.task.turn !== seen.turn || (seen.dueAt ?? file.task.dueAt) !== file.task.dueAt) return false;
      const task = { ...file.task, ...change };
      this.#write({ format: 1, task, state: state ?? file.state, input: input === null ? null : file.input });
      return true;
    });
  }

  async renew(runs: Pick<Task, "id" | "turn">[], dueAt: number): Promise<string[]> {
    const kept: string[] = [];
    for (const { id, turn } of runs) if (await this.update({ id, turn }, { dueAt })) kept.push(turn);
    return kept;
  }

  async due(now: number): Promise<Task[]> {
    // A task that is long past its time has ended, whichever process now has its runner's number.
    const due = this.#list().filter((task) =>
      task.runner === null ? task.dueAt <= now : isLost(task, now) || Math.max(task.deadline, task.dueAt) < now,
    );
    for (const { id } of due.filter(isFinished)) await this.remove(id);
    return due.filter((task) => !isFinished(task));
  }

  async remove(id: string): Promise<void> {
    rmSync(this.#pathOf(id), { force: true });
  }

  #pathOf(id: string): string {
    return join(this.#dir, `${id}.json`);
  }

  #list(): (Task & { bytes: number })[] {
    const names = existsSync(this.#dir)
      ? readdirSync(this.#dir).filter((name) => /^[\da-f-]{36}\.json$/.test(name))
      : [];
    const tasks = names.flatMap((name) => {
      const known = this.#listed.get(name.slice(0, 36));
      if (known && isFinished(known)) return [known];
      const file = this.#read(name.slice(0, 36));
      return file ? [{ ...file.task, bytes: file.bytes }] : [];
    });
    this.#listed = new Map(tasks.map((task) => [task.id, task]));
    return tasks;
  }

  #read(id: string): (TaskFile & { bytes: number }) | undefined {
    try {
      const bytes = readFileSync(this.#pathOf(id));
      const file = parseJson(bytes, this.#pathOf(id)) as TaskFile;
      if (file.format !== 1) throw new Error(`${this.#pathOf(id)} is not a task that this server can read.`);
      return { ...file, bytes: bytes.length };
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
      throw error;
    }
  }

  #write(file: TaskFile): void {
    replaceFile(this.#pathOf(file.task.id), JSON.stringify(file));
  }
}

import { StudioError } from "@/lib/base/errors";
import type { Keyring } from "@/lib/base/keyring";
import type { Database } from "@/lib/db/database";
import type { TaskHead, TaskRow } from "@/lib/db/tasks";
import { seal, unseal } from "@/runtime/server/seal";
import { isFinished, type Task, type TaskInput, type TaskState } from "@/runtime/tasks/task";
import { roomFault, type TaskChange, type TaskStore } from "@/runtime/tasks/task-store";

const dateOf = (time: number | undefined): Date | undefined => (time === undefined ? undefined : new Date(time));

/** Tasks as rows. What a caller sent and what a handler gave are encrypted, since they may be one person's. */
export class DatabaseStore implements TaskStore {
  readonly #db: Database;
  readonly #key: Buffer;

  constructor(db: Database, keyring: Keyring) {
    this.#db = db;
    this.#key = keyring.derive("tasks");
  }

  async add(task: Task, input: TaskInput, state: TaskState): Promise<void> {
    const { id, serverId, endpoint, version, tool, caller, admitted, resume, timeoutMs } = task;
    const row = {
      ...this.#columns(id, { ...task, state }),
      ...{ id, serverId, endpoint, version, callerId: caller.id, createdAt: new Date(task.createdAt) },
      facts: JSON.stringify({ tool, caller, admitted, resume, timeoutMs }),
      input: this.#seal(id, input),
    } as TaskRow;
    await this.#db.transaction(async ({ tasks }) => {
      const fault = roomFault(await tasks.countUnfinished(serverId), await tasks.countUnfinished(serverId, caller.id));
      if (fault) throw new StudioError("rate_limited", fault);
      await tasks.trim(serverId);
      await tasks.add(row);
    }, `tasks ${serverId}`);
  }

  async find(id: string): Promise<Task | undefined> {
    const row = await this.#db.tasks.find(id);
    return row ? this.toTask(row) : undefined;
  }

  async read(id: string, withInput = false): ReturnType<TaskStore["read"]> {
    const row = await this.#db.tasks.read(id, withInput);
    if (!row) return undefined;
    const { state, input, ...head } = row;
    return { task: this.toTask(head), state: this.#open(id, state), input: this.#open(id, input) };
  }

  update({ id, turn, dueAt }: Parameters<TaskStore["update"]>[0], change: TaskChange): Promise<boolean> {
    return this.#db.tasks.update({ id, turn, dueAt: dateOf(dueAt) }, this.#columns(id, change));
  }

  renew(runs: Pick<Task, "id" | "turn">[], dueAt: number): Promise<string[]> {
    return this.#db.tasks.renew(runs, new Date(dueAt));
  }

  async due(now: number): Promise<Task[]> {
    const due = (await this.#db.tasks.due(new Date(now))).map((row) => this.toTask(row));
    await this.#db.tasks.remove(due.filter(isFinished).map(({ id }) => id));
    return due.filter((task) => !isFinished(task));
  }

  remove(id: string): Promise<void> {
    return this.#db.tasks.remove([id]);
  }

  toTask({ facts, progress, createdAt, updatedAt, deadline, dueAt, bytes: _, callerId: __, ...same }: TaskHead): Task {
    return {
      ...same,
      ...JSON.parse(facts),
      callIds: JSON.parse(same.callIds),
      progress: this.#open(same.id, progress) ?? null,
      createdAt: createdAt.getTime(),
      updatedAt: updatedAt.getTime(),
      deadline: deadline.getTime(),
      dueAt: dueAt.getTime(),
    };
  }

  #columns(id: string, change: TaskChange): Partial<TaskRow> {
    const { status, turn, runner, lostRuns, callIds, reason, input } = change;
    const state = change.state && this.#seal(id, change.state);
    return {
      ...{ status, turn, runner, lostRuns, input, state, bytes: state?.length },
      callIds: callIds && JSON.stringify(callIds),
      // PostgreSQL refuses a NUL, and a sandbox chooses some of these words.
      reason: reason?.replace(/[\0\p{Cs}]/gu, "\uFFFD") ?? reason,
      progress: change.progress && this.#seal(id, change.progress),
      updatedAt: dateOf(change.updatedAt),
      deadline: dateOf(change.deadline),
      dueAt: dateOf(change.dueAt),
    };
  }

  #seal(id: string, value: object): string {
    return seal(this.#key, id, JSON.stringify(value));
  }

  #open<T>(id: string, sealed: string | null | undefined): T {
    return sealed ? JSON.parse(unseal(this.#key, id, sealed)) : (undefined as T);
  }
}

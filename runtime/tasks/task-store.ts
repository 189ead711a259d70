import { type Task, type TaskInput, type TaskState, taskLimits } from "./task";

export interface TaskChange extends Partial<Task> {
  state?: TaskState;
  /** Null drops it. */
  input?: null;
}

/** Where tasks are kept: the studio's database, or an export's folder. Several processes may share one. */
export interface TaskStore {
  /** It throws if `roomFault` finds no room, and removes the oldest finished tasks of a server that has too many. */
  add(task: Task, input: TaskInput, state: TaskState): Promise<void>;
  find(id: string): Promise<Task | undefined>;
  /** All three are read at one moment. `input` is absent unless it is asked for. */
  read(id: string, withInput?: boolean): Promise<{ task: Task; state: TaskState; input?: TaskInput } | undefined>;
  /** It changes nothing, and gives false, unless the task still has that turn, and that `dueAt` if one is given. */
  update(seen: Pick<Task, "id" | "turn"> & Partial<Pick<Task, "dueAt">>, change: TaskChange): Promise<boolean>;
  /** Moves `dueAt` on for these runs, and gives the turns that are still their tasks'. */
  renew(runs: Pick<Task, "id" | "turn">[], dueAt: number): Promise<string[]>;
  /** Removes the finished tasks that are due, and gives the others that are. */
  due(now: number): Promise<Task[]>;
  remove(id: string): Promise<void>;
}

/** Takes the numbers of unfinished tasks. */
export function roomFault(ofServer: number, ofCaller: number): string | undefined {
  const advice = "so this one did not start. Wait for one to end, or cancel one.";
  if (ofCaller >= taskLimits.unfinishedOfCaller)
    return `You have ${ofCaller} unfinished tasks on this server, ${advice}`;
  return ofServer >= taskLimits.unfinished ? `This server has ${ofServer} unfinished tasks, ${advice}` : undefined;
}

/** Takes a server's finished tasks, the newest first, and gives those that must go. */
export function overflowOf<T extends { bytes: number }>(finished: T[]): T[] {
  let bytes = 0;
  return finished.filter((task, index) => {
    bytes += task.bytes;
    return index >= taskLimits.stored || bytes > taskLimits.storedBytes;
  });
}

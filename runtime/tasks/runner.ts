import { EventEmitter } from "node:events";
import type { McpPost } from "../dispatch/sink";
import { cancelled, claimed, failed, lost, timedOut } from "./changes";
import { Run, type RunEnd } from "./run";
import { isFinished, type Task, type TaskInput, taskLimits } from "./task";
import type { TaskChange, TaskStore } from "./task-store";

/**
 * A run's claim lasts for LEASE_MS, and is renewed at each tick. A process that could not renew it for FENCE_MS stops the
 * run, so it has ended before another process may start the task again.
 */
export const [TICK_MS, FENCE_MS, LEASE_MS] = [2_000, 10_000, 20_000];

/** What differs between a studio and an export. */
export interface TaskHost {
  /** It names this process. */
  runner: string;
  store: TaskStore;
  /** Other processes take over a claim that has lapsed. */
  hasLeases: boolean;
  /** Runs the handler. It never rejects. */
  run(run: Run, post: McpPost): Promise<RunEnd>;
  /** Ends every run at once, as lost. */
  halt(why: string): void;
  /** Why the caller may no longer have this task, if they may not. */
  refusal?(task: Task): Promise<string | undefined>;
  report(error: unknown): void;
}

/** Starts the tasks that are due, keeps its claims on them alive, and settles those that another process has lost. */
export class Runner {
  /** It emits a task's id when this process has changed its status. */
  readonly changes = new EventEmitter().setMaxListeners(0);
  readonly #host: TaskHost;
  /** By turn. */
  readonly #runs = new Map<string, { run: Run; ended: Promise<void> }>();
  readonly #timer = setInterval(() => this.#tick(), TICK_MS).unref();
  readonly #busy = new Set<unknown>();
  #closed = false;

  constructor(host: TaskHost) {
    this.#host = host;
    this.#tick();
  }

  get runs(): Run[] {
    return Array.from(this.#runs.values(), ({ run }) => run);
  }

  runOf(turn: string): Run | undefined {
    return this.#runs.get(turn)?.run;
  }

  /** Looks at one task now, and not at the next tick. */
  wake(id: string): void {
    this.#host.store
      .find(id)
      .then((task) => task && !isFinished(task) && task.dueAt <= Date.now() && this.#settle(task))
      .catch(this.#host.report);
  }

  /** It gives false for a task that has ended. A run in another process stops at that one's next tick. */
  async cancel(id: string, reason: string): Promise<boolean> {
    for (let task = await this.#host.store.find(id); task && !isFinished(task); task = await this.#host.store.find(id))
      if (await this.#change({ id, turn: task.turn }, cancelled(reason))) return true;
    return false;
  }

  /** Cancels those whose callers have lost their access. */
  async review(tasks: Task[]): Promise<void> {
    for (const task of tasks) {
      const refusal = await this.#host.refusal?.(task);
      if (refusal) await this.cancel(task.id, refusal);
    }
  }

  /** The tasks that resume are left for the next process. */
  async close(why: string): Promise<void> {
    this.#closed = true;
    clearInterval(this.#timer);
    for (const { stopping } of this.runs) stopping.abort();
    this.#host.halt(why);
    await Promise.all(Array.from(this.#runs.values(), ({ ended }) => ended));
  }

  #tick(): void {
    const isStale = ({ renewedAt }: Run): boolean => performance.now() - renewedAt > FENCE_MS;
    if (this.#host.hasLeases && this.runs.some(isStale)) this.#host.halt("The studio lost touch with its database.");
    this.#oneAtATime(this.#renew);
    this.#oneAtATime(this.#sweep);
  }

  #oneAtATime(work: () => Promise<void>): void {
    if (this.#busy.has(work)) return;
    this.#busy.add(work);
    void work()
      .catch(this.#host.report)
      .finally(() => this.#busy.delete(work));
  }

  readonly #renew = async (): Promise<void> => {
    const [{ runs }, askedAt] = [this, performance.now()];
    if (runs.length === 0) return;
    const tasks = runs.map(({ task }) => task);
    const kept = new Set(await this.#host.store.renew(tasks, Date.now() + LEASE_MS));
    for (const run of runs) {
      run.renewedAt = askedAt;
      if (!kept.has(run.task.turn)) run.stopping.abort();
      // A handler that computes without a pause cannot hear its own timer.
      else if (Date.now() > run.task.deadline + TICK_MS) await this.#change(turnOf(run.task), timedOut(run.task));
    }
  };

  readonly #sweep = async (): Promise<void> => {
    for (const task of await this.#host.store.due(Date.now())) await this.#settle(task).catch(this.#host.report);
  };

  async #settle(task: Task): Promise<unknown> {
    if (this.#closed || this.#runs.has(task.turn)) return;
    if (task.status === "input_required")
      return this.#change(
        task,
        failed(`Nobody answered its question within ${taskLimits.answerMs / 3_600_000} hours.`),
      );
    if (task.runner !== null) {
      const change = lost(task, "The process that ran it stopped.");
      if (await this.#change(task, change)) this.wake(task.id);
      return;
    }
    if (Date.now() >= task.deadline) return this.#change(task, timedOut(task));
    const claim = claimed(this.#host.runner, Date.now() + LEASE_MS);
    const run = new Run({ ...task, ...claim }, this.#host.store);
    if (!(await this.#host.store.update(turnOf(task), claim))) return;
    const ended = this.#perform(run)
      .catch(this.#host.report)
      .finally(() => {
        this.#runs.delete(run.task.turn);
        this.changes.emit(task.id);
        if (!this.#closed) this.wake(task.id);
      });
    this.#runs.set(run.task.turn, { run, ended });
  }

  async #perform(run: Run): Promise<void> {
    const { id } = run.task;
    let post: McpPost;
    try {
      const [refusal, found] = [await this.#host.refusal?.(run.task), await this.#host.store.read(id, true)];
      if (refusal) return void (await this.cancel(id, refusal));
      if (found?.task.turn !== run.task.turn) return;
      if (this.#closed) return await run.end({ kind: "postponed", why: "The process that had it stopped." });
      post = run.begin(found.input as TaskInput, found.state);
    } catch (error) {
      this.#host.report(error);
      return run.end({ kind: "postponed", why: "It could not be read." });
    }
    await run.end(await this.#host.run(run, post));
  }

  async #change(seen: Parameters<TaskStore["update"]>[0], change: TaskChange): Promise<boolean> {
    if (!(await this.#host.store.update(seen, change))) return false;
    this.runOf(seen.turn)?.stopping.abort();
    this.changes.emit(seen.id);
    return true;
  }
}

const turnOf = ({ id, turn }: Task): Pick<Task, "id" | "turn"> => ({ id, turn });

import { setTimeout as sleep } from "node:timers/promises";
import {
  CLIENT_CAPABILITIES_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
  SERVER_INFO_META_KEY,
} from "@modelcontextprotocol/server";
import { isObject, type JsonObject } from "../definition/json";
import { limits, mebibytes } from "../definition/limits";
import type { McpPost } from "../dispatch/sink";
import type { Trace } from "../server/call";
import type { Question } from "../server/questions/question";
import type { Memory, StepOutcome } from "../server/questions/round";
import { localRequest } from "../testing/local-client";
import { asking, completed, failed, lost, queued, timedOut } from "./changes";
import type { Progress, Task, TaskInput, TaskState } from "./task";
import type { TaskChange, TaskStore } from "./task-store";

const [PROGRESS_MS, RETRY_MS] = [250, 1_000];
const MOST_CALL_IDS = 50;
const LONGEST_NOTIFICATION = 8_192;
const TOO_MUCH = `A task's answers and ctx.once() values can be ${mebibytes(limits.stateBytes)} at most.`;

/** How a run ended. All that came from a sandbox is untrusted. */
export type RunEnd =
  | { kind: "answered"; json: string; trace: Pick<Trace, "outcome" | "personal"> | undefined }
  /** Its process ended. */
  | { kind: "lost"; why: string; wasMeant?: boolean }
  /** Its handler never started, and may be tried again. */
  | { kind: "postponed"; why: string }
  | { kind: "failed"; why: string };

/** One run of a task that this process has claimed. Its writes go one after another, and only under its own turn. */
export class Run {
  readonly task: Task;
  /** It aborts when the handler should stop. */
  readonly stopping = new AbortController();
  /** When the store last agreed that the run is this process's, by `performance.now()`. */
  renewedAt = performance.now();
  readonly #store: TaskStore;
  #state: TaskState = {};
  #writing: Promise<unknown> = Promise.resolve();
  /** What has not been written yet, and can wait. */
  #noted: Pick<TaskChange, "progress" | "callIds"> | undefined;

  constructor(task: Task, store: TaskStore) {
    this.task = task;
    this.#store = store;
  }

  /** The call that starts the handler. */
  begin({ name, arguments: args, capabilities }: TaskInput, state: TaskState): McpPost {
    const { id, turn, caller, admitted, deadline } = this.task;
    const { groups: _, ...info } = admitted;
    this.#state = state;
    const _meta = { [CLIENT_CAPABILITIES_META_KEY]: capabilities, progressToken: 1 };
    return {
      ...localRequest("tools/call", { name, arguments: args, _meta }),
      info: { ...info, caller, timeoutMs: deadline - Date.now(), task: { id, turn, memory: state.memory as Memory } },
    };
  }

  logged(callId: string): void {
    this.#note({ callIds: [...this.task.callIds, callId].slice(-MOST_CALL_IDS) });
  }

  /** Takes a notification of the handler's, and keeps the latest progress. */
  hear(json: { length: number }): void {
    const progress = json.length <= LONGEST_NOTIFICATION && progressIn(String(json));
    if (progress) this.#note({ progress });
  }

  /** Gives false if the run is over. */
  async step(key: string, outcome: StepOutcome): Promise<boolean> {
    const before = this.#state.memory as Memory;
    const memory: Memory = { ...before, done: [...before.done, [key, outcome]] };
    if (JSON.stringify(memory).length > limits.stateBytes)
      throw new ProtocolError(ProtocolErrorCode.InternalError, TOO_MUCH);
    this.#state = { ...this.#state, memory };
    this.task.lostRuns = 0;
    return !this.stopping.signal.aborted && this.#insist({ state: this.#state, lostRuns: 0 });
  }

  async end(end: RunEnd): Promise<void> {
    await this.#insist(this.#changeFor(end));
  }

  #changeFor(end: RunEnd): TaskChange {
    if (end.kind === "failed") return failed(end.why);
    if (end.kind === "postponed")
      return queued({ reason: `It waits to start. ${end.why}`, dueAt: Date.now() + RETRY_MS });
    if (end.kind === "lost")
      return Date.now() >= this.task.deadline ? timedOut(this.task) : lost(this.task, end.why, end.wasMeant);
    const { outcome, personal } = end.trace ?? {};
    if (outcome === "timeout") return timedOut(this.task);
    try {
      return this.#changeForReply(JSON.parse(end.json), { ...this.#state, personal: this.#state.personal || personal });
    } catch {
      return failed("The server gave no answer that could be read.");
    }
  }

  #changeForReply({ result, error }: { result: JsonObject; error?: Error }, state: TaskState): TaskChange {
    if (error) return failed(String(error.message).slice(0, 1_000));
    const { resultType, _meta, ...rest } = result;
    if (resultType === "input_required") {
      const { requestState, inputRequests } = result;
      if (JSON.stringify([requestState, inputRequests]).length > 2 * limits.stateBytes) return failed(TOO_MUCH);
      const memory: Memory = JSON.parse(requestState as string);
      if (!Array.isArray(memory.answers) || !Array.isArray(memory.done)) throw new TypeError("This is no memory.");
      return asking(state, memory, inputRequests as Record<string, Question>);
    }
    const { [SERVER_INFO_META_KEY]: _, ...meta } = Object(_meta);
    const kept = { ...rest, ...(Object.keys(meta).length > 0 && { _meta: meta }) };
    return completed({ result: kept as TaskState["result"], personal: state.personal });
  }

  #note(change: Pick<TaskChange, "progress" | "callIds">): void {
    // If this write fails, the next one is as good.
    if (!this.#noted) setTimeout(() => this.#noted && this.#write({}).catch(() => {}), PROGRESS_MS).unref();
    this.#noted = { ...this.#noted, ...change };
  }

  /** A store that is away is tried until it is back, since what this writes cannot be had again. */
  async #insist(change: TaskChange): Promise<boolean> {
    for (;;) {
      try {
        return await this.#write(change);
      } catch (error) {
        if (Date.now() > this.task.deadline + RETRY_MS) throw error;
        await sleep(RETRY_MS, null, { ref: false });
      }
    }
  }

  #write(change: TaskChange): Promise<boolean> {
    const { id, turn } = this.task;
    const writing = this.#writing.then(() => {
      const noted = this.#noted;
      this.#noted = undefined;
      return this.#store.update({ id, turn }, { ...noted, updatedAt: Date.now(), ...change });
    });
    this.#writing = writing.catch(() => {});
    return writing;
  }
}

function progressIn(json: string): Progress | undefined {
  try {
    const { method, params } = JSON.parse(json);
    if (method !== "notifications/progress" || !isObject(params) || typeof params.progress !== "number")
      return undefined;
    const { progress, total, message } = params;
    return {
      progress,
      ...(typeof total === "number" && { total }),
      ...(typeof message === "string" && { message: message.slice(0, 500) }),
    };
  } catch {
    return undefined;
  }
}

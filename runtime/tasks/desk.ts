import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { ProtocolError, ProtocolErrorCode, type ServerExtension } from "@modelcontextprotocol/server";
import { TasksExtension } from "@modelcontextprotocol/server/ext/tasks";
import type { Caller } from "../definition/authoring";
import { type JsonObject, own } from "../definition/json";
import { limits } from "../definition/limits";
import type { Tool } from "../definition/types";
import { type CallInfo, callerSubject } from "../server/call";
import { isAnswerTo } from "../server/questions/question";
import { answered, queued } from "./changes";
import { Runner, type TaskHost } from "./runner";
import { isFinished, isTaskId, type Place, type Task, type TaskReply, type TaskRequest } from "./task";
import type { TaskStore } from "./task-store";
import { viewOf } from "./task-view";

/** A change that another process makes is seen within this time by a call that waits. */
const LOOK_MS = 500;
const LONGEST_WAIT_MS = 20_000;

/** What a tool's own definition says, and no handler can change. */
export type TaskTool = Pick<Tool, "name" | "task" | "timeoutMs" | "groups">;

const refuse = (message: string): ProtocolError => new ProtocolError(ProtocolErrorCode.InvalidParams, message);

/** All that callers can do with tasks. To anyone but its own caller, at its own endpoint, a task does not exist. */
export class TaskDesk {
  readonly runner: Runner;
  readonly #store: TaskStore;

  constructor(host: TaskHost) {
    this.#store = host.store;
    this.runner = new Runner(host);
  }

  /** Serves a call that is open. `toolOf` knows the tools that the call may start. */
  async serve(
    place: Place,
    info: CallInfo,
    request: TaskRequest,
    toolOf: (name: string) => TaskTool | undefined,
  ): Promise<TaskReply> {
    if (request.op === "step")
      return { over: !(await this.runner.runOf(info.task?.turn ?? "")?.step(request.key, request.outcome)) };
    if (request.op === "start") return this.#start(place, info, request, toolOf(request.input.name));
    const { id } = request;
    if (!(await this.#isOwn(place, info.caller, id))) return {};
    if (request.op === "wait") await this.#wait(id, Math.min(request.forMs, LONGEST_WAIT_MS));
    else if (request.op === "answer") await this.#answer(id, request.answers);
    else await this.runner.cancel(id, "Its caller cancelled it.");
    const found = await this.#store.read(id);
    if (!found) return {};
    // The playground still shows a draft's.
    if ("collect" in request && request.collect && isFinished(found.task) && place.endpoint === "live")
      await this.#store.remove(id);
    return { task: viewOf(found.task, found.state), personal: found.state.personal };
  }

  /** Serves tasks/get, tasks/update and tasks/cancel. `explain` words an error for the client. */
  extension(place: Place, info: CallInfo, explain = (error: unknown): unknown => error): ServerExtension {
    const ask = (request: TaskRequest): Promise<TaskReply["task"]> =>
      this.serve(place, info, request, () => undefined).then(
        ({ task }) => task,
        (error) => Promise.reject(explain(error)),
      );
    return new TasksExtension({
      create: () => Promise.reject(new Error("A task is made by its call.")),
      get: (id) => ask({ op: "wait", id, forMs: 0 }) as never,
      update: async (id, answers) => (await ask({ op: "answer", id, answers })) !== undefined,
      cancel: async (id) => (await ask({ op: "cancel", id })) !== undefined,
    });
  }

  async #start(
    place: Place,
    info: CallInfo,
    { input, memory }: Extract<TaskRequest, { op: "start" }>,
    tool: TaskTool | undefined,
  ): Promise<TaskReply> {
    if (!tool?.task || info.task) throw refuse("This call cannot start a task.");
    const { caller, tools, byAuthor, runsAs, record, traceContext } = info;
    const [now, { timeoutMs = info.timeoutMs, groups }] = [Date.now(), tool];
    const task = {
      ...place,
      ...queued(),
      id: randomUUID(),
      tool: tool.name,
      caller,
      admitted: { tools, byAuthor, runsAs, record, traceContext, groups },
      resume: tool.task.resume === true,
      timeoutMs,
      progress: null,
      lostRuns: 0,
      callIds: [],
      createdAt: now,
      updatedAt: now,
      deadline: now + timeoutMs,
    } as Task;
    await this.#store.add(task, input, { memory });
    this.runner.wake(task.id);
    return { task: viewOf(task, {}) };
  }

  async #isOwn({ serverId, endpoint }: Place, caller: Caller, id: string): Promise<boolean> {
    const task = isTaskId(id) ? await this.#store.find(id) : undefined;
    return (
      task?.serverId === serverId && task.endpoint === endpoint && callerSubject(task.caller) === callerSubject(caller)
    );
  }

  async #wait(id: string, forMs: number): Promise<void> {
    const until = performance.now() + forMs;
    for (let left = forMs; left > 0; left = until - performance.now()) {
      const signal = AbortSignal.timeout(Math.ceil(Math.min(LOOK_MS, left)));
      const changed = once(this.runner.changes, id, { signal }).catch(() => {});
      if ((await this.#store.find(id))?.status !== "working") return;
      await changed;
    }
  }

  /** An answer to a question that is not open is passed over, as the protocol says. */
  async #answer(id: string, given: JsonObject): Promise<void> {
    for (
      let found = await this.#store.read(id);
      found?.task.status === "input_required";
      found = await this.#store.read(id)
    ) {
      const { task, state } = found;
      const answers = Object.entries(state.questions ?? {}).flatMap(([key, question]): [string, unknown][] => {
        const shown = own(state.usedKeys, key) as string;
        const response = own(given, shown);
        if (response === undefined) return [];
        if (isAnswerTo(question, response)) return [[key, response]];
        throw refuse(`inputResponses["${shown}"] is not a result of ${question.method}.`);
      });
      if (answers.length === 0) return;
      const change = answered(task, state, answers);
      if (JSON.stringify(change.state?.memory).length > limits.stateBytes) throw refuse("These answers are too large.");
      if (await this.#store.update({ id, turn: task.turn }, change)) return this.runner.wake(id);
    }
  }
}

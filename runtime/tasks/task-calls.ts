import { once } from "node:events";
import type { CallToolResult } from "@modelcontextprotocol/server";
import { isObject, type JsonObject } from "../definition/json";
import type { Tool } from "../definition/types";
import type { CallInfo } from "../server/call";
import type { Exchange, HandlerContext } from "../server/context";
import { timeLeft } from "../server/deadline";
import { CallFailure } from "../server/failure";
import type { Items } from "../server/items";
import type { Memory, Round } from "../server/questions/round";
import { toolResult } from "../server/results";
import type { Call } from "../server/runtime";
import { CHECK_TOOL, TASKS_EXTENSION, type TaskInput, type TaskReply, type TaskRequest, type TaskView } from "./task";

/** A polled tool answers directly if its task ends within the first. Each check waits for the second at most. */
const [DIRECT_MS, CHECK_MS] = [3_000, 20_000];

type Plan = Partial<Call<CallToolResult>>;

const said = (text: string): CallToolResult["content"] => [{ type: "text", text }];

function declaresTasks({ modern, client: { capabilities } }: Exchange): boolean {
  return modern && isObject(capabilities.extensions) && Object.hasOwn(capabilities.extensions, TASKS_EXTENSION);
}

const needsTasks = (name: string): CallFailure =>
  Object.assign(
    new CallFailure("refused", `${name} runs only as a task, and this client does not support MCP's tasks extension.`),
    {
      capabilities: { extensions: { [TASKS_EXTENSION]: {} } },
    },
  );

/** A task in an ordinary result, for a model to read. */
function forModel({ taskId: id, status, statusMessage, result }: TaskView): CallToolResult {
  if (result) return result;
  if (status === "failed") return { content: said(`The task failed. ${statusMessage}`), isError: true };
  const text =
    status === "cancelled"
      ? `The task was cancelled. ${statusMessage}`
      : `This is still running in the background${statusMessage ? ` (${statusMessage})` : ""}. Call ${CHECK_TOOL} with ${JSON.stringify({ id })} for its result, and do not start it again.`;
  return { content: said(text), structuredContent: { id, status, ...(statusMessage && { message: statusMessage }) } };
}

/** The part of tasks that runs beside the handlers. It turns calls into tasks, and serves check_background_task. */
export class TaskCalls {
  readonly #ask: (info: CallInfo, request: TaskRequest) => Promise<TaskReply>;

  constructor(ask: (info: CallInfo, request: TaskRequest) => Promise<TaskReply>) {
    this.#ask = ask;
  }

  /** Says how this call differs from an ordinary one, if it does. */
  plan(items: Items, exchange: Exchange, tool: Tool, name: string, args: JsonObject): Plan | undefined {
    const [{ info, client }, { task }] = [exchange, tool];
    if (tool.comesWith)
      return {
        work: async (context, round) => {
          await items.admit(tool, name, args, context);
          return this.#check(exchange, args, context, round);
        },
      };
    if (!task) return undefined;
    if (info.task)
      return {
        timeoutMs: info.timeoutMs,
        work: (context, round) => {
          if (task.resume)
            round.onStep = (key, outcome) => this.#step(info, { op: "step", key, outcome }, context.signal);
          return items.callTool(name, args, context);
        },
      };
    const isDeclared = declaresTasks(exchange);
    if (!isDeclared && !task.poll) return task.required ? { work: () => Promise.reject(needsTasks(name)) } : undefined;
    exchange.mayDetach = true;
    return {
      timeoutMs: info.timeoutMs,
      work: async (context) => {
        const run = await items.admit(tool, name, args, context);
        if (!task.askFirst) await context.startTask();
        return toolResult(tool, await run());
      },
      detach: (memory) =>
        this.#start(exchange, { name, arguments: args, capabilities: client.capabilities }, memory, isDeclared),
    };
  }

  /** A run that is over goes no further. If it was cancelled or is late, its handler may clean up. */
  async #step(info: CallInfo, request: TaskRequest, signal: AbortSignal): Promise<void> {
    if (!signal.aborted && (await this.#ask(info, request)).over && !signal.aborted) await once(signal, "abort");
    signal.throwIfAborted();
  }

  async #start(exchange: Exchange, input: TaskInput, memory: Memory, isDeclared: boolean): Promise<CallToolResult> {
    const started = (await this.#ask(exchange.info, { op: "start", input, memory })).task as TaskView;
    const id = started.taskId;
    exchange.task = { task: id, outcome: "started" };
    // The task exists, so a failure to look at it must not keep its id from the caller.
    const task = isDeclared
      ? started
      : await this.#about(exchange, { op: "wait", id, forMs: DIRECT_MS, collect: true }).catch(() => started);
    // A caller who has gone never learns the id, and so could not stop it.
    if (exchange.request.signal.aborted) await this.#ask(exchange.info, { op: "cancel", id });
    return isDeclared ? ({ resultType: "task", ...task } as never) : forModel(task);
  }

  async #check(
    exchange: Exchange,
    args: JsonObject,
    { signal }: HandlerContext,
    round: Round,
  ): Promise<CallToolResult> {
    const id = (args.id as string).trim().slice(0, 100);
    const until = performance.now() + Math.min(CHECK_MS, timeLeft(signal) * 0.75);
    if (args.cancel) return forModel(await this.#about(exchange, { op: "cancel", id }));
    for (;;) {
      const task = await this.#about(exchange, { op: "wait", id, forMs: Math.round(until - performance.now()) });
      if (!task.inputRequests) return forModel(task);
      const asking = Object.entries(task.inputRequests).map(async ([key, question]) => [
        key,
        await round.ask(question, `task-${key}`),
      ]);
      await this.#about(exchange, { op: "answer", id, answers: Object.fromEntries(await Promise.all(asking)) });
    }
  }

  async #about(exchange: Exchange, request: TaskRequest & { id: string }): Promise<TaskView> {
    const { task, personal } = await this.#ask(exchange.info, request);
    if (!task)
      throw new CallFailure(
        "invalid_arguments",
        "You have no task with this id. One that has ended is kept for a day.",
      );
    exchange.task ??= { task: task.taskId };
    exchange.isPersonal ||= personal;
    return task;
  }
}

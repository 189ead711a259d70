import { once } from "node:events";
import { rm } from "node:fs/promises";
import { createServer } from "node:net";
import { dirname } from "node:path";
import type { ServerEvent } from "@modelcontextprotocol/server";
import { limits } from "@/runtime/definition/limits";
import { createMask } from "@/runtime/definition/mask";
import type { SavedTest, TestResult } from "@/runtime/definition/saved-test";
import type { EnvVariable } from "@/runtime/definition/types";
import type { Answer, McpPost } from "@/runtime/dispatch/sink";
import type { Inbound, Outbound, RelayRequest, StoreReply, StoreRequest } from "@/runtime/entries/sandbox/messages";
import type { Chunk } from "@/runtime/http/outlet";
import { BusyMap } from "@/runtime/server/busy-map";
import type { ConsoleLine, Session, Trace } from "@/runtime/server/call";
import type { TaskTool } from "@/runtime/tasks/desk";
import type { TaskReply, TaskRequest } from "@/runtime/tasks/task";
import { Channel } from "./channel";
import { type Ending, outOfMemory, StartFailure } from "./endings";
import { DenoProcess, type Launch } from "./process";
import { type PersonalAccess, RelayedRequests } from "./relayed-requests";
import type { SandboxSpec } from "./spec";
import { StackResolver } from "./stack";
import type { OwnServices } from "./surroundings";

/** The runtime gets this long to end a slow call itself, before its silence counts as being stuck. */
const GRACE_MS = 1_000;
/** A sandbox that has left this much unread is sent no more replies or cancellations of clients. */
const MOST_BACKLOG = 4 * limits.requestBytes;

const MALFORMED: Ending = {
  outcome: "crashed",
  message: "The server sent the studio a malformed message and was stopped.",
};

/** Hears what comes of one POST, as a dispatcher's sink does. All of it is as untrusted as the sandbox. */
export interface CallListener {
  personal?: PersonalAccess;
  /** The tools that the POST calls, by the names that it gives. */
  tools?: string[];
  /** It rejects with an error whose message the caller may read. */
  task?(request: TaskRequest, toolOf: (name: string) => TaskTool | undefined): Promise<TaskReply>;
  send(json: Chunk): void;
  end(answer: Answer<Chunk>): void;
  trace(index: number, trace: Trace, stacks: StackResolver): void;
  /** It returns false if that request has ended. */
  print(index: number, line: ConsoleLine): boolean;
  /** It is called in place of `end` if the sandbox ends first. */
  fail(ending: Ending): void;
}

/** Where a sandbox's messages go when they belong to no call. */
export interface SandboxOwner {
  print(line: ConsoleLine): void;
  publish(event: ServerEvent): void;
  /** The owner knows whose store this is. Nothing in the request can say. */
  store(request: StoreRequest): Promise<StoreReply>;
}

export const NOBODY: SandboxOwner = {
  print() {},
  publish() {},
  store: async () => ({ error: "There is no store outside a call." }),
};

/** Owns one Deno process, from its start to its exit. It can wait as a spare before it is given a server to load. */
export class Sandbox {
  /** Resolves once the process is gone. */
  readonly ended: Promise<Ending>;
  ending: Ending | undefined;
  /** The personal variables of the server that it has loaded. */
  personal: EnvVariable[] = [];
  actsAsCaller = false;
  searchesTools = false;

  readonly #child: DenoProcess;
  readonly #ownPorts: number[];
  readonly #own: OwnServices;
  readonly #connected: Promise<Channel>;
  readonly #calls = new BusyMap<CallListener, number>();
  #lastCall = 0;
  /** The tools that have a time limit of their own or run as tasks, by every name. */
  #tools = new Map<string, TaskTool>();
  /** The calls that have asked about a task, and have no reply yet. */
  readonly #asking = new Set<number>();
  /** The time limit of its calls, and so the longest that it may stay silent. */
  #timeoutMs = 0;
  #channel: Channel | undefined;
  #openSender: SandboxSpec["openSender"];
  #relayed: RelayedRequests | undefined;
  /** Resolves once all that the process sent has been read. */
  #allRead: Promise<unknown> | undefined;
  #owner = NOBODY;
  #secrets: string[] = [];
  #stacks = new StackResolver("");
  /** Hears the answer to a load or a test. */
  #awaiting: ((message: Outbound) => void) | undefined;
  #started = false;
  #silentMs: number | undefined;

  constructor(launch: Launch) {
    this.#child = new DenoProcess(launch);
    this.#ownPorts = launch.ownPorts;
    this.#own = launch.own;
    const crash = (message: string): void => void this.kill({ outcome: "crashed", message });
    const listener = createServer().listen(launch.socket);
    listener.on("error", (error) => crash(`The sandbox failed: ${error.message}`));
    this.ended = this.#watchExit(launch).finally(() => listener.close());
    // Only one connection is taken, and it is made before the author's code is loaded.
    this.#connected = new Promise((resolve) =>
      listener.once("connection", (socket) => {
        listener.close();
        this.#allRead = once(socket, "close").catch(() => {});
        this.#channel = new Channel(
          socket,
          (message, forClient) => this.#receive(message, forClient),
          () => void this.kill(MALFORMED),
        );
        resolve(this.#channel);
      }),
    );
  }

  warmUp(withSdk: boolean): void {
    void this.#connected.then((channel) => channel.send({ type: "warm", withSdk }));
  }

  /** Call it once. It rejects with a StartFailure. */
  async load(spec: SandboxSpec, owner: SandboxOwner): Promise<void> {
    this.#timeoutMs = spec.timeoutMs;
    this.#owner = owner;
    this.#secrets = spec.load.secrets;
    this.#openSender = spec.openSender;
    this.personal = spec.load.definition.env?.filter(({ personal }) => personal) ?? [];
    this.actsAsCaller = spec.actsAsCaller === true;
    this.searchesTools = spec.load.definition.toolSearch === true;
    for (const { name, aliases = [], task, timeoutMs, groups, disabled } of spec.load.definition.tools ?? [])
      if (!disabled && (task || timeoutMs))
        for (const each of [name, ...aliases]) this.#tools.set(each, { name, task, timeoutMs, groups });
    this.#stacks = new StackResolver(spec.sourceMap);
    const startMs = Math.max(spec.timeoutMs, limits.loadMs);
    const late = `The server did not finish loading within ${startMs / 1000} s. Look at code outside the handlers.`;
    const ownOrigins = spec.load.drivers.mcp ? this.#own.gateway?.origins : undefined;
    const answer = await this.#ask({ type: "load", ...spec.load, ownPorts: this.#ownPorts, ownOrigins }, startMs, late);
    if (!("type" in answer)) throw new StartFailure(answer);
    this.#started = answer.type !== "failed";
    if (answer.type !== "failed") return;
    const { outcome, message = "", stack } = answer.trace;
    void this.kill({ outcome, message });
    throw new StartFailure({ outcome, message }, answer.file, this.#stacks.frames(stack)[0]);
  }

  /** Sends a POST whose `body` is JSON text, and returns the number by which it can be cancelled. */
  call({ headers, info }: Omit<McpPost, "body">, body: string, listener: CallListener): number {
    const call = ++this.#lastCall;
    if (this.ending) {
      listener.fail(this.ending);
      return call;
    }
    // A lowered limit must not cut short the calls that began under the old one.
    let timeoutMs = Math.max(this.#calls.size > 0 ? this.#timeoutMs : 0, info.timeoutMs);
    for (const name of listener.tools ?? []) timeoutMs = Math.max(timeoutMs, this.#tools.get(name)?.timeoutMs ?? 0);
    this.#timeoutMs = Math.min(timeoutMs, limits.maxTimeoutMs);
    this.#calls.set(call, listener);
    const { personal } = listener;
    const told = personal ? { ...info, personal: { call, link: personal.link, values: personal.values } } : info;
    this.#channel?.send({ type: "call", call, headers, info: told }, body);
    return call;
  }

  /** The call's listener still hears how it ends. */
  cancel(call: number): void {
    if (this.#calls.get(call)) this.#channel?.send({ type: "cancel", call });
  }

  /** Passes on a 2025-era client's reply or cancellation. It returns false if the sandbox is too far behind to take it. */
  relay(session: Session, body: string): boolean {
    if (!this.#started || !this.#channel) return true;
    if (this.#channel.backlog > MOST_BACKLOG) return false;
    this.#channel.send({ type: "relay", session }, body);
    return true;
  }

  /** Run only one test at a time. */
  async runTest(test: SavedTest): Promise<TestResult> {
    const timeoutMs = this.#timeoutMs;
    const ownMs = Math.min(this.#tools.get(test.tool ?? "")?.timeoutMs ?? timeoutMs, limits.maxTimeoutMs);
    const mostMs = ownMs * (1 + (test.answers?.length ?? 0)) + 2 * GRACE_MS;
    const answer = await this.#ask({ type: "test", test, timeoutMs }, mostMs, "The test did not finish in time.");
    return "result" in answer ? answer.result : { status: "failed", message: this.ending?.message };
  }

  get pid(): number | undefined {
    return this.ending ? undefined : this.#child.pid;
  }

  /** It sends none while the last ping is unanswered. */
  ping(): void {
    if (!this.#started || this.ending || this.#silentMs !== undefined) return;
    this.#silentMs = 0;
    this.#channel?.send({ type: "ping" });
  }

  /** Call it at a steady interval. Silence is counted in these steps, so a stall of the studio's own is not blamed. */
  checkPulse(intervalMs: number): void {
    if (this.#silentMs === undefined || this.ending) return;
    this.#silentMs += intervalMs;
    if (this.#silentMs < this.#timeoutMs + GRACE_MS) return;
    const message = `The server stopped responding for longer than its time limit of ${this.#timeoutMs / 1000} s and was stopped. A handler may be in an endless loop.`;
    void this.kill({ outcome: "timeout", message });
  }

  /** The first reason given is the one that callers hear. */
  kill(ending: Ending): Promise<Ending> {
    this.ending ??= ending;
    void this.#child.kill();
    return this.ended;
  }

  async #ask(message: Inbound, mostMs: number, late: string): Promise<Outbound | Ending> {
    const timer = setTimeout(() => this.kill({ outcome: "timeout", message: late }), Math.min(mostMs, 2 ** 31 - 1));
    const answered = new Promise<Outbound>((resolve) => {
      this.#awaiting = resolve;
    });
    void this.#connected.then((channel) => channel.send(message));
    return Promise.race([answered, this.ended]).finally(() => clearTimeout(timer));
  }

  #receive(message: Outbound, forClient: Chunk): void {
    switch (message.type) {
      case "end": {
        const listener = this.#calls.get(message.call);
        // A sandbox that answers calls is not stuck, though a ping may still wait behind them.
        if (listener && this.#silentMs !== undefined) this.#silentMs = 0;
        this.#calls.delete(message.call);
        return listener?.end({ status: message.status, asEvents: message.asEvents, json: forClient });
      }
      case "send":
        return this.#calls.get(message.call)?.send(forClient);
      case "trace":
        return this.#calls.get(message.call)?.trace(message.index, message.trace, this.#stacks);
      case "console": {
        const { call = 0, index = 0, level, text } = message;
        if (!this.#calls.get(call)?.print(index, { level, text })) this.#owner.print({ level, text });
        return;
      }
      case "pong":
        this.#silentMs = undefined;
        return;
      case "event":
        return this.#owner.publish(message.event);
      case "store":
        return void this.#owner
          .store(message.request)
          .then((reply) => this.#channel?.send({ type: "stored", ...reply }));
      case "task":
        return void this.#serveTask(message.call, message.request);
      case "fetch":
      case "recheck":
      case "pull":
      case "abort":
        return this.#relay(message, forClient);
      default:
        return this.#awaiting?.(message);
    }
  }

  /** A call can start only the tool that it names, so code cannot make a task of a caller's ordinary call. */
  async #serveTask(call: number, request: TaskRequest): Promise<void> {
    if (this.#asking.has(call)) return void this.kill(MALFORMED);
    this.#asking.add(call);
    const listener = this.#calls.get(call);
    const toolOf = (name: string): TaskTool | undefined =>
      listener?.tools?.includes(name) ? this.#tools.get(name) : undefined;
    const answer = await (listener?.task?.(request, toolOf) ?? Promise.resolve({ over: true })).then(
      (reply) => ({ reply }),
      ({ message }: Error) => ({ error: message }),
    );
    await this.#channel?.room();
    this.#asking.delete(call);
    this.#channel?.send({ type: "task-reply", call, ...answer });
  }

  /** A person's stand-ins count only in the name of their own call, and only while that is open. */
  #relay(message: RelayRequest, body: Chunk): void {
    if (this.ending) return;
    if (this.#openSender) this.#relayed ??= new RelayedRequests(this.#channel as Channel, this.#openSender(this.#own));
    const personal = "call" in message ? this.#calls.get(message.call ?? 0)?.personal : undefined;
    if (!this.#relayed?.receive(message, body, personal)) void this.kill(MALFORMED);
  }

  async #watchExit({ socket, memoryBytes }: Launch): Promise<Ending> {
    const { how, stderr } = await this.#child.exited;
    await this.#allRead;
    if (!this.ending && /out of memory|memory allocation of \d+ bytes failed/i.test(stderr)) {
      this.ending = outOfMemory(memoryBytes);
    }
    if (!this.ending && stderr)
      this.#owner.print({ level: "error", text: createMask(this.#secrets)(stderr).slice(-8_192) });
    this.ending ??= { outcome: "crashed", message: `The server's process ${how}.` };
    this.#relayed?.close();
    for (const listener of this.#calls.values()) listener.fail(this.ending);
    await rm(dirname(socket), { recursive: true, force: true });
    return this.ending;
  }
}

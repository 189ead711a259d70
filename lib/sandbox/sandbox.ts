import { rm } from "node:fs/promises";
import { createServer } from "node:net";
import { dirname } from "node:path";
import type { ServerEvent } from "@modelcontextprotocol/server";
import { Pool } from "undici";
import type { SourceLocation } from "@/runtime/bundle/interface";
import { createMask } from "@/runtime/definition/mask";
import type { SavedTest, TestResult } from "@/runtime/definition/saved-test";
import { BusyMap } from "@/runtime/entries/sandbox/busy-map";
import type { ConsoleLine, Inbound, Outbound, StoreReply, StoreRequest } from "@/runtime/entries/sandbox/messages";
import type { CallInfo, Outcome, Trace } from "@/runtime/server/call";
import { Control } from "./control";
import { DenoProcess, type Launch } from "./process";
import type { SandboxSpec } from "./spec";
import { StackResolver } from "./stack";

const SHORTEST_START_MS = 10_000;
/** Time for the runtime to end a slow call itself, before its silence counts as being stuck. */
const GRACE_MS = 1_000;

/** Why a sandbox ended, worded for the callers that it leaves without an answer. */
export interface Ending {
  outcome: Outcome;
  message: string;
}

export interface CallWatcher {
  print(line: ConsoleLine): void;
  finish(trace: Trace, stacks?: StackResolver): void;
}

/** Hears what a plain call has for its client. Each `json` is one JSON-RPC message, as untrusted as the sandbox. */
export interface CallListener {
  say(json: string): void;
  /** `json` is empty for a call that was cancelled. */
  answer(status: number, json: string): void;
  fail(ending: Ending): void;
}

/** Where a sandbox's messages go when they belong to no call. */
export interface SandboxOwner {
  print(line: ConsoleLine): void;
  publish(event: ServerEvent): void;
  /** The owner knows whose store this is. Nothing in the request can say. */
  store(request: StoreRequest): Promise<StoreReply>;
}

export class StartFailure extends Error {
  readonly outcome: Outcome;
  /** The handler that was loading. */
  readonly file: string | undefined;
  readonly location: SourceLocation | undefined;

  constructor({ outcome, message }: Ending, file?: string, location?: SourceLocation) {
    super(message);
    this.outcome = outcome;
    this.file = file;
    this.location = location;
  }
}

export const outOfMemory = (limitBytes: number): Ending => ({
  outcome: "out_of_memory",
  message: `The server used more than its ${limitBytes / 1024 / 1024} MB of memory and was stopped.`,
});

export const NOBODY: SandboxOwner = {
  print() {},
  publish() {},
  store: async () => ({ error: "There is no store outside a call." }),
};

/** Owns one Deno process, from its start to its exit. It can wait as a spare before it is given a server to load. */
export class Sandbox {
  /** Carries MCP requests. Use it once `load` has resolved. */
  readonly http: Pool;
  /** The calls in flight, by callKey(). */
  readonly watchers = new BusyMap<CallWatcher>();
  /** Resolves once the process is gone. */
  readonly ended: Promise<Ending>;
  /** The time limit of its calls, and so the longest that it may go without answering a ping. */
  timeoutMs = 0;
  ending: Ending | undefined;
  /** Not if a tool repeats its arguments in headers, which the SDK must check. */
  takesPlainCalls = false;

  readonly #child: DenoProcess;
  readonly #ownPorts: number[];
  readonly #connected: Promise<Control>;
  readonly #listeners = new BusyMap<CallListener>();
  #control: Control | undefined;
  #owner = NOBODY;
  #secrets: string[] = [];
  #stacks = new StackResolver("");
  /** Hears the answer to a load or a test. */
  #awaiting: ((message: Outbound) => void) | undefined;
  #started = false;
  #silentMs: number | undefined;

  constructor(launch: Launch) {
    this.http = new Pool("http://sandbox", { socketPath: launch.httpSocket, headersTimeout: 0, bodyTimeout: 0 });
    this.#child = new DenoProcess(launch);
    this.#ownPorts = launch.ownPorts;
    const listener = createServer().listen(launch.controlSocket);
    listener.on(
      "error",
      (error) => void this.kill({ outcome: "crashed", message: `The sandbox failed: ${error.message}` }),
    );
    this.ended = this.#watchExit(launch).finally(() => listener.close());
    // One connection only, and it is made before the author's code is loaded.
    this.#connected = new Promise((resolve) =>
      listener.once("connection", (socket) => {
        listener.close();
        this.#control = new Control(
          socket,
          (message, forClient) => this.#receive(message, forClient),
          () => {
            socket.destroy();
            void this.kill({
              outcome: "crashed",
              message: "The server sent the studio a malformed message and was stopped.",
            });
          },
        );
        resolve(this.#control);
      }),
    );
  }

  warmUp(): void {
    void this.#connected.then((control) => control.send({ type: "warm" }));
  }

  /** Once for a sandbox. Rejects with a StartFailure. */
  async load(spec: SandboxSpec, owner: SandboxOwner): Promise<void> {
    this.timeoutMs = spec.timeoutMs;
    this.#owner = owner;
    this.takesPlainCalls = !JSON.stringify(spec.load.definition.tools ?? []).includes('"x-mcp-header"');
    this.#secrets = spec.load.secrets;
    this.#stacks = new StackResolver(spec.sourceMap);
    const startMs = Math.max(spec.timeoutMs, SHORTEST_START_MS);
    const late = `The server did not finish loading within ${startMs / 1000} s. Look at code outside the handlers.`;
    const answer = await this.#ask({ type: "load", ...spec.load, ownPorts: this.#ownPorts }, startMs, late);
    if (!("type" in answer)) throw new StartFailure(answer);
    this.#started = answer.type !== "failed";
    if (answer.type !== "failed") return;
    const { outcome, message = "", stack } = answer.trace;
    void this.kill({ outcome, message });
    throw new StartFailure({ outcome, message }, answer.file, this.#stacks.frames(stack)[0]);
  }

  /** Sends a plain call, whose `body` is JSON. */
  call(key: string, info: CallInfo, body: string, listener: CallListener): void {
    if (this.ending) return listener.fail(this.ending);
    this.#listeners.set(key, listener);
    this.#control?.sendCall(info, body);
  }

  /** Its listener hears no more. */
  cancel(call: string): void {
    if (this.#listeners.delete(call)) this.#control?.send({ type: "cancel", call });
  }

  /** One at a time. */
  async runTest(test: SavedTest): Promise<TestResult> {
    const { timeoutMs } = this;
    const mostMs = timeoutMs * (1 + (test.answers?.length ?? 0)) + 2 * GRACE_MS;
    const answer = await this.#ask({ type: "test", test, timeoutMs }, mostMs, "The test did not finish in time.");
    return "result" in answer ? answer.result : { status: "failed", message: this.ending?.message };
  }

  get pid(): number | undefined {
    return this.ending ? undefined : this.#child.pid;
  }

  /** Unless it has yet to answer the last one. */
  ping(): void {
    if (!this.#started || this.ending || this.#silentMs !== undefined) return;
    this.#silentMs = 0;
    this.#control?.send({ type: "ping" });
  }

  /** Call it at a steady interval. Silence is counted in these steps, so a stall of the studio's own is not blamed. */
  checkPulse(intervalMs: number): void {
    if (this.#silentMs === undefined || this.ending) return;
    this.#silentMs += intervalMs;
    if (this.#silentMs < this.timeoutMs + GRACE_MS) return;
    const message = `The server stopped responding for longer than its time limit of ${this.timeoutMs / 1000} s and was stopped. A handler may be in an endless loop.`;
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
    void this.#connected.then((control) => control.send(message));
    return Promise.race([answered, this.ended]).finally(() => clearTimeout(timer));
  }

  #receive(message: Outbound, forClient: string): void {
    if (message.type === "answer") {
      this.#listeners.get(message.call)?.answer(message.status, forClient);
      this.#listeners.delete(message.call);
    } else if (message.type === "say") this.#listeners.get(message.call)?.say(forClient);
    else if (message.type === "ready" || message.type === "failed" || message.type === "tested")
      this.#awaiting?.(message);
    else if (message.type === "pong") this.#silentMs = undefined;
    else if (message.type === "event") this.#owner.publish(message.event);
    else if (message.type === "trace") this.watchers.get(message.call)?.finish(message.trace, this.#stacks);
    else if (message.type === "store") {
      void this.#owner.store(message.request).then((reply) => this.#control?.send({ type: "stored", ...reply }));
    } else if (message.type === "console") {
      (this.watchers.get(message.call ?? "") ?? this.#owner).print({ level: message.level, text: message.text });
    }
  }

  async #watchExit({ httpSocket, memoryBytes }: Launch): Promise<Ending> {
    const { how, stderr } = await this.#child.exited;
    if (!this.ending && /out of memory|memory allocation of \d+ bytes failed/i.test(stderr)) {
      this.ending = outOfMemory(memoryBytes);
    }
    if (!this.ending && stderr)
      this.#owner.print({ level: "error", text: createMask(this.#secrets)(stderr).slice(-8_192) });
    this.ending ??= { outcome: "crashed", message: `The server's process ${how}.` };
    for (const watcher of this.watchers.values()) watcher.finish(this.ending);
    for (const listener of this.#listeners.values()) listener.fail(this.ending);
    await Promise.all([this.http.destroy(), rm(dirname(httpSocket), { recursive: true, force: true })]);
    return this.ending;
  }
}

import { once } from "node:events";
import { rm } from "node:fs/promises";
import { createServer } from "node:net";
import type { ServerEvent } from "@modelcontextprotocol/server";
import { Pool } from "undici";
import type { SourceLocation } from "@/runtime/bundle/interface";
import { createMask } from "@/runtime/definition/mask";
import type { ConsoleLine, Outbound, StoreReply, StoreRequest } from "@/runtime/entries/sandbox/messages";
import type { Outcome, Trace } from "@/runtime/server/call";
import { Control } from "./control";
import { type DenoProcess, type Launch, launchDeno } from "./launch";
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

/** Owns one Deno process, from its start to its exit. */
export class Sandbox {
  /** Carries MCP requests. Use it once `ready` has resolved. */
  readonly http: Pool;
  /** The calls in flight, by callKey(). */
  readonly watchers = new Map<string, CallWatcher>();
  /** Rejects with a StartFailure. */
  readonly ready: Promise<void>;
  /** Resolves once the process is gone. */
  readonly ended: Promise<Ending>;
  /** The time limit of its calls, and so the longest that it may go without answering a ping. */
  timeoutMs: number;
  ending: Ending | undefined;

  readonly #child: DenoProcess;
  readonly #owner: SandboxOwner;
  readonly #stacks: StackResolver;
  #control: Control | undefined;
  #started = false;
  #silentMs: number | undefined;

  constructor(launch: Launch, spec: SandboxSpec, owner: SandboxOwner) {
    this.timeoutMs = spec.timeoutMs;
    this.#owner = owner;
    this.#stacks = new StackResolver(spec.sourceMap);
    this.http = new Pool("http://sandbox", { socketPath: launch.httpSocket, headersTimeout: 0, bodyTimeout: 0 });
    this.#child = launchDeno(launch);
    const listener = createServer().listen(launch.controlSocket);
    listener.on(
      "error",
      (error) => void this.kill({ outcome: "crashed", message: `The sandbox failed: ${error.message}` }),
    );
    this.ended = this.#watchExit(launch, spec).finally(() => listener.close());

    this.ready = new Promise((resolve, reject) => {
      const startMs = Math.max(spec.timeoutMs, SHORTEST_START_MS);
      const message = `The server did not finish loading within ${startMs / 1000} s. Look at code outside the handlers.`;
      const timer = setTimeout(() => this.kill({ outcome: "timeout", message }), startMs);
      void this.ended.then((ending) => {
        clearTimeout(timer);
        reject(new StartFailure(ending));
      });
      const onMessage = (received: Outbound): void => {
        if (received.type === "ready") {
          clearTimeout(timer);
          this.#started = true;
          resolve();
        } else if (received.type === "failed") {
          const { outcome, message = "", stack } = received.trace;
          reject(new StartFailure({ outcome, message }, received.file, this.#stacks.frames(stack)[0]));
          void this.kill({ outcome, message });
        } else this.#receive(received);
      };
      // One connection only, and it is made before the author's code is loaded.
      listener.once("connection", (socket) => {
        listener.close();
        this.#control = new Control(socket, onMessage, () => {
          socket.destroy();
          void this.kill({
            outcome: "crashed",
            message: "The server sent the studio a malformed message and was stopped.",
          });
        });
        this.#control.send({ type: "load", ...spec.load });
      });
    });
  }

  get pid(): number | undefined {
    return this.ending ? undefined : this.#child.pid;
  }

  /** Call it at a steady interval. Silence is counted in these steps, so a stall of the studio's own is not blamed. */
  checkPulse(intervalMs: number): void {
    if (!this.#started || this.ending) return;
    if (this.#silentMs === undefined) {
      this.#silentMs = 0;
      this.#control?.send({ type: "ping" });
      return;
    }
    this.#silentMs += intervalMs;
    if (this.#silentMs < this.timeoutMs + GRACE_MS) return;
    const message = `The server stopped responding for longer than its time limit of ${this.timeoutMs / 1000} s and was stopped. A handler may be in an endless loop.`;
    void this.kill({ outcome: "timeout", message });
  }

  /** The first reason given is the one that callers hear. */
  kill(ending: Ending): Promise<Ending> {
    this.ending ??= ending;
    this.#child.kill("SIGKILL");
    return this.ended;
  }

  #receive(message: Outbound): void {
    if (message.type === "pong") this.#silentMs = undefined;
    else if (message.type === "event") this.#owner.publish(message.event);
    else if (message.type === "trace") this.watchers.get(message.call)?.finish(message.trace, this.#stacks);
    else if (message.type === "store") {
      void this.#owner.store(message.request).then((reply) => this.#control?.send({ type: "stored", ...reply }));
    } else if (message.type === "console") {
      (this.watchers.get(message.call ?? "") ?? this.#owner).print({ level: message.level, text: message.text });
    }
  }

  async #watchExit({ httpSocket, memoryBytes }: Launch, { load }: SandboxSpec): Promise<Ending> {
    let stderr = "";
    this.#child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
      stderr = (stderr + chunk).slice(-16_384);
    });
    const [code, signal] = await once(this.#child, "close").catch((error: Error) => [null, error.message]);
    if (!this.ending && /out of memory|memory allocation of \d+ bytes failed/i.test(stderr)) {
      this.ending = outOfMemory(memoryBytes);
    }
    if (!this.ending && stderr)
      this.#owner.print({ level: "error", text: createMask(load.secrets)(stderr).slice(-8_192) });
    const how = signal === null ? `exited with code ${code}` : `ended (${signal})`;
    this.ending ??= { outcome: "crashed", message: `The server's process ${how}.` };
    for (const watcher of this.watchers.values()) watcher.finish(this.ending);
    await Promise.all([this.http.destroy(), rm(httpSocket, { force: true })]);
    return this.ending;
  }
}

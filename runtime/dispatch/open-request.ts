import { randomUUID } from "node:crypto";
import { LOG_LEVEL_META_KEY } from "@modelcontextprotocol/server";
import type { LoggingLevel } from "../definition/authoring";
import { isObject, type JsonObject } from "../definition/json";
import { type Exchange, LOGGING_LEVELS } from "../server/context";
import { isModern, metaOf, type RpcRequest } from "./rpc";

/** A request that has not been answered yet: how it is cancelled, and how it notifies and asks its client. */
export class OpenRequest {
  readonly rpc: RpcRequest;
  readonly #say: (json: string) => void;
  readonly #onAsk: () => void;
  readonly #controller = new AbortController();
  /** What waits for a 2025-era client's reply, by the question's id. */
  #questions: Map<unknown, (reply: JsonObject) => void> | undefined;

  constructor(rpc: RpcRequest, say: (json: string) => void, onAsk: () => void) {
    this.rpc = rpc;
    this.#say = say;
    this.#onAsk = onAsk;
  }

  get cancelled(): boolean {
    return this.#controller.signal.aborted;
  }

  cancel(): void {
    this.#controller.abort();
  }

  /** Takes a later message of the same 2025-era session, if it cancels this request or answers one of its questions. */
  hear(message: JsonObject): void {
    const { method, params, id } = message;
    if (method === undefined) this.#questions?.get(id)?.(message);
    else if (method === "notifications/cancelled" && isObject(params) && params.requestId === this.rpc.id)
      this.cancel();
  }

  /** `answers` holds what a modern client sends back in a later round, which only the SDK reads. */
  forHandler(answers?: Pick<Exchange["request"], "inputResponses" | "requestState">): Exchange["request"] {
    const _meta = metaOf(this.rpc);
    // A modern client gets logs only if it names a level. `ctx.log` has already applied a session's level.
    const least = isModern(this.rpc) ? (_meta[LOG_LEVEL_META_KEY] as LoggingLevel | undefined) : "debug";
    return {
      method: this.rpc.method,
      _meta,
      signal: this.#controller.signal,
      inputResponses: answers?.inputResponses,
      requestState: answers?.requestState ?? (() => undefined),
      notify: async (notification) => this.#send(notification),
      log: async (level, data) => {
        if (least && LOGGING_LEVELS.indexOf(level) >= LOGGING_LEVELS.indexOf(least))
          this.#send({ method: "notifications/message", params: { level, data } });
      },
      send: (question, { timeout }) => this.#ask(question, timeout),
    };
  }

  #send(message: object): void {
    this.#say(JSON.stringify({ jsonrpc: "2.0", ...message }));
  }

  #ask(question: object, timeoutMs: number): Promise<unknown> {
    const [id, { signal }] = [randomUUID(), this.#controller];
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const settle = ({ result, error }: JsonObject): void => {
        clearTimeout(timer);
        signal.removeEventListener("abort", withdraw);
        this.#questions?.delete(id);
        if (error === undefined) resolve(result);
        else reject(new Error(String((error as Error | null)?.message)));
      };
      const withdraw = (): void => {
        this.#send({ method: "notifications/cancelled", params: { requestId: id } });
        settle({ error: { message: "Request timed out" } });
      };
      const timer = setTimeout(withdraw, timeoutMs);
      signal.addEventListener("abort", withdraw);
      this.#questions ??= new Map();
      this.#questions.set(id, settle);
      this.#send({ id, ...question });
      this.#onAsk();
    });
  }
}

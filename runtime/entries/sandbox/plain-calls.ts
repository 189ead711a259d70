import { randomUUID } from "node:crypto";
import {
  type CallToolResult,
  LOG_LEVEL_META_KEY,
  type ProtocolError,
  ProtocolErrorCode,
  SERVER_INFO_META_KEY,
  Server,
} from "@modelcontextprotocol/server";
import type { LoggingLevel } from "../../definition/authoring";
import { isObject, type JsonObject } from "../../definition/json";
import { callKey, type Session } from "../../server/call";
import { clientOf, type Exchange, LOGGING_LEVELS } from "../../server/context";
import { serverInfo } from "../../server/identity";
import type { Runtime } from "../../server/runtime";
import { callTool } from "../../server/tool-call";
import { BusyMap } from "./busy-map";
import type { Control } from "./control";
import type { PlainCall } from "./messages";

interface Open {
  session: string | undefined;
  id: string | number;
  controller: AbortController;
}

/** Revision 2026-07-28 takes any value as structured content, and wants it as text as well. */
function withText(result: CallToolResult): CallToolResult {
  const { content, structuredContent: value } = result;
  if (value === undefined || isObject(value) || content.some(({ type }) => type === "text")) return result;
  return { ...result, content: [...content, { type: "text", text: JSON.stringify(value) }] };
}

/**
 * Runs the tool calls that come over the control connection, which lib/gateway/plain-request.ts has found to be sound.
 * They skip HTTP and the SDK's server for each request, which are most of what a call costs. A test holds their answers
 * to the SDK's.
 */
export class PlainCalls {
  readonly #runtime: Runtime;
  readonly #control: Control;
  readonly #open = new BusyMap<Open>();
  /** What waits for a 2025-era client's reply, by session and the question's id. */
  readonly #questions = new Map<string, (reply: JsonObject) => void>();
  /** With no handshake, it projects results as the 2025 revisions have them. */
  #legacy: Server | undefined;

  constructor(runtime: Runtime, control: Control) {
    this.#runtime = runtime;
    this.#control = control;
  }

  has(call: string): boolean {
    return this.#open.get(call) !== undefined;
  }

  async serve({ info, body: { id, params } }: PlainCall): Promise<void> {
    const [call, controller, modern] = [callKey(info.exchange, id), new AbortController(), !info.session];
    this.#open.set(call, { session: info.session?.id, id, controller });
    const exchange: Exchange = {
      client: clientOf(params._meta, info),
      request: this.#request(call, { info, body: { id, params } }, controller.signal),
      info,
      modern,
      mayAsk: true,
    };
    let [status, reply]: [200 | 400, object] = [200, {}];
    try {
      const result = await callTool(this.#runtime, exchange, params, modern ? withText : this.#projectLegacy);
      const _meta = modern && { [SERVER_INFO_META_KEY]: serverInfo(this.#runtime.definition), ...result._meta };
      reply = { result: _meta ? { resultType: "complete", ...result, _meta } : result, jsonrpc: "2.0", id };
    } catch (error) {
      const { code = ProtocolErrorCode.InternalError, message, data } = error as ProtocolError;
      if (code === ProtocolErrorCode.MissingRequiredClientCapability) status = 400;
      reply = { jsonrpc: "2.0", id, error: { code, message, data } };
    }
    this.#open.delete(call);
    // A cancelled call gets no response.
    this.#control.send({ type: "answer", call, status }, controller.signal.aborted ? undefined : reply);
  }

  cancel(call: string): void {
    this.#open.get(call)?.controller.abort();
  }

  /** Takes a 2025-era client's cancellation or reply, if it concerns one of these calls. */
  relay(session: Session, message: JsonObject): void {
    if (!("method" in message)) this.#questions.get(`${session.id} ${message.id}`)?.(message);
    if (message.method !== "notifications/cancelled" || !isObject(message.params)) return;
    for (const open of this.#open.values()) {
      if (open.session === session.id && open.id === message.params.requestId) open.controller.abort();
    }
  }

  readonly #projectLegacy: Server["projectCallToolResult"] = (result, schema) => {
    this.#legacy ??= new Server(serverInfo(this.#runtime.definition));
    return this.#legacy.projectCallToolResult(result, schema);
  };

  #say(call: string, message: object): void {
    if (this.has(call)) this.#control.send({ type: "say", call }, { jsonrpc: "2.0", ...message });
  }

  #request(
    call: string,
    { info: { session }, body: { id, params } }: PlainCall,
    signal: AbortSignal,
  ): Exchange["request"] {
    // A modern client gets logs only if it names a level. `ctx.log` has applied a session's.
    const least = session ? "debug" : (params._meta?.[LOG_LEVEL_META_KEY] as LoggingLevel | undefined);
    return {
      id,
      method: "tools/call",
      _meta: params._meta,
      signal,
      requestState: () => undefined,
      notify: async (notification) => this.#say(call, notification),
      log: async (level, data) => {
        if (least && LOGGING_LEVELS.indexOf(level) >= LOGGING_LEVELS.indexOf(least))
          this.#say(call, { method: "notifications/message", params: { level, data } });
      },
      send: (question, { timeout }) => this.#ask(call, question, timeout),
    };
  }

  #ask(call: string, question: object, timeoutMs: number): Promise<unknown> {
    const { session, controller } = this.#open.get(call) as Open;
    const id = randomUUID();
    return new Promise((resolve, reject) => {
      const settle = ({ result, error }: JsonObject): void => {
        clearTimeout(timer);
        controller.signal.removeEventListener("abort", withdraw);
        this.#questions.delete(`${session} ${id}`);
        if (error === undefined) resolve(result);
        else reject(new Error(String((error as Error | null)?.message)));
      };
      const withdraw = (): void => {
        this.#say(call, { method: "notifications/cancelled", params: { requestId: id } });
        settle({ error: { message: "Request timed out" } });
      };
      const timer = setTimeout(withdraw, timeoutMs);
      controller.signal.addEventListener("abort", withdraw);
      this.#questions.set(`${session} ${id}`, settle);
      this.#say(call, { id, ...question });
    });
  }
}

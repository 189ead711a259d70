import {
  type JSONRPCMessage,
  type McpServer,
  type RequestId,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { isObject, type JsonObject } from "../definition/json";
import type { Session } from "./call";

/** Carries one POST of a 2025-era client, and closes when every request in it is answered or cancelled. */
class ExchangeTransport extends WebStandardStreamableHTTPServerTransport {
  readonly unanswered: Set<unknown>;
  /** Each server numbers its questions from 0, so this sets them apart from those of the session's other calls. */
  readonly #prefix = `${crypto.randomUUID()}:`;

  constructor(requestIds: unknown[]) {
    super({ sessionIdGenerator: undefined });
    this.unanswered = new Set(requestIds);
  }

  override async send(message: JSONRPCMessage, options?: { relatedRequestId?: RequestId }): Promise<void> {
    await super.send(this.#withUniqueId(message), options);
    if (!("method" in message)) this.settle(message.id);
  }

  /** Takes a client's reply, if it is to one of this exchange's questions. */
  offerReply(reply: JsonObject): void {
    if (typeof reply.id !== "string" || !reply.id.startsWith(this.#prefix)) return;
    this.onmessage?.({ ...reply, id: Number(reply.id.slice(this.#prefix.length)) } as JSONRPCMessage);
  }

  #withUniqueId(message: JSONRPCMessage): JSONRPCMessage {
    if (!("method" in message)) return message;
    if ("id" in message) return { ...message, id: this.#prefix + message.id };
    if (message.method !== "notifications/cancelled") return message;
    return { ...message, params: { ...message.params, requestId: this.#prefix + message.params?.requestId } };
  }

  settle(requestId: unknown): void {
    if (this.unanswered.delete(requestId) && this.unanswered.size === 0) void this.close();
  }
}

/**
 * Serves 2025-era HTTP with a short-lived server for each POST, as the modern revision does, so no process holds a
 * session. What a session adds is that a later POST can cancel a request that is still open, or answer its question.
 */
export class LegacyExchanges {
  readonly #open = new Map<string, Set<ExchangeTransport>>();

  async serve(request: Request, body: unknown, session: Session | undefined, server: McpServer): Promise<Response> {
    const messages = [body].flat().filter(isObject);
    if (session) for (const message of messages) this.#relay(session, message);

    const requests = messages.filter((message) => "method" in message && "id" in message);
    const transport = new ExchangeTransport(requests.map(({ id }) => id));
    if (session) this.#track(session, transport);
    await server.connect(transport);
    // With no way to resume a stream, a result for a client that has gone could never be delivered.
    request.signal.addEventListener("abort", () => void transport.close());
    const response = await transport.handleRequest(request, { parsedBody: body });
    if (response.status !== 200) void transport.close();
    return response;
  }

  #track({ id }: Session, transport: ExchangeTransport): void {
    const transports = this.#open.get(id) ?? new Set();
    this.#open.set(id, transports.add(transport));
    transport.onclose = () => {
      transports.delete(transport);
      if (transports.size === 0) this.#open.delete(id);
    };
  }

  #relay({ id }: Session, message: JsonObject): void {
    if (!("method" in message)) for (const transport of this.#open.get(id) ?? []) transport.offerReply(message);
    if (message.method !== "notifications/cancelled" || !isObject(message.params)) return;
    const { requestId } = message.params;
    for (const transport of this.#open.get(id) ?? []) {
      if (!transport.unanswered.has(requestId)) continue;
      transport.onmessage?.(message as JSONRPCMessage);
      transport.settle(requestId);
    }
  }
}

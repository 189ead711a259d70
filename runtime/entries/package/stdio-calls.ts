import { randomUUID } from "node:crypto";
import { setImmediate } from "node:timers";
import {
  DEFAULT_NEGOTIATED_PROTOCOL_VERSION,
  type JSONRPCMessage,
  type McpServer,
  type Transport,
} from "@modelcontextprotocol/server";
import { type Dispatched, Dispatcher } from "../../dispatch/dispatcher";
import { MODERN_REVISION } from "../../dispatch/envelope";
import { runsHandler } from "../../dispatch/methods";
import type { OpenPost } from "../../dispatch/open-post";
import { type RpcRequest, requestsIn } from "../../dispatch/rpc";
import { createSdkServer, type Served } from "../../dispatch/sdk-server";
import type { Answer, McpPost } from "../../dispatch/sink";
import type { CallInfo, Session } from "../../server/call";
import { reportFailure } from "./server";

interface HandedBack {
  open: OpenPost;
  answer(reply: object): void;
}

const ORDINARY_HEADERS = { accept: "application/json, text/event-stream", "content-type": "application/json" };

/** The dispatcher expects the headers with which a client would have sent this request over HTTP. */
function headersFor({ method, params }: RpcRequest, session: Session | undefined): McpPost["headers"] {
  if (session) return ORDINARY_HEADERS;
  const named = params.name ?? params.uri;
  const subject = typeof named === "string" ? named : "";
  return { ...ORDINARY_HEADERS, "mcp-protocol-version": MODERN_REVISION, "mcp-method": method, "mcp-name": subject };
}

/**
 * Serves one stdio connection. The SDK's server keeps the handshake, the lists and the subscriptions. Each request that
 * runs a handler goes to the dispatcher, so it waits its turn, asks and is cancelled as it would be over HTTP.
 */
export class StdioCalls {
  readonly mcp: McpServer;
  readonly #info: CallInfo;
  readonly #session: Session | undefined;
  readonly #dispatcher: Dispatcher;
  readonly #open = new Map<RpcRequest, Dispatched>();
  /** The unusual calls that the dispatcher has handed back to the SDK, by the id under which the SDK knows them. */
  readonly #withSdk = new Map<unknown, HandedBack>();
  #toSdk: Transport["onmessage"];
  #toClient: Transport["send"] = async () => {};

  constructor(served: Served, info: CallInfo, era: "modern" | "legacy") {
    const [protocolVersion, isLegacy] = [DEFAULT_NEGOTIATED_PROTOCOL_VERSION, era === "legacy"];
    const session: Session | undefined = isLegacy ? { id: "stdio", protocolVersion, capabilities: {} } : undefined;
    this.#session = session;
    this.#info = { ...info, session };
    this.#dispatcher = new Dispatcher(served, { serve: (open) => this.#serveWithSdk(open) });
    this.mcp = createSdkServer(served, this.#info, (request) => {
      // The SDK sees only those calls that were handed back to it.
      const { open } = this.#withSdk.get(request.id) as HandedBack;
      return open.connect(0, request);
    });
    if (session)
      this.mcp.server.setRequestHandler("logging/setLevel", ({ params }) => {
        session.logLevel = params.level;
        return {};
      });
    const connect = this.mcp.connect.bind(this.mcp);
    this.mcp.connect = async (transport) => {
      await connect(transport);
      this.#intercept(transport);
    };
  }

  /** The calls that run or wait. */
  get openCalls(): number {
    return this.#open.size;
  }

  /** Answers each open call with a failure, and tells how many there were. */
  failAll(message: string): number {
    // The newest go first, or each failure would give its turn to a call that waits.
    const calls = [...this.#open.values()].reverse();
    for (const call of calls) {
      call.fail({ outcome: "cancelled", message });
      call.cancel();
    }
    return calls.length;
  }

  #intercept(transport: Transport): void {
    [this.#toSdk, this.#toClient] = [transport.onmessage, transport.send.bind(transport)];
    // A script may pipe in a call right behind its handshake, so the SDK gets the time to finish each message first.
    transport.onmessage = (message, extra) =>
      void setImmediate(() => this.#receive(message) || this.#toSdk?.(message, extra));
    transport.send = async (message, options) => {
      const handedBack = "method" in message ? undefined : this.#withSdk.get(message.id);
      return handedBack ? handedBack.answer(message) : this.#toClient(message, options);
    };
  }

  /** It returns false if the message is for the SDK. */
  #receive(message: JSONRPCMessage): boolean {
    const [request] = requestsIn(message);
    if (request) {
      if (runsHandler(request)) this.#dispatch(request, message);
      return runsHandler(request);
    }
    if (!("method" in message)) {
      if (this.#session) this.#dispatcher.relay(this.#session, message);
      return true;
    }
    if (message.method === "notifications/cancelled")
      for (const [{ id }, call] of this.#open) if (id === message.params?.requestId) call.cancel();
    return false;
  }

  #dispatch(request: RpcRequest, body: JSONRPCMessage): void {
    const [session, { server }] = [this.#session, this.mcp];
    if (session) {
      session.protocolVersion = server.getNegotiatedProtocolVersion() ?? session.protocolVersion;
      session.capabilities = server.getClientCapabilities() ?? {};
    }
    const send = async (json: string): Promise<void> => {
      if (json) await this.#toClient(JSON.parse(json));
    };
    const dispatched = this.#dispatcher.dispatch(
      { headers: headersFor(request, session), body, info: this.#info },
      {
        send,
        // The call keeps its turn until the client has read the answer, so that unread answers do not pile up.
        end: ({ json }) => send(json).then(() => this.#open.delete(request)),
        trace: (_index, trace) => reportFailure(trace),
      },
    );
    this.#open.set(request, dispatched);
  }

  /** The SDK would drop the reply to a call that it knew to be cancelled, so it gets the call under another id. */
  async #serveWithSdk(open: OpenPost): Promise<Answer> {
    const [id, [request]] = [randomUUID(), open.requests];
    const reply = await new Promise<object>((answer) => {
      this.#withSdk.set(id, { open, answer });
      this.#toSdk?.({ ...(open.post.body as JSONRPCMessage), id });
    });
    this.#withSdk.delete(id);
    return { status: 200, json: request?.cancelled ? "" : JSON.stringify({ ...reply, id: request?.rpc.id }) };
  }
}

import { setImmediate } from "node:timers/promises";
import {
  createMcpHandler,
  type Implementation,
  INVALID_PARAMS,
  type McpHttpHandler,
  McpServer,
} from "@modelcontextprotocol/server";
import type { Caller } from "../definition/authoring";
import { isObject, type JsonObject } from "../definition/json";
import { limits } from "../definition/limits";
import { REFUSED, type RpcId, rpcError } from "../dispatch/rpc";
import type { Session } from "../server/call";
import { LOGGING_LEVELS } from "../server/context";
import { CAPABILITIES } from "../server/identity";
import { EventBus } from "./event-bus";
import { LegacyStreams } from "./legacy-streams";
import { SessionIds } from "./session-ids";

const MOST_SUBSCRIPTIONS = 1_000;

export interface Incoming {
  method: string;
  header(name: string): string | undefined;
  /** The parsed body of a POST. */
  body: unknown;
  caller: Caller;
}

export type Routing =
  | { kind: "answer"; response: Response | Promise<Response> }
  /** It goes to the dispatcher. `newSessionId` is the Mcp-Session-Id to put on a successful answer. */
  | { kind: "call"; modern: boolean; session?: Session; newSessionId?: string }
  /** It concerns a call in flight, so it is for runtimes that are running and is no reason to start one. */
  | { kind: "relay"; session: Session };

const refusal = (status: number, message: string, headers?: HeadersInit): Response =>
  Response.json(rpcError(REFUSED, message), { status, headers });

const refuse = (...reason: Parameters<typeof refusal>): Routing => ({ kind: "answer", response: refusal(...reason) });

/**
 * The part of one HTTP endpoint that outlives the code behind it: sessions and notification streams. Hosted, it runs
 * in the gateway, so streams last through a publish and keep no sandbox running. No author's code runs here.
 */
export class SessionRouter {
  readonly bus = new EventBus(() => void this.closeStreams());
  readonly #sessionIds: SessionIds;
  readonly #legacy = new LegacyStreams(this.bus);
  #modern: McpHttpHandler | undefined;
  #latestInfo: Implementation | undefined;
  #opening = Promise.resolve();
  readonly #serverInfo: () => Promise<Implementation>;

  /** `key` signs session ids. */
  constructor(key: Uint8Array, serverInfo: () => Promise<Implementation>) {
    this.#serverInfo = serverInfo;
    this.#sessionIds = new SessionIds(key);
  }

  route(incoming: Incoming): Routing {
    const { method, body, caller } = incoming;
    const message = isObject(body) ? body : {};
    const params = isObject(message.params) ? message.params : {};
    if (message.method === "subscriptions/listen") return { kind: "answer", response: this.#listen(incoming) };
    if (message.method === "initialize")
      return { kind: "call", modern: false, newSessionId: this.#sessionIds.issue(params, caller) };

    // The modern revision has no sessions, and tells servers to ignore the header.
    const modern = (incoming.header("mcp-protocol-version") ?? "") >= "2026";
    const sessionId = modern ? undefined : incoming.header("mcp-session-id");
    if (sessionId === undefined) {
      if (method === "POST") return { kind: "call", modern };
      return refuse(405, "This is an MCP endpoint. Give its URL to an MCP client, which will POST to it.", {
        allow: "POST",
      });
    }
    const session = this.#sessionIds.read(sessionId, caller);
    const preferences = session && this.#legacy.read(session.id);
    if (!session || preferences?.ended) return refuse(404, "Session not found. Send initialize to start a new one.");
    session.logLevel = preferences?.logLevel;
    return method === "POST" ? this.#post(session, body) : this.#manage(session, method);
  }

  /** Ends every open stream. Clients that may still call open new ones. */
  async closeStreams(): Promise<void> {
    const modern = this.#modern;
    this.#modern = undefined;
    this.#legacy.closeStreams();
    await modern?.close();
  }

  #manage(session: Session, method: string): Routing {
    if (method === "DELETE") {
      this.#legacy.end(session.id);
      return { kind: "answer", response: new Response(null) };
    }
    if (method !== "GET") return refuse(405, "Use POST, GET or DELETE.", { allow: "GET, POST, DELETE" });
    const response = this.#legacy.open(session.id);
    return response ? { kind: "answer", response } : refuse(503, "This server has too many open streams.");
  }

  #post(session: Session, body: unknown): Routing {
    if (!isObject(body)) return { kind: "call", modern: false, session };
    const isReply = !("method" in body) && ("result" in body || "error" in body);
    if (isReply || (typeof body.method === "string" && !("id" in body))) return { kind: "relay", session };
    const outcome = this.#setPreference(session, body.method, isObject(body.params) ? body.params : {});
    if (outcome === undefined) return { kind: "call", modern: false, session };
    const id = body.id as RpcId;
    const reply = outcome === true ? { jsonrpc: "2.0", id, result: {} } : rpcError(INVALID_PARAMS, outcome, id);
    return { kind: "answer", response: Response.json(reply) };
  }

  /** Returns true when done, a message when refused, and undefined for any other method. */
  #setPreference({ id }: Session, method: unknown, { level, uri }: JsonObject): true | string | undefined {
    if (method === "logging/setLevel") {
      const logLevel = LOGGING_LEVELS.find((known) => known === level);
      if (!logLevel) return `The level must be one of ${LOGGING_LEVELS.join(", ")}.`;
      this.#legacy.edit(id).logLevel = logLevel;
      return true;
    }
    if (method !== "resources/subscribe" && method !== "resources/unsubscribe") return undefined;
    if (typeof uri !== "string" || uri.length > limits.uriLength) return "Give the resource's URI.";
    const { subscriptions } = this.#legacy.edit(id);
    if (method === "resources/unsubscribe") subscriptions.delete(uri);
    else if (subscriptions.size >= MOST_SUBSCRIPTIONS) return `The limit is ${MOST_SUBSCRIPTIONS} subscriptions.`;
    else subscriptions.add(uri);
    return true;
  }

  async #listen({ header, body }: Incoming): Promise<Response> {
    this.#modern ??= createMcpHandler(
      () => new McpServer(this.#latestInfo as Implementation, { capabilities: CAPABILITIES }),
      { bus: this.bus, maxSubscriptions: 2_000 },
    );
    const handler = this.#modern;
    this.#latestInfo = await this.#serverInfo();
    // Clients come back all together after a restart, so streams open one in each turn of the event loop.
    this.#opening = this.#opening.then(() => setImmediate());
    await this.#opening;
    if (handler !== this.#modern) return refusal(503, "The server's streams have just been closed. Try again.");
    const names = ["accept", "content-type", "mcp-protocol-version", "mcp-method", "mcp-name"];
    const headers = names.flatMap((name): [string, string][] => {
      const value = header(name);
      return value === undefined ? [] : [[name, value]];
    });
    return handler.fetch(new Request("http://mcp/", { method: "POST", headers }), { parsedBody: body });
  }
}

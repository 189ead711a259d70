import { createHash, timingSafeEqual } from "node:crypto";
import process from "node:process";
import type { Caller } from "../../definition/authoring";
import { limits } from "../../definition/limits";
import { Dispatcher } from "../../dispatch/dispatcher";
import { REFUSED, rpcError } from "../../dispatch/rpc";
import { mcpHeaders } from "../../dispatch/sink";
import { AnswerWriter } from "../../http/answer-writer";
import { type Outlet, pipeResponse } from "../../http/outlet";
import { parsePost } from "../../http/parse-post";
import { SessionRouter } from "../../http/session-router";
import { traceContextOf } from "../../outbound/trace-context";
import type { Runtime } from "../../server/runtime";
import {
  type Environment,
  localCaller,
  type OpenServer,
  openServer,
  type PackagedServer,
  reportFailure,
} from "./server";

export const TOKEN_VARIABLE = "MCP_BEARER_TOKEN";
export const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

export interface HandlerOptions {
  env?: Environment;
  token?: string;
  allowsHost?(hostname: string): boolean;
  allowedOrigins?: string[];
  timeoutMs?: number;
}

/** The names are in lower case. */
type HeaderValues = Readonly<Record<string, string | undefined>>;

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

export function refuse(outlet: Outlet, status: number, message: string, code = REFUSED): void {
  outlet.open(status, { "content-type": "application/json", ...(status === 401 && { "www-authenticate": "Bearer" }) });
  outlet.end(JSON.stringify(rpcError(code, message)));
}

/** A package's Streamable HTTP in both protocol eras, whichever server the requests come through. */
export class Endpoint {
  readonly runtime: Runtime;
  readonly #options: HandlerOptions;
  readonly #open: OpenServer;
  readonly #caller: Caller;
  readonly #tokenDigest: Buffer | undefined;
  readonly #sessions: SessionRouter;
  readonly #dispatcher: Dispatcher;

  constructor(server: PackagedServer, options: HandlerOptions) {
    const { env = process.env } = options;
    const token = options.token ?? env[TOKEN_VARIABLE];
    this.#options = options;
    this.#caller = localCaller(env);
    this.#tokenDigest = token ? digest(token) : undefined;
    this.#open = openServer(server, env, (event) => this.#sessions.bus.publish(event));
    this.runtime = this.#open.runtime;
    const { listings } = this.runtime;
    // A session id grants nothing, so its key need only stay the same from one start to the next.
    this.#sessions = new SessionRouter(digest(`sessions ${server.definition.name}`), async () => listings.serverInfo);
    this.#dispatcher = new Dispatcher(this.#open);
  }

  /** Says why a request is refused, if it is. Ask before reading its body. */
  refusal(url: URL, { origin, authorization = "" }: HeaderValues): [status: number, message: string] | undefined {
    const { allowsHost, allowedOrigins = [] } = this.#options;
    if (allowsHost && !allowsHost(url.hostname))
      return [403, `This server does not answer to the host ${url.hostname}.`];
    // Under DNS rebinding a page shares the server's origin, so that is proof of nothing except on loopback.
    const isOwn = (name: string): boolean => origin === `${url.protocol}//${name}${url.port && `:${url.port}`}`;
    if (origin && !LOOPBACK_NAMES.some(isOwn) && !allowedOrigins.includes(origin))
      return [403, `Requests from ${origin} are not allowed.`];
    if (!this.#tokenDigest) return undefined;
    const given = /^Bearer +(.*)$/i.exec(authorization)?.[1] ?? "";
    if (timingSafeEqual(digest(given), this.#tokenDigest)) return undefined;
    return [401, "Send the token as Authorization: Bearer <token>."];
  }

  /** `text` is the body of a POST. */
  async serve(method: string, headers: HeaderValues, text: string | undefined, outlet: Outlet): Promise<void> {
    const parsed = text === undefined ? { body: undefined } : parsePost(text);
    if ("fault" in parsed) return refuse(outlet, 400, parsed.fault, parsed.code);
    const { body } = parsed;
    const routing = this.#sessions.route({ method, header: (name) => headers[name], body, caller: this.#caller });
    if (routing.kind === "answer") return pipeResponse(await routing.response, outlet, limits.unreadStreamBytes);
    if (routing.kind === "relay") {
      this.#dispatcher.relay(routing.session, body);
      outlet.open(202, { "content-length": 0 });
      return outlet.end();
    }
    const { timeoutMs = limits.defaultTimeoutMs } = this.#options;
    const traceContext = traceContextOf(headers.traceparent, headers.tracestate);
    const writer = new AnswerWriter(outlet, routing.newSessionId);
    const call = this.#dispatcher.dispatch(
      {
        headers: mcpHeaders(headers),
        body,
        info: { caller: this.#caller, timeoutMs, session: routing.session, traceContext },
      },
      {
        send: (json) => writer.send(json),
        end: (answer) => writer.end(answer),
        trace: (_index, trace) => reportFailure(trace),
      },
    );
    outlet.onGone(() => call.cancel());
  }

  /** Ends the tasks that run here, the notification streams and the connections to databases. */
  async close(): Promise<void> {
    await this.#open.tasks?.close();
    await Promise.all([this.#sessions.closeStreams(), this.runtime.close()]);
  }
}

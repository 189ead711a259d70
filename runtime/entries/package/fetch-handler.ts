import { createHash, timingSafeEqual } from "node:crypto";
import process from "node:process";
import { PARSE_ERROR, readRequestBody } from "@modelcontextprotocol/server";
import { findTooDeep } from "../../definition/json";
import { limits, mebibytes } from "../../definition/limits";
import { Front } from "../../server/front/front";
import { REFUSED, rpcError } from "../../server/front/rpc";
import { createHttpServe } from "../../server/http";
import { serverInfo } from "../../server/identity";
import type { Runtime } from "../../server/runtime";
import { traceContextOf } from "../../server/trace-context";
import { type Environment, LOCAL, openRuntime, type PackagedServer } from "./server";

export const TOKEN_VARIABLE = "MCP_BEARER_TOKEN";
export const TOO_LARGE = `A request can be ${mebibytes(limits.requestBytes)} at most.`;
export const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

export interface HandlerOptions {
  env?: Environment;
  token?: string;
  allowsHost?(hostname: string): boolean;
  allowedOrigins?: string[];
  timeoutMs?: number;
}

export interface FetchHandler {
  fetch(request: Request): Promise<Response>;
  /** Ends the notification streams and the connections to databases. */
  close(): Promise<void>;
  runtime: Runtime;
}

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

const refuse = (status: number, message: string, code = REFUSED, headers?: HeadersInit): Response =>
  Response.json(rpcError(code, message), { status, headers });

function refusal(request: Request, { token, allowsHost, allowedOrigins = [] }: HandlerOptions): Response | undefined {
  const url = new URL(request.url);
  if (allowsHost && !allowsHost(url.hostname))
    return refuse(403, `This server does not answer to the host ${url.hostname}.`);
  const origin = request.headers.get("origin");
  // Under DNS rebinding a page shares the server's origin, so that is proof of nothing except on loopback.
  const isOwn = LOOPBACK_NAMES.some((name) => origin === `${url.protocol}//${name}${url.port && `:${url.port}`}`);
  if (origin && !isOwn && !allowedOrigins.includes(origin))
    return refuse(403, `Requests from ${origin} are not allowed.`);
  const given = /^Bearer +(.*)$/i.exec(request.headers.get("authorization") ?? "")?.[1] ?? "";
  if (!token || timingSafeEqual(digest(given), digest(token))) return undefined;
  return refuse(401, "Send the token as Authorization: Bearer <token>.", REFUSED, { "www-authenticate": "Bearer" });
}

async function readBody(request: Request): Promise<{ body: unknown } | Response> {
  const read = await readRequestBody(request, limits.requestBytes);
  if (read.tooLarge) return refuse(413, TOO_LARGE);
  try {
    const body: unknown = JSON.parse(read.text);
    return findTooDeep(body, limits.jsonDepth)
      ? refuse(400, `JSON can be nested ${limits.jsonDepth} levels deep at most.`)
      : { body };
  } catch {
    return refuse(400, "The body is not valid JSON.", PARSE_ERROR);
  }
}

/** Streamable HTTP in both protocol eras, at whatever path it is mounted. */
export function createFetchHandler(server: PackagedServer, given: HandlerOptions = {}): FetchHandler {
  const { env = process.env, timeoutMs = limits.defaultTimeoutMs } = given;
  const options = { ...given, token: given.token ?? env[TOKEN_VARIABLE] };
  // A session id grants nothing, so its key need only stay the same from one start to the next.
  const front = new Front(digest(`sessions ${server.definition.name}`), async () => serverInfo(server.definition));
  const runtime = openRuntime(server, env, { publish: (event) => front.bus.publish(event) });
  const serve = createHttpServe(runtime);

  async function fetch(request: Request): Promise<Response> {
    const read =
      refusal(request, options) ?? (request.method === "POST" ? await readBody(request) : { body: undefined });
    if (read instanceof Response) return read;
    const header = (name: string): string | undefined => request.headers.get(name) ?? undefined;
    const routing = front.route({ method: request.method, header, body: read.body, caller: LOCAL });
    if (routing.kind === "answer") return routing.response;
    const traceContext = traceContextOf(header("traceparent"), header("tracestate"));
    const response = await serve(request, read.body, {
      caller: LOCAL,
      timeoutMs,
      session: routing.session,
      traceContext,
    });
    if (routing.kind === "call" && routing.issue && response.ok) response.headers.set("mcp-session-id", routing.issue);
    return response;
  }
  async function close(): Promise<void> {
    await Promise.all([front.closeStreams(), runtime.databases.close()]);
  }
  return { fetch, close, runtime };
}

import { createHash } from "node:crypto";
import type { JsonObject } from "../../definition/json";
import { shorten } from "../../definition/mask";
import { requestScope } from "../../definition/template";
import { type Definition, type Item, type McpHandler, servedItems, type Tool } from "../../definition/types";
import { routeFetch } from "../../outbound/outbound";
import { knownTexts } from "../../outbound/shared-bodies";
import { CALL_INFO, CALL_REQUEST } from "../../server/audience";
import { currentCall, inCallScope } from "../../server/call-scope";
import type { HandlerContext } from "../../server/context";
import { blockedHost, CallFailure } from "../../server/failure";
import type { Drivers } from "../drivers";
import type { Upstream } from "../http/upstream";
import type { McpCall, McpPool, McpReply, McpRequest } from "./driver";
import { targetOf } from "./kind";
import { addressOf, requestFor, theirInputs, valueFor } from "./mapping";
import { askable, converse } from "./questions";

/** In a request's `_meta`, it marks each handler that the call has passed through. */
const VIA = "dev.mortise/via";
const MOST_HOPS = 8;
const [MOST_CONNECTIONS, CONNECTIONS_IN_ALL] = [64, 112];
const QUOTED_CHARACTERS = 2_000;
const NOT_FOUND = [-32602, -32002];

function failureOf(
  { api, resource }: McpHandler,
  { message, code, status, data }: Extract<McpReply, { error: unknown }>["error"],
): CallFailure {
  const said = shorten(message, QUOTED_CHARACTERS);
  if (status !== undefined) return new CallFailure("error", `The MCP server ${api} answered ${status}. ${said}`.trim());
  // A 2025-era server sends a person to a page in this way.
  const pages = [Object(data).elicitations].flat().flatMap((each) => (typeof each?.url === "string" ? [each.url] : []));
  const link = pages.length > 0 ? ` Open ${shorten(pages.join(" and "), QUOTED_CHARACTERS)}, and then try again.` : "";
  return new CallFailure(resource !== undefined && NOT_FOUND.includes(code ?? 0) ? "not_found" : "error", said + link);
}

/** Runs a definition's `mcp` handlers. */
export class McpServers {
  readonly #definition: Definition;
  readonly #drivers: Drivers;
  readonly #upstream: Upstream;
  readonly #stateKey: Uint8Array;
  readonly #isReplayed: boolean;
  readonly #pools = new Map<string, Promise<McpPool>>();
  readonly #marks = new Map<McpHandler, string>();

  constructor(definition: Definition, drivers: Drivers, upstream: Upstream, stateKey: Uint8Array, isReplayed = false) {
    this.#drivers = drivers;
    this.#definition = definition;
    this.#upstream = upstream;
    this.#stateKey = stateKey;
    this.#isReplayed = isReplayed;
  }

  async run(
    handler: McpHandler,
    args: JsonObject,
    context: HandlerContext,
    item: Item,
    uri?: string,
  ): Promise<unknown> {
    const [first, meta] = [requestFor(handler, args, item, uri), { [VIA]: this.#via(handler, context) }];
    const onlyReads = handler.tool === undefined || (item as Tool).annotations?.readOnlyHint === true;
    const inputSchema = handler.tool === undefined ? undefined : theirInputs(handler, item);
    const reply = await converse(first, onlyReads, context, (request) =>
      this.#send(handler.api, request, context, { meta, inputSchema }),
    );
    const ownUri = (theirs: string): string =>
      (theirs === first.params.uri && uri) || addressOf(this.#definition, handler.api, theirs);
    if ("result" in reply) return valueFor(reply.result, handler, ownUri);
    if (handler.lists) return JSON.stringify(reply);
    throw failureOf(handler, reply.error);
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#pools.values()].map(async (pool) => (await pool).close()));
  }

  /** A mark is the same in each of a server's sandboxes, and tells another server nothing. */
  #via(handler: McpHandler, context: HandlerContext): string[] {
    const given = Object(context[CALL_REQUEST]._meta)[VIA];
    const before = Array.isArray(given) ? given.map((each) => String(each).slice(0, 16)) : [];
    const mark =
      this.#marks.get(handler) ??
      createHash("sha256")
        .update(this.#stateKey)
        .update(`${handler.api} ${targetOf(handler)}`)
        .digest("base64url")
        .slice(0, 16);
    this.#marks.set(handler, mark);
    if (before.includes(mark))
      throw new CallFailure(
        "error",
        `Servers cannot call each other in a loop, and ${targetOf(handler)} of ${handler.api} leads back here.`,
      );
    if (before.length >= MOST_HOPS)
      throw new CallFailure("error", `A call can pass through ${MOST_HOPS} MCP servers at most.`);
    return [...before, mark];
  }

  /**
   * The call log and a saved test see each round as one plain POST with its reply. Handshakes, ids and streams differ from
   * one run to the next, so a recording of those could not be replayed.
   */
  async #send(
    api: string,
    request: McpRequest,
    context: HandlerContext,
    more: Pick<McpCall, "meta" | "inputSchema">,
  ): Promise<McpReply> {
    const [scope, templates] = [currentCall(), requestScope(context)];
    const url = this.#upstream.address(api, templates);
    const call = async (added?: Headers): Promise<McpReply> => {
      const { caller, personal } = context[CALL_INFO];
      const connections = Object.values(personal?.values ?? {}).map(({ connection }) => connection);
      const capabilities = askable(context.client.capabilities);
      const send: McpCall["send"] = (to, init) => {
        const signed = (): Promise<Response> => this.#upstream.sendAsItIs(api, templates, to, init, added);
        return scope ? inCallScope({ ...scope, steps: [] }, signed) : signed();
      };
      const pool = await this.#pool(api);
      return pool
        .call({
          ...more,
          request,
          url,
          caller: JSON.stringify([caller, connections, capabilities]),
          capabilities,
          signal: context.signal,
          cancelled: context.client.protocolVersion < "2026" ? context[CALL_REQUEST].signal : undefined,
          send,
          onProgress: context.progress,
          onLog: context.log,
        })
        .catch((error) => {
          if (error instanceof CallFailure || blockedHost(error)) throw error;
          const cause = error.message === "fetch failed" && error.cause instanceof Error ? error.cause : error;
          throw new CallFailure(
            "error",
            `The MCP server ${api} gave no answer. ${shorten(cause.message, QUOTED_CHARACTERS)}`,
          );
        });
    };
    const post = (): Promise<Response> => fetch(url, { method: "POST", body: JSON.stringify(request) });
    if (this.#isReplayed) return (await post()).json();
    if (!scope?.steps.length) return call();
    let reply!: McpReply;
    const last = async (_url: unknown, init: RequestInit | undefined): Promise<Response> => {
      reply = await call(init?.headers && new Headers(init.headers));
      const status = "error" in reply ? reply.error.status : undefined;
      const [text, headers] = [JSON.stringify(reply), { "content-type": "application/json" }];
      const response = new Response(text, { status: status && status >= 400 && status < 600 ? status : 200, headers });
      knownTexts.set(response, text);
      return response;
    };
    routeFetch();
    await inCallScope({ ...scope, steps: [...scope.steps, last] }, post);
    return reply;
  }

  /** A connection can hold two of a sandbox's locked requests, so each server gets a share that leaves the others theirs. */
  #mostConnections(): number {
    const apis = new Set(
      servedItems(this.#definition).flatMap(({ item: { handler } }) => (handler.type === "mcp" ? [handler.api] : [])),
    );
    return Math.max(2, Math.min(MOST_CONNECTIONS, Math.floor(CONNECTIONS_IN_ALL / apis.size)));
  }

  #pool(api: string): Promise<McpPool> {
    const { mcp } = this.#drivers;
    if (!mcp) throw new Error("This server was built without the MCP client.");
    const pool = this.#pools.get(api) ?? mcp().then((driver) => driver.openPool(this.#mostConnections()));
    this.#pools.set(api, pool);
    return pool;
  }
}

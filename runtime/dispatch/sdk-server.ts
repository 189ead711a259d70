import { McpServer, type ServerContext } from "@modelcontextprotocol/server";
import type { JsonObject } from "../definition/json";
import type { JsonSchema } from "../definition/types";
import { audienceOfTool, mayUse } from "../server/audience";
import type { CallInfo } from "../server/call";
import { clientOf, type Exchange } from "../server/context";
import { CAPABILITIES } from "../server/identity";
import type { Listings } from "../server/listings";
import { pageOf } from "../server/paging";
import type { Runtime } from "../server/runtime";
import { DESCRIBING_METHODS, HANDLER_METHODS, LIST_METHODS } from "./methods";

/** Without a runtime, a server describes itself and runs nothing. */
export interface Served {
  listings: Listings;
  runtime?: Runtime;
}

/** Says how a request that the SDK has accepted reaches its client and the call log. */
export type Connect = (request: ServerContext["mcpReq"]) => Pick<Exchange, "request" | "trace" | "print">;

/** Answers from the definition's own lists instead of registering each item with the SDK. */
class DefinitionServer extends McpServer {
  readonly #runtime: Runtime | undefined;
  readonly #info: CallInfo;

  constructor({ listings, runtime }: Served, info: CallInfo) {
    const { instructions, cache: given, serverInfo } = listings;
    // A list that is cut for one caller must not be shared with others.
    const cache = given && !listings.areShared(info) ? { ...given, cacheScope: "private" as const } : given;
    super(serverInfo, {
      instructions,
      cacheHints: cache && Object.fromEntries(DESCRIBING_METHODS.map((method) => [method, cache])),
    });
    this.#runtime = runtime;
    this.#info = info;
    this.server.registerCapabilities(CAPABILITIES);
  }

  /** The SDK asks for this to check a call's Mcp-Param-* headers. */
  override toolInputSchemaJson(name: string): JsonSchema | undefined {
    const tool = this.#runtime?.items.catalog.tools.get(name);
    return tool && mayUse(this.#info, audienceOfTool(tool)) ? tool.inputSchema : undefined;
  }
}

type Handler = (request: { params?: JsonObject }, context: ServerContext) => unknown;

/** Over HTTP a server is made for each request, so `only` names the one method that is worth installing. */
export function createSdkServer(served: Served, info: CallInfo, connect: Connect, only?: string): McpServer {
  const mcp = new DefinitionServer(served, info);
  const [{ server }, { listings, runtime }] = [mcp, served];
  // The SDK types each method by itself, and these come from tables.
  const handle = (method: string, handler: Handler): void => {
    if (only === undefined || only === method) server.setRequestHandler(method as "ping", handler as never);
  };
  for (const [method, key] of Object.entries(LIST_METHODS)) {
    handle(method, ({ params }) => {
      const { entries, ...rest } = pageOf(listings.list(key, info), params?.cursor as string | undefined);
      return { [key]: entries, ...rest };
    });
  }
  if (!runtime) return mcp;
  for (const [method, run] of Object.entries(HANDLER_METHODS)) {
    handle(method, ({ params }, { mcpReq }) => {
      const exchange: Exchange = {
        ...connect(mcpReq),
        client: clientOf(mcpReq.envelope, info, server),
        info,
        mayAsk: true,
        modern: (server.getNegotiatedProtocolVersion() ?? "") >= "2026",
      };
      return run(runtime, exchange, params as never, (result, schema) => server.projectCallToolResult(result, schema));
    });
  }
  return mcp;
}

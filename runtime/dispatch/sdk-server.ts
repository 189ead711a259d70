import { McpServer, type ServerContext, type ServerExtension } from "@modelcontextprotocol/server";
import type { JsonObject } from "../definition/json";
import type { JsonSchema } from "../definition/types";
import { audienceOfTool, mayUse } from "../server/audience";
import type { CallInfo } from "../server/call";
import { clientOf, type Exchange } from "../server/context";
import type { Listings } from "../server/listings";
import { pageOf } from "../server/paging";
import type { Runtime } from "../server/runtime";
import { serveSkills } from "../skills/skill-methods";
import { DESCRIBING_METHODS, HANDLER_METHODS, LIST_METHODS } from "./methods";

/** Without a runtime, a server describes itself and runs nothing. */
export interface Served {
  listings: Listings;
  runtime?: Runtime;
  /** It is set where tasks are kept, and answers the methods that ask about them. */
  extensionsFor?(info: CallInfo): ServerExtension[];
}

/** Says how a request that the SDK has accepted reaches its client and the call log. */
export type Connect = (request: ServerContext["mcpReq"]) => Pick<Exchange, "request" | "trace" | "print">;

/** Answers from the definition's own lists instead of registering each item with the SDK. */
class DefinitionServer extends McpServer {
  readonly #runtime: Runtime | undefined;
  readonly #info: CallInfo;

  constructor({ listings, runtime, extensionsFor }: Served, info: CallInfo) {
    const { instructions, cache: given, serverInfo } = listings;
    // A list that is cut for one caller must not be shared with others.
    const cache = given && !listings.areShared(info) ? { ...given, cacheScope: "private" as const } : given;
    const installed = extensionsFor?.(info);
    super(serverInfo, {
      instructions,
      extensions: installed,
      cacheHints: cache && Object.fromEntries(DESCRIBING_METHODS.map((method) => [method, cache])),
    });
    this.#runtime = runtime;
    this.#info = info;
    // An extension that is installed declares itself.
    const { extensions = {}, ...capabilities } = listings.capabilities;
    const declared = Object.entries(extensions).filter(([id]) => !installed?.some((each) => each.id === id));
    this.server.registerCapabilities(
      declared.length > 0 ? { ...capabilities, extensions: Object.fromEntries(declared) } : capabilities,
    );
  }

  /** The SDK asks for this to check a call's Mcp-Param-* headers. */
  override toolInputSchemaJson(name: string): JsonSchema | undefined {
    const tool = this.#runtime?.items.catalog.tools.get(name);
    // A task's arguments were checked against the headers of the call that started it.
    return tool && !this.#info.task && mayUse(this.#info, audienceOfTool(tool)) ? tool.inputSchema : undefined;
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
  if (listings.skills) serveSkills(server, listings.skills, listings.cache);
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

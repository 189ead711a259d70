import { type CompleteResult, McpServer, type Server, type ServerContext } from "@modelcontextprotocol/server";
import type { JsonSchema } from "../definition/types";
import type { CallInfo } from "./call";
import type { Catalog } from "./catalog";
import { clientOf, type Exchange, type HandlerContext } from "./context";
import { CAPABILITIES, serverInfo } from "./identity";
import { pageOf } from "./paging";
import type { Runtime } from "./runtime";
import { callTool, mayUse } from "./tool-call";

type Installer = (
  server: Server,
  runtime: Runtime,
  exchange: (context: ServerContext) => Exchange,
  info: CallInfo,
) => void;

type ListKey = keyof Catalog["lists"];

const list =
  (method: "tools/list" | "resources/list" | "resources/templates/list" | "prompts/list", key: ListKey): Installer =>
  (server, { items: { catalog } }, _exchange, info) =>
    server.setRequestHandler(method, ({ params }) => {
      const isLimited = key === "tools" && info.tools !== undefined;
      const listed = isLimited
        ? catalog.lists.tools.filter(({ name }) => mayUse(info, catalog.tools.get(name as string)))
        : catalog.lists[key];
      const { entries, ...rest } = pageOf(listed, params?.cursor);
      // They come from a definition that has been checked, so they have the SDK's types without saying so.
      return { [key]: entries, ...rest } as never;
    });

const METHODS: Record<string, Installer> = {
  "tools/list": list("tools/list", "tools"),
  "resources/list": list("resources/list", "resources"),
  "resources/templates/list": list("resources/templates/list", "resourceTemplates"),
  "prompts/list": list("prompts/list", "prompts"),

  "tools/call": (server, runtime, exchange) =>
    server.setRequestHandler("tools/call", ({ params }, context) =>
      callTool(runtime, exchange(context), params, (result, schema) => server.projectCallToolResult(result, schema)),
    ),

  "resources/read": (server, runtime, exchange) =>
    server.setRequestHandler("resources/read", ({ params: { uri } }, context) =>
      runtime.call(exchange(context), {
        subject: uri,
        errorData: { uri },
        work: (ctx) => runtime.items.readResource(uri, ctx),
      }),
    ),

  "prompts/get": (server, runtime, exchange) =>
    server.setRequestHandler("prompts/get", ({ params: { name, arguments: args = {} } }, context) =>
      runtime.call(exchange(context), {
        subject: [name, args],
        work: (ctx) => runtime.items.getPrompt(name, args, ctx),
      }),
    ),

  "completion/complete": (server, runtime, exchange) =>
    server.setRequestHandler("completion/complete", ({ params }, context) => {
      const call = { subject: params, work: (ctx: HandlerContext) => runtime.items.complete(params, ctx) };
      return runtime.call({ ...exchange(context), mayAsk: false }, call) as Promise<CompleteResult>;
    }),
};

const LISTINGS = ["server/discover", ...Object.keys(METHODS).filter((method) => method.endsWith("/list"))];

/** Answers from the runtime's catalog instead of registering each item with the SDK. */
class DefinitionServer extends McpServer {
  readonly #runtime: Runtime;

  constructor(runtime: Runtime, { tools }: CallInfo) {
    const { instructions, cache: given } = runtime.definition;
    // A list that is cut for one caller must not be shared with others.
    const cache = given && tools ? { ...given, cacheScope: "private" as const } : given;
    super(serverInfo(runtime.definition), {
      instructions,
      cacheHints: cache && Object.fromEntries(LISTINGS.map((method) => [method, cache])),
    });
    this.#runtime = runtime;
    this.server.registerCapabilities(CAPABILITIES);
  }

  /** The SDK asks for this to check a call's Mcp-Param-* headers. */
  override toolInputSchemaJson(name: string): JsonSchema | undefined {
    return this.#runtime.items.catalog.tools.get(name)?.inputSchema;
  }
}

/** Over HTTP a server is made for each request, so `method` names the only handler that is worth installing. */
export function createMcpServer(runtime: Runtime, info: CallInfo, method?: string): McpServer {
  const mcp = new DefinitionServer(runtime, info);
  const { server } = mcp;
  const exchange = ({ mcpReq }: ServerContext): Exchange => ({
    client: clientOf(mcpReq.envelope, info, server),
    request: mcpReq,
    info,
    mayAsk: true,
    modern: (server.getNegotiatedProtocolVersion() ?? "") >= "2026",
  });
  for (const [name, install] of Object.entries(METHODS)) {
    if (method === undefined || method === name) install(server, runtime, exchange, info);
  }
  return mcp;
}

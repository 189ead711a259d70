import { McpServer, type Server, type ServerContext } from "@modelcontextprotocol/server";
import type { JsonSchema } from "../definition/types";
import type { CallInfo } from "./call";
import type { Exchange } from "./context";
import { CAPABILITIES, serverInfo } from "./identity";
import type { CallError, Runtime } from "./runtime";

type Installer = (server: Server, runtime: Runtime, exchange: (context: ServerContext) => Exchange) => void;

// The lists are built from a definition that has been checked, so they have the SDK's types without saying so.
const list =
  (method: "tools/list" | "resources/list" | "resources/templates/list" | "prompts/list", key: ListKey): Installer =>
  (server, { items }) =>
    server.setRequestHandler(method, () => ({ [key]: items.catalog.lists[key] }) as never);

type ListKey = keyof Runtime["items"]["catalog"]["lists"];

const METHODS: Record<string, Installer> = {
  "tools/list": list("tools/list", "tools"),
  "resources/list": list("resources/list", "resources"),
  "resources/templates/list": list("resources/templates/list", "resourceTemplates"),
  "prompts/list": list("prompts/list", "prompts"),

  "tools/call": (server, runtime, exchange) =>
    server.setRequestHandler("tools/call", async ({ params: { name, arguments: args = {} } }, context) => {
      try {
        const result = await runtime.call(exchange(context), (ctx) => runtime.items.callTool(name, args, ctx));
        return server.projectCallToolResult(result, runtime.items.catalog.tools.get(name)?.outputSchema);
      } catch (error) {
        const { outcome, message } = error as CallError;
        if (outcome === "not_found") throw error;
        // As a result, the model reads the failure and can correct its call.
        return { content: [{ type: "text", text: message }], isError: true };
      }
    }),

  "resources/read": (server, runtime, exchange) =>
    server.setRequestHandler("resources/read", ({ params: { uri } }, context) =>
      runtime.call(exchange(context), (ctx) => runtime.items.readResource(uri, ctx), { uri }),
    ),

  "prompts/get": (server, runtime, exchange) =>
    server.setRequestHandler("prompts/get", ({ params: { name, arguments: args = {} } }, context) =>
      runtime.call(exchange(context), (ctx) => runtime.items.getPrompt(name, args, ctx)),
    ),
};

/** Answers from the runtime's catalog instead of registering each item with the SDK. */
class DefinitionServer extends McpServer {
  readonly #runtime: Runtime;

  constructor(runtime: Runtime) {
    super(serverInfo(runtime.definition), { instructions: runtime.definition.instructions });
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
  const mcp = new DefinitionServer(runtime);
  const { server } = mcp;
  const exchange = ({ mcpReq }: ServerContext): Exchange => ({ server, request: mcpReq, info });
  for (const [name, install] of Object.entries(METHODS)) {
    if (method === undefined || method === name) install(server, runtime, exchange);
  }
  return mcp;
}

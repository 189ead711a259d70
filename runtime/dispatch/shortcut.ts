import {
  type CallToolResult,
  type ProtocolError,
  ProtocolErrorCode,
  SERVER_INFO_META_KEY,
  Server,
} from "@modelcontextprotocol/server";
import { isObject, type JsonObject } from "../definition/json";
import type { Tool } from "../definition/types";
import { clientOf } from "../server/context";
import type { Runtime } from "../server/runtime";
import { HANDLER_METHODS, type Projection } from "./methods";
import type { OpenPost } from "./open-post";
import type { OpenRequest } from "./open-request";
import { metaOf, type RpcRequest } from "./rpc";

/** Revision 2026-07-28 takes any value as structured content, and wants it as text as well. */
function withText(result: CallToolResult): CallToolResult {
  const { content, structuredContent: value } = result;
  if (value === undefined || isObject(value) || content.some(({ type }) => type === "text")) return result;
  return { ...result, content: [...content, { type: "text", text: JSON.stringify(value) }] };
}

/** In revision 2026-07-28, a resource that was read always says how it may be cached. */
const cacheFields = ({ ttlMs, cacheScope }: JsonObject): JsonObject => ({
  ttlMs: Number.isSafeInteger(ttlMs) && (ttlMs as number) >= 0 ? ttlMs : 0,
  cacheScope: cacheScope === "public" ? "public" : "private",
});

/**
 * Runs an ordinary call without the server that the SDK builds for each request, which is most of what a call costs.
 * A property test holds its answers to the SDK's.
 */
export class Shortcut {
  readonly #runtime: Runtime;
  readonly #copiesToHeaders = new Map<Tool, boolean>();
  /** A server that has seen no handshake projects results as the 2025 revisions have them. */
  #legacy: Server | undefined;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** The shortcut is off for a tool that copies an argument into a header, because only the SDK checks that. */
  takes({ method, params }: RpcRequest): boolean {
    const tool = method === "tools/call" && this.#runtime.items.catalog.tools.get(params.name as string);
    if (!tool) return true;
    if (!this.#copiesToHeaders.has(tool))
      this.#copiesToHeaders.set(tool, JSON.stringify(tool.inputSchema ?? {}).includes('"x-mcp-header"'));
    return !this.#copiesToHeaders.get(tool);
  }

  async serve(open: OpenPost): Promise<void> {
    const [request] = open.requests as [OpenRequest];
    const [{ id, method, params }, { info }] = [request.rpc, open.post];
    const modern = !info.session;
    const exchange = { ...open.connect(0), client: clientOf(metaOf(request.rpc), info), info, modern, mayAsk: true };
    const project = modern ? withText : this.#projectLegacy;
    let [status, reply]: [number, object] = [200, {}];
    try {
      const result = (await HANDLER_METHODS[method]?.(this.#runtime, exchange, params as never, project)) as JsonObject;
      reply = { result: modern ? this.#stamped(method, result) : result, jsonrpc: "2.0", id };
    } catch (error) {
      const { code = ProtocolErrorCode.InternalError, message, data } = error as ProtocolError;
      if (code === ProtocolErrorCode.MissingRequiredClientCapability) status = 400;
      reply = { jsonrpc: "2.0", id, error: { code, message, data } };
    }
    // A cancelled call gets no reply. In the 2025 revisions, every answer but a tool's is an event stream.
    const json = request.cancelled ? "" : JSON.stringify(reply);
    open.end({ status, json, asEvents: !modern && method !== "tools/call" });
  }

  #stamped(method: string, result: JsonObject): JsonObject {
    const _meta = { [SERVER_INFO_META_KEY]: this.#runtime.listings.serverInfo, ...(result._meta as object) };
    const stamped = { resultType: "complete", ...result, _meta };
    return method === "resources/read" && stamped.resultType === "complete"
      ? { ...stamped, ...cacheFields(result) }
      : stamped;
  }

  readonly #projectLegacy: Projection = (result, schema) => {
    this.#legacy ??= new Server(this.#runtime.listings.serverInfo);
    return this.#legacy.projectCallToolResult(result, schema);
  };
}

import { isJsonContentType, SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/server";
import { isObject, type JsonObject } from "../definition/json";
import { ENVELOPE_KEYS, isSimpleEnvelope, MODERN_REVISION, sdkAcceptsEnvelope } from "./envelope";
import { DESCRIBING_METHODS } from "./methods";
import type { McpPost } from "./sink";

const isId = (value: unknown): boolean => typeof value === "string" || Number.isSafeInteger(value);
const hasOnly = (object: JsonObject, keys: string[]): boolean => Object.keys(object).every((key) => keys.includes(key));

function hasOrdinaryParams(method: unknown, params: JsonObject): boolean {
  const { name, uri, arguments: args = {} } = params;
  if (method === "resources/read") return typeof uri === "string" && hasOnly(params, ["uri", "_meta"]);
  if (method !== "tools/call" && method !== "prompts/get")
    return DESCRIBING_METHODS.includes(method as string) && hasOnly(params, ["_meta"]);
  if (typeof name !== "string" || !isObject(args) || Object.hasOwn(args, "__proto__")) return false;
  if (method === "prompts/get" && Object.values(args).some((value) => typeof value !== "string")) return false;
  return hasOnly(params, ["name", "arguments", "_meta"]);
}

/**
 * Tells whether this is a call or a list as clients ordinarily send it, which the SDK would certainly accept. Anything
 * else, and so every refusal, is left to the SDK.
 */
export function isOrdinary({ headers, body, info: { session } }: McpPost): boolean {
  if (!isObject(body) || body.jsonrpc !== "2.0" || !isId(body.id)) return false;
  const { method, params = {} } = body;
  if (!isObject(params) || !hasOnly(body, ["jsonrpc", "id", "method", "params"])) return false;
  const { _meta: meta = {} } = params;
  if (!hasOrdinaryParams(method, params) || !isObject(meta)) return false;
  if ("progressToken" in meta && !isId(meta.progressToken)) return false;
  const reserved = Object.keys(meta).filter((key) => key.startsWith("io.modelcontextprotocol/"));
  const { accept = "", "content-type": type = null, "mcp-protocol-version": version } = headers;
  if (!isJsonContentType(type) || !accept.includes("application/json") || !accept.includes("text/event-stream"))
    return false;
  if (session) return reserved.length === 0 && (version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(version));
  const subject = (params.name ?? params.uri) as string | undefined;
  return (
    version === MODERN_REVISION &&
    headers["mcp-method"] === method &&
    headers["mcp-name"] === subject &&
    // A header that begins with these characters is in base64, which only the SDK reads.
    !subject?.startsWith("=?") &&
    reserved.every((key) => ENVELOPE_KEYS.includes(key)) &&
    (isSimpleEnvelope(meta) || sdkAcceptsEnvelope(meta))
  );
}

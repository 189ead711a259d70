import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  classifyInboundRequest,
  isJsonContentType,
  LOG_LEVEL_META_KEY,
  PROTOCOL_VERSION_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import { isObject, type JsonObject } from "../definition/json";
import { DESCRIBING_METHODS } from "./methods";
import type { McpPost } from "./sink";

export const MODERN_REVISION = "2026-07-28";

const ENVELOPE: string[] = [
  PROTOCOL_VERSION_META_KEY,
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  LOG_LEVEL_META_KEY,
];
const [MOST_VERDICTS, LONGEST_ENVELOPE] = [500, 4_000];

/** A client sends the same envelope with every call, so the SDK judges each only once. */
const verdicts = new Map<string, boolean>();

const isId = (value: unknown): boolean => typeof value === "string" || Number.isSafeInteger(value);
const hasOnly = (object: JsonObject, keys: string[]): boolean => Object.keys(object).every((key) => keys.includes(key));

function isSoundEnvelope(meta: JsonObject): boolean {
  const _meta: JsonObject = {};
  for (const name of ENVELOPE) if (name in meta) _meta[name] = meta[name];
  const key = JSON.stringify(_meta);
  let verdict = verdicts.get(key);
  if (verdict === undefined) {
    const body = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { _meta } };
    verdict =
      classifyInboundRequest({ httpMethod: "POST", protocolVersionHeader: MODERN_REVISION, body }).kind === "modern";
    if (verdicts.size >= MOST_VERDICTS) verdicts.clear();
    if (key.length <= LONGEST_ENVELOPE) verdicts.set(key, verdict);
  }
  return verdict;
}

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
    reserved.every((key) => ENVELOPE.includes(key)) &&
    isSoundEnvelope(meta)
  );
}

import type { IncomingHttpHeaders } from "node:http";
import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  classifyInboundRequest,
  isJsonContentType,
  LOG_LEVEL_META_KEY,
  PROTOCOL_VERSION_META_KEY,
  SUPPORTED_PROTOCOL_VERSIONS,
} from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import { isObject, type JsonObject } from "@/runtime/definition/json";
import type { Session } from "@/runtime/server/call";

const MODERN = "2026-07-28";
const ENVELOPE: string[] = [
  PROTOCOL_VERSION_META_KEY,
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  LOG_LEVEL_META_KEY,
];

/** A client sends the same envelope with every call, so the SDK judges each only once. */
const verdicts = new LRUCache<string, boolean>({
  max: 1_000,
  maxSize: 1_000_000,
  sizeCalculation: (_, key) => key.length,
});

const isId = (value: unknown): boolean => typeof value === "string" || Number.isSafeInteger(value);
const hasOnly = (object: JsonObject, keys: string[]): boolean => Object.keys(object).every((key) => keys.includes(key));

function isSoundEnvelope(meta: JsonObject): boolean {
  const _meta: JsonObject = {};
  for (const name of ENVELOPE) if (name in meta) _meta[name] = meta[name];
  const key = JSON.stringify(_meta);
  let verdict = verdicts.get(key);
  if (verdict === undefined) {
    const body = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { _meta } };
    verdict = classifyInboundRequest({ httpMethod: "POST", protocolVersionHeader: MODERN, body }).kind === "modern";
    verdicts.set(key, verdict);
  }
  return verdict;
}

/**
 * Whether this is a `tools/call` as clients ordinarily send it, which the SDK would certainly accept. Anything else, and
 * so every refusal, is left to the SDK.
 */
export function isPlainCall(headers: IncomingHttpHeaders, body: unknown, session: Session | undefined): boolean {
  if (!isObject(body) || body.method !== "tools/call" || body.jsonrpc !== "2.0" || !isId(body.id)) return false;
  const { params } = body;
  if (!isObject(params) || !hasOnly(body, ["jsonrpc", "id", "method", "params"])) return false;
  const { name, arguments: args = {}, _meta: meta = {} } = params;
  if (typeof name !== "string" || !isObject(args) || !isObject(meta) || Object.hasOwn(args, "__proto__")) return false;
  if (!hasOnly(params, ["name", "arguments", "_meta"]) || ("progressToken" in meta && !isId(meta.progressToken)))
    return false;
  const reserved = Object.keys(meta).filter((key) => key.startsWith("io.modelcontextprotocol/"));
  const { accept = "", "content-type": type = null, "mcp-protocol-version": version } = headers;
  if (!isJsonContentType(type) || !accept.includes("application/json") || !accept.includes("text/event-stream"))
    return false;
  if (session)
    return reserved.length === 0 && (version === undefined || SUPPORTED_PROTOCOL_VERSIONS.includes(String(version)));
  return (
    version === MODERN &&
    headers["mcp-method"] === "tools/call" &&
    // A name that begins so is in base64.
    headers["mcp-name"] === name &&
    !name.startsWith("=?") &&
    reserved.every((key) => ENVELOPE.includes(key)) &&
    isSoundEnvelope(meta)
  );
}

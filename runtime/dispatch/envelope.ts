// In revision 2026-07-28, each request says in its `_meta` who the client is and what it can do. That is its envelope.

import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  classifyInboundRequest,
  LOG_LEVEL_META_KEY,
  PROTOCOL_VERSION_META_KEY,
} from "@modelcontextprotocol/server";
import { isObject, type JsonObject } from "../definition/json";
import { LOGGING_LEVELS } from "../server/context";

export const MODERN_REVISION = "2026-07-28";

export const ENVELOPE_KEYS: string[] = [
  PROTOCOL_VERSION_META_KEY,
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  LOG_LEVEL_META_KEY,
];
const [MOST_VERDICTS, LONGEST_ENVELOPE] = [500, 4_000];

/** A client sends the same envelope with every call, so the SDK judges each only once. */
const verdicts = new Map<string, boolean>();

function isSimpleCapability([name, capability]: [string, unknown]): boolean {
  const isSimple = ([key, value]: [string, unknown]): boolean =>
    key === "listChanged"
      ? name === "roots" && typeof value === "boolean"
      : isObject(value) && (name === "extensions" || Object.keys(value).length === 0);
  return isObject(capability) && Object.entries(capability).every(isSimple);
}

const isSimpleClient = (client: unknown): boolean =>
  isObject(client) &&
  "name" in client &&
  "version" in client &&
  !("icons" in client) &&
  Object.values(client).every((value) => typeof value === "string");

/** Recognises the usual envelopes. The SDK's first verdict takes about 30 ms, which every cold start would have to wait. */
export function isSimpleEnvelope(meta: JsonObject): boolean {
  const [capabilities, client] = [meta[CLIENT_CAPABILITIES_META_KEY], meta[CLIENT_INFO_META_KEY]];
  return (
    meta[PROTOCOL_VERSION_META_KEY] === MODERN_REVISION &&
    isObject(capabilities) &&
    Object.entries(capabilities).every(isSimpleCapability) &&
    (client === undefined || isSimpleClient(client)) &&
    (!(LOG_LEVEL_META_KEY in meta) || LOGGING_LEVELS.some((level) => level === meta[LOG_LEVEL_META_KEY]))
  );
}

export function sdkAcceptsEnvelope(meta: JsonObject): boolean {
  const _meta: JsonObject = {};
  for (const name of ENVELOPE_KEYS) if (name in meta) _meta[name] = meta[name];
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

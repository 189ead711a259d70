import { Buffer } from "node:buffer";
import { CLIENT_CAPABILITIES_META_KEY, PROTOCOL_VERSION_META_KEY } from "@modelcontextprotocol/server";
import { propertiesOf } from "../definition/arguments";
import { isObject, type JsonObject, own } from "../definition/json";
import { MODERN_REVISION } from "../dispatch/envelope";
import type { CallMethod } from "../server/call";

const CAPABILITIES = { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} };

export interface Reply {
  result?: JsonObject;
  error?: { message: string };
}

/** A value goes as it is if a header can hold it so, as a client would send it. */
const headerValue = (value: unknown): string =>
  /^\w[!-~]*$/.test(String(value)) ? String(value) : `=?base64?${Buffer.from(String(value)).toString("base64")}?=`;

/** The arguments that a tool's schema also wants in headers. */
function parameterHeaders(schema: unknown, args: unknown): [string, string][] {
  return Object.entries(propertiesOf(schema)).flatMap(([name, property]): [string, string][] => {
    const [value, header] = [
      isObject(args) ? own(args, name) : undefined,
      isObject(property) && property["x-mcp-header"],
    ];
    return header && value !== undefined && value !== null
      ? [[`mcp-param-${header}`, headerValue(value)]]
      : parameterHeaders(property, value);
  });
}

/** One request as a 2026-07-28 client sends it, for callers that reach a runtime with no endpoint in between. */
export function localRequest(
  method: CallMethod | "server/discover",
  params: JsonObject,
  inputSchema?: unknown,
): { headers: Record<string, string>; body: JsonObject } {
  const _meta = {
    [PROTOCOL_VERSION_META_KEY]: MODERN_REVISION,
    [CLIENT_CAPABILITIES_META_KEY]: CAPABILITIES,
    ...(params._meta as object),
  };
  const headers = {
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-protocol-version": MODERN_REVISION,
    "mcp-method": method,
    ...(method !== "server/discover" && { "mcp-name": headerValue(params.name ?? params.uri) }),
    ...Object.fromEntries(parameterHeaders(inputSchema, params.arguments)),
  };
  return { headers, body: { jsonrpc: "2.0", id: 1, method, params: { ...params, _meta } } };
}

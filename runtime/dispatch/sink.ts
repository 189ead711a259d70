import type { CallInfo, ConsoleLine, Trace } from "../server/call";

/** One POST of an MCP client, from a caller who has been admitted. */
export interface McpPost {
  /** These are MCP's own headers, in lower case, and never a cookie or a token. */
  headers: Record<string, string>;
  body: unknown;
  info: CallInfo;
}

export interface Answer<Json = string> {
  /** The HTTP status, which is part of the protocol. */
  status: number;
  /** This is one JSON-RPC message, or empty if there is no reply, as for a cancelled call. */
  json: Json;
  /** The answer goes out as an event stream, even if nothing came before it. */
  asEvents?: boolean;
}

/** Hears all that one POST gives rise to. `index` is a request's place among those of the POST. */
export interface Sink {
  /** Takes a JSON-RPC message that comes before the answer: a notification, a question, or a reply within a batch. */
  send(json: string): void;
  /** It is called exactly once, and last. If it returns a promise, the call keeps its turn until that resolves. */
  end(answer: Answer): unknown;
  /** A request's trace always comes before its reply. One that reached no handler has none. */
  trace(index: number, trace: Trace): void;
  print?(index: number, line: ConsoleLine): void;
}

const isMcpHeader = (name: string): boolean =>
  name === "accept" || name === "content-type" || (name.startsWith("mcp-") && name !== "mcp-session-id");

/** Picks the headers that the runtime may see. */
export function mcpHeaders(headers: Readonly<Record<string, unknown>>): McpPost["headers"] {
  const picked: McpPost["headers"] = {};
  for (const name in headers) if (isMcpHeader(name)) picked[name] = String(headers[name]);
  return picked;
}

// What the runtime needs of the official client. It is bundled apart, so that only a server with an `mcp` handler carries it.

import type { ClientCapabilities, LoggingLevel } from "../../definition/authoring";
import type { JsonObject } from "../../definition/json";
import type { JsonSchema } from "../../definition/types";
import type { Question } from "../../server/questions/question";

/** One round of a call. "list" stands for all the requests that list a server's items. */
export interface McpRequest {
  method: "tools/call" | "resources/read" | "prompts/get" | "list";
  params: JsonObject;
  /** The answers to the questions of the round before, and what came with those. */
  inputResponses?: JsonObject;
  requestState?: string;
  ticket?: string;
}

export interface Asked {
  inputRequests: Record<string, Question>;
  requestState?: string;
  /** A 2025-era server asks while its call stays open, and this names that call. */
  ticket?: string;
}

/** An error has the `code` of a JSON-RPC error, or the `status` of an HTTP one. */
export type McpReply =
  { result: JsonObject } | Asked | { error: { message: string; code?: number; status?: number; data?: unknown } };

export interface McpCall {
  request: McpRequest;
  url: URL;
  /** Calls share a connection only if this is the same. */
  caller: string;
  capabilities: ClientCapabilities;
  /** It says which arguments also go in headers. */
  inputSchema?: JsonSchema;
  meta: JsonObject;
  signal: AbortSignal;
  /** A 2025-era client can also cancel while it is being asked, when `signal` no longer counts. */
  cancelled?: AbortSignal;
  /** Signs a request in as this call's caller, and sends it. */
  send(url: URL, init: RequestInit): Promise<Response>;
  onProgress(progress: number, total?: number, message?: string): void;
  onLog(level: LoggingLevel, data: unknown): void;
}

/** The connections to one server. */
export interface McpPool {
  /** It rejects if no answer came, in which case the request may have run. */
  call(call: McpCall): Promise<McpReply>;
  close(): Promise<void>;
}

export interface McpDriver {
  openPool(mostConnections: number): McpPool;
}

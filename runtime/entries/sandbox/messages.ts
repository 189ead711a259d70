import type { ServerEvent } from "@modelcontextprotocol/server";
import type { Dialect } from "../../definition/database-url";
import type { JsonObject } from "../../definition/json";
import type { SavedTest, TestResult } from "../../definition/saved-test";
import type { CallInfo, Trace } from "../../server/call";
import type { RuntimeOptions } from "../../server/runtime";
import type { StoreWrite } from "../../server/store";

// The control connection between the gateway and a sandbox carries one of these, as JSON, on each line. After "say" and
// "answer" come a tab and the JSON-RPC message for the client, which the gateway passes on unparsed.

/** The header in which the gateway sends a request's CallInfo, as URI-encoded JSON. */
export const CALL_HEADER = "x-mortise-call";

export interface Load extends Omit<RuntimeOptions, "bundle" | "drivers" | "host"> {
  /** The code of the SQL drivers that its connections need. */
  drivers: Partial<Record<Dialect, string>>;
  /** The author's bundle. */
  code: string;
  /** Run every handler's file now, to learn whether the server can start. */
  eager?: boolean;
}

export type StoreRequest =
  | { op: "read" | "remove"; key: string }
  | { op: "write"; entry: StoreWrite }
  | { op: "page"; prefix: string; after: string | null }
  | { op: "claim"; id: string; forMs: number };

export interface StoreReply {
  value?: unknown;
  error?: string;
}

/** A `tools/call` that the gateway has found to be sound. Without a session it is a modern one. */
export interface PlainCall {
  info: CallInfo;
  body: { id: string | number; params: { name: string; arguments?: JsonObject; _meta?: JsonObject } };
}

export type Inbound =
  | ({ type: "call" } & PlainCall)
  | { type: "cancel"; call: string }
  | ({ type: "load" } & Load)
  | { type: "ping" }
  | { type: "warm" }
  | { type: "test"; test: SavedTest; timeoutMs: number }
  | ({ type: "stored" } & StoreReply);

export const CONSOLE_LEVELS = ["debug", "log", "info", "warn", "error"] as const;

export interface ConsoleLine {
  level: (typeof CONSOLE_LEVELS)[number];
  text: string;
}

export type Outbound =
  | { type: "ready" }
  | { type: "failed"; trace: Trace; file?: string }
  | { type: "pong" }
  | { type: "tested"; result: TestResult }
  /** Without `call`, the line was printed outside any call. */
  | ({ type: "console"; call?: string } & ConsoleLine)
  | { type: "say"; call: string }
  | { type: "answer"; call: string; status: 200 | 400 }
  | { type: "trace"; call: string; trace: Trace }
  | { type: "store"; request: StoreRequest }
  | { type: "event"; event: ServerEvent };

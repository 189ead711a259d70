import type { ServerEvent } from "@modelcontextprotocol/server";
import type { Dialect } from "../../definition/database-url";
import type { SavedTest, TestResult } from "../../definition/saved-test";
import type { Trace } from "../../server/call";
import type { RuntimeOptions } from "../../server/runtime";
import type { StoreWrite } from "../../server/store";

// The control connection between the gateway and a sandbox carries one of these, as JSON, on each line.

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

export type Inbound =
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
  | { type: "trace"; call: string; trace: Trace }
  | { type: "store"; request: StoreRequest }
  | { type: "event"; event: ServerEvent };

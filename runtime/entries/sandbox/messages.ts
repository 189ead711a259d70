import type { ServerEvent } from "@modelcontextprotocol/server";
import type { SavedTest, TestResult } from "../../definition/saved-test";
import type { Answer, McpPost } from "../../dispatch/sink";
import type { DriverName } from "../../handlers/drivers";
import type { ConsoleLine, PersonalInfo, Session, Trace } from "../../server/call";
import type { RuntimeOptions } from "../../server/runtime";
import type { StoreWrite } from "../../server/store";
import type { TaskReply, TaskRequest } from "../../tasks/task";

// The channel between the studio and a sandbox carries one of these messages, as JSON, on each line. After "send" and
// "end" come a tab and the JSON-RPC message for the client, which the studio passes on without parsing it.

export interface Load extends Omit<RuntimeOptions, "bundle" | "drivers" | "platform"> {
  /** The code of the drivers that it needs. */
  drivers: Partial<Record<DriverName, string>>;
  /** The author's bundle. */
  code: string;
  /** Run every handler's file now, to learn whether the server can start. */
  eager?: boolean;
  /** It has stand-ins for locked values, so the studio sends some of its requests. */
  hasLocks?: boolean;
  /** The studio's own origins, if it has an `mcp` handler. The studio itself serves its requests to a live endpoint there. */
  ownOrigins?: string[];
}

/** `id` numbers what the sandbox has asked. `call` is the call whose code asks, if that has personal variables. */
export type RelayRequest =
  /** The body follows the tab, in base64. */
  | { type: "fetch"; id: number; call?: number; method: string; url: string; headers: [string, string][] }
  | { type: "recheck"; id: number; call: number }
  | { type: "pull" | "abort"; id: number };

/** An answer comes in several of these. The last has `done`, after which its id is free, even if it was aborted. */
export interface RelayReply {
  type: "relayed";
  id: number;
  head?: { status: number; statusText: string; headers: [string, string][] };
  /** In base64. */
  chunk?: string;
  /** Nothing more comes until a "pull". */
  paused?: boolean;
  done?: boolean;
  error?: { message: string; code?: string };
  values?: PersonalInfo["values"];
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

/** `call` numbers the POSTs that the studio has sent over this channel. */
export type Inbound =
  | ({ type: "call"; call: number } & McpPost)
  | { type: "cancel"; call: number }
  | { type: "relay"; session: Session; body: unknown }
  | ({ type: "load" } & Load)
  | { type: "ping" }
  | { type: "warm"; withSdk: boolean }
  | RelayReply
  | { type: "test"; test: SavedTest; timeoutMs: number }
  | ({ type: "stored" } & StoreReply)
  | { type: "task-reply"; call: number; reply?: TaskReply; error?: string };

export type Outbound =
  | { type: "ready" }
  | { type: "failed"; trace: Trace; file?: string }
  | { type: "pong" }
  | RelayRequest
  | { type: "tested"; result: TestResult }
  /** Without `call`, the line was printed outside any call. `index` is a request's place in its POST. */
  | ({ type: "console"; call?: number; index?: number } & ConsoleLine)
  | { type: "send"; call: number }
  | { type: "trace"; call: number; index: number; trace: Trace }
  | ({ type: "end"; call: number } & Omit<Answer, "json">)
  | { type: "store"; request: StoreRequest }
  /** A call has one of these open at a time. */
  | { type: "task"; call: number; request: TaskRequest }
  | { type: "event"; event: ServerEvent };

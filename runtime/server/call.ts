import type { ServerEvent } from "@modelcontextprotocol/server";
import type { Caller, ClientCapabilities, LoggingLevel } from "../definition/authoring";
import type { OutboundStep } from "../outbound/outbound";
import type { TraceContext } from "../outbound/trace-context";
import type { SearchCalls } from "../search/search-calls";
import type { TaskRun } from "../tasks/task";
import type { TaskCalls } from "../tasks/task-calls";
import type { StepLog } from "./step-log";
import type { StoreBackend } from "./store";

/** What a 2025-era client said in its handshake. It comes with each request, so any process can serve the session. */
export interface Session {
  id: string;
  protocolVersion: string;
  capabilities: ClientCapabilities;
  clientName?: string;
  logLevel?: LoggingLevel;
}

/** One caller's personal variables, by name, for one call. */
export interface PersonalInfo {
  /** The number by which the studio knows the call. It refuses these stand-ins under any other. */
  call: number;
  /** The page where this person connects. */
  link: string;
  /** `connection` is absent if they have no value, and changes each time that they give one. */
  values: Record<string, { standIn: string; connection?: string }>;
}

/** What the runtime is told about a request by whoever admitted it. */
export interface CallInfo {
  caller: Caller;
  timeoutMs: number;
  session?: Session;
  /** The published version that serves it, when hosted. */
  version?: number;
  /** The only tools that this caller may list and call, by their names or aliases. */
  tools?: string[];
  /** Keep its `fetch` exchanges whole, for a test. */
  record?: boolean;
  /** It comes from the playground or a saved test, which may use hidden items. */
  byAuthor?: boolean;
  /** An editor tries it under another email and groups, so the groups count. */
  runsAs?: boolean;
  /** It is set if a person calls a hosted server that has personal variables. */
  personal?: PersonalInfo;
  /** It is set for a run of a task, whose `timeoutMs` is what the task has left. */
  task?: TaskRun;
  /** It comes from the HTTP headers. One in the request's `_meta` wins. */
  traceContext?: TraceContext;
}

/** The methods that run a handler, and that the call log records. */
export const CALL_METHODS = ["tools/call", "resources/read", "prompts/get"] as const;
export type CallMethod = (typeof CALL_METHODS)[number];

export const OUTCOMES = [
  "ok",
  /** The handler threw, or returned a result marked `isError`. */
  "error",
  "not_found",
  "invalid_arguments",
  "invalid_result",
  "build_error",
  "blocked_host",
  "timeout",
  "cancelled",
  /** The round ended in questions, and the client calls again with the answers. */
  "asked",
  /** The call became a task. Each run of that has an entry of its own. */
  "started",
  /** A confirmation was refused, or could not be asked for. */
  "declined",
  /** The caller has no value for a personal variable, or the API refused theirs. */
  "not_connected",
  /** The handler needs the caller's email or groups, and this caller has none. */
  "unknown_caller",
  /** The request never reached a handler. */
  "refused",
  "out_of_memory",
  "crashed",
] as const;
export type Outcome = (typeof OUTCOMES)[number];

export const CONSOLE_LEVELS = ["debug", "log", "info", "warn", "error"] as const;

export interface ConsoleLine {
  level: (typeof CONSOLE_LEVELS)[number];
  text: string;
}

/** Where a request or a step stands in its call. An entry that an older release logged has neither. */
export interface Placed {
  /** Requests and steps are counted together. */
  order?: number;
  /** The index of the step that is the `ctx.call` which made it. */
  within?: number;
}

/** A call of another tool, or an SQL statement. Its texts are masked and shortened. */
export interface Step extends Placed {
  type: "call" | "sql";
  /** The tool's name, or the statement. */
  name: string;
  /** As JSON. */
  arguments?: string;
  result?: string;
  error?: string;
  /** It is absent if the step had not ended when the call did. */
  durationMs?: number;
  /** A statement's time: for a free connection, for opening one, and in the database. */
  waitMs?: number;
  connectMs?: number;
  queryMs?: number;
}

/** One request that a call made, masked and shortened. Headers are one on each line. */
export interface UpstreamExchange extends Placed {
  method: string;
  url: string;
  headers: string;
  body?: string;
  durationMs: number;
  /** Absent if none came. `larger` means that counting stopped at `bytes`. */
  response?: { status: number; headers: string; body?: string; bytes?: number; larger?: boolean };
}

/** How a call ended, for the call log. It never travels in an MCP result. Secrets in it are masked. */
export interface Trace {
  outcome: Outcome;
  /** The result as JSON, shortened. */
  result?: string;
  message?: string;
  /** As the engine wrote it: positions in the bundle. */
  stack?: string;
  /** For `build_error`. */
  location?: { file: string; line: number; column: number };
  /** For `blocked_host`, as host:port. */
  host?: string;
  requests?: UpstreamExchange[];
  steps?: Step[];
  /** How many requests and steps are missing from those lists. */
  leftOut?: number;
  /** If one was asked for and could be made: a list of RecordedFetch, as JSON. */
  recording?: string;
  /** It used the caller or a personal value, so what it was sent and what it gave are that person's. */
  personal?: boolean;
  /** From the handler's start to its end. */
  handlerMs?: number;
  /** The id of the task that it started or asked about. */
  task?: string;
}

/** Who a session or a question belongs to. An anonymous caller's id is an address, and a cloud host calls from many. */
export function callerSubject({ type, id }: Caller): string {
  return type === "anonymous" ? type : `${type}:${id}`;
}

/** Watches the requests of one call, and adds them to its trace. */
export interface RequestWatch {
  steps: OutboundStep[];
  log: StepLog;
  /** It returns nothing if the call has nothing to show and is not recorded. */
  finish(): Promise<Pick<Trace, "requests" | "steps" | "leftOut" | "recording">> | undefined;
}

/** What the runtime needs from the place where it runs: a sandbox, an exported package or a test. */
export interface Platform {
  /** Asks the studio for the caller's personal variables again, and updates `personal`. */
  recheck?(personal: PersonalInfo): Promise<void>;
  watchRequests?(info: CallInfo): RequestWatch;
  /** Without it, as in a saved test, a task's tool runs as any other does. */
  tasks?: TaskCalls;
  /** Only a server with `toolSearch` has it. */
  search?: SearchCalls;
  publish(event: ServerEvent): void;
  store: StoreBackend;
  /** True for the first claim of an id, and false for any other in the next `forMs`. */
  claim(id: string, forMs: number): Promise<boolean>;
}

import { type NewCall, SOUND_OUTCOMES, type StoredCall } from "@/lib/db/calls";
import type { Frame } from "@/runtime/bundle/interface";
import type { Caller } from "@/runtime/definition/authoring";
import type { CallMethod, ConsoleLine, Outcome, Step, UpstreamExchange } from "@/runtime/server/call";

/** One call, as the API gives it. Secrets in it are masked. */
export interface CallEntry {
  id: string;
  at: string;
  /** "live", "draft", or "v3" for a fixed version. */
  endpoint: string;
  version: number | null;
  /** "request" is one that was refused before it was read. */
  method: CallMethod | "request";
  /** The tool's or the prompt's name, or the resource's URI. */
  name: string;
  caller: Caller;
  /** The email and groups that the caller, an editor, tried it with. */
  ranAs?: Pick<Caller, "email" | "groups">;
  /** It used the caller or a personal value. */
  personal?: true;
  /** The id of the task that it started, ran or asked about. */
  task?: string;
  client: string | null;
  outcome: Outcome;
  durationMs: number;
  /** Where that time went. The requests and the statements are part of the handler's, and may overlap. */
  timing?: { startMs?: number; queueMs: number; handlerMs: number; requestsMs?: number; sqlMs?: number };
  /** It stands for this many refusals of one kind, which came within a few seconds. */
  count?: number;
  /** What its last request was answered with, if the call failed. */
  upstreamStatus?: number;
  /** The start of what a failure said. */
  summary?: string;
  /** The id of the draft's row that had this name before a rename. Only a call that is read by its id has it. */
  renamedRow?: string;
  /** JSON text, which is cut short when it is long. So is `result`. */
  arguments?: string;
  result?: string;
  /** Arguments, results and requests were left out, by the server's setting or because the call was personal. */
  withoutPayloads?: true;
  console: ConsoleLine[];
  requests?: UpstreamExchange[];
  /** Its statements and its calls of other tools. */
  steps?: Step[];
  /** How many requests and steps came after the log of this call was full. */
  leftOut?: number;
  /** Only for a call that asked for one. See Trace. */
  recording?: string;
  error?: {
    message: string;
    /** The author's own files and lines, innermost first. */
    stack: Frame[];
    /** The host:port that was blocked. */
    host?: string;
  };
}

/** The members of an entry that have no column of their own. */
type Detail = Exclude<keyof CallEntry, keyof NewCall | "caller" | "upstreamStatus" | "summary" | "renamedRow">;

/** SQLite would cut a string at NUL, PostgreSQL would refuse it, and a caller chooses some of these. */
const storable = (text: string): string => text.replace(/[\0\p{Cs}]/gu, "\uFFFD");

/** A result that a handler marked as an error has no message but its own text, which may have been cut short. */
function causeOf({ error, result = "", upstreamStatus }: CallEntry): string {
  const message =
    error?.message ??
    /"text":"((?:[^"\\]|\\.){0,200})/
      .exec(result)?.[1]
      ?.replace(/\\n/g, " ")
      .replace(/\\(["\\])/g, "$1") ??
    "";
  return storable(`${upstreamStatus ?? ""} ${message.slice(0, 200).replace(/\s+/g, " ")}`);
}

export function readCause(cause: string | null): Pick<CallEntry, "upstreamStatus" | "summary"> {
  const [, status, summary] = /^(\d*) (.*)$/s.exec(cause ?? "") ?? [];
  return { upstreamStatus: status ? Number(status) : undefined, summary: summary || undefined };
}

export function toStored(serverId: string, entry: CallEntry): NewCall {
  const { id, at, endpoint, version, method, name, caller, client, outcome, durationMs } = entry;
  const { arguments: args, result, withoutPayloads, console, requests, steps, leftOut, recording, error } = entry;
  const detail: Record<Detail, unknown> = {
    arguments: args,
    result,
    console,
    requests,
    steps,
    leftOut,
    recording,
    error,
    withoutPayloads,
    ranAs: entry.ranAs,
    personal: entry.personal,
    task: entry.task,
    timing: entry.timing,
  };
  return {
    id,
    serverId,
    at,
    endpoint,
    version,
    method,
    outcome,
    durationMs,
    name: storable(name),
    callerType: caller.type,
    callerId: caller.id,
    callerName: caller.name ?? null,
    client: client && storable(client),
    detail: JSON.stringify(detail),
    count: entry.count ?? 1,
    cause: SOUND_OUTCOMES.includes(outcome) ? null : causeOf(entry),
  };
}

export function fromStored({
  serverId: _,
  at,
  callerType,
  callerId,
  callerName,
  detail,
  count,
  cause,
  ...rest
}: StoredCall): CallEntry {
  const caller = { type: callerType, id: callerId, name: callerName ?? undefined };
  return {
    ...rest,
    at: at.toISOString(),
    caller,
    ...(count > 1 && { count }),
    ...readCause(cause),
    ...JSON.parse(detail),
  };
}

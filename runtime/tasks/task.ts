// A task is a tool call that outlives its request. Each time that its handler is started is a run.

import type { CallToolResult } from "@modelcontextprotocol/server";
import type { Caller, ClientCapabilities } from "../definition/authoring";
import type { JsonObject } from "../definition/json";
import type { CallInfo } from "../server/call";
import type { Question } from "../server/questions/question";
import type { Memory, StepOutcome } from "../server/questions/round";

export const TASKS_EXTENSION = "io.modelcontextprotocol/tasks";
export { CHECK_TOOL } from "../definition/names";

export const isTaskId = (id: string): boolean => /^[\da-f-]{36}$/.test(id);

export const UNFINISHED = ["working", "input_required"] as const;
export type TaskStatus = (typeof UNFINISHED)[number] | "completed" | "failed" | "cancelled";

export const isFinished = ({ status }: { status: TaskStatus }): boolean =>
  status !== "working" && status !== "input_required";

/** docs/limits.md lists them for users. */
export const taskLimits = {
  unfinished: 200,
  unfinishedOfCaller: 50,
  /** Past either of these, a server's oldest finished tasks go early. */
  stored: 10_000,
  storedBytes: 256 * 1024 * 1024,
  keptMs: 24 * 3_600_000,
  answerMs: 24 * 3_600_000,
  /** A task that resumes fails once this many runs in a row were cut off with no step finished. */
  lostRuns: 5,
} as const;

/** The endpoint at which a task began. It can be asked about only there. */
export interface Place {
  serverId: string;
  endpoint: string;
  /** The draft has none. In an export, it stands for the package's build. */
  version: number | null;
}

export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

/** All of a task that is small. Times are in milliseconds since 1970. */
export interface Task extends Place {
  id: string;
  tool: string;
  caller: Caller;
  /** What else it was admitted with, and the groups that its tool is limited to. */
  admitted: Pick<CallInfo, "tools" | "byAuthor" | "runsAs" | "record" | "traceContext"> & { groups?: string[] };
  resume: boolean;
  timeoutMs: number;
  status: TaskStatus;
  /** Why it failed, was cancelled or has not started. It never holds words of a handler's. */
  reason: string | null;
  progress: Progress | null;
  /** It changes with the status and with each run. A write names the one that it has seen, so a stale one does nothing. */
  turn: string;
  /** The process that runs it now. */
  runner: string | null;
  lostRuns: number;
  /** The entries of its latest runs in the call log. */
  callIds: string[];
  createdAt: number;
  updatedAt: number;
  /** When its time is up. It moves on by the time that a question waited. */
  deadline: number;
  /** When it next needs a runner: to start it, to find its run lost, to give up on a question, or to remove it. */
  dueAt: number;
}

/** What the call asked for. It is dropped when the task ends. */
export interface TaskInput {
  name: string;
  arguments: JsonObject;
  capabilities: ClientCapabilities;
}

export interface TaskState {
  memory?: Memory;
  /** The questions that have no answer yet, by the handler's keys. */
  questions?: Record<string, Question>;
  /** The keys that the client has been given, which the protocol lets a task use only once. */
  usedKeys?: Record<string, string>;
  askedAt?: number;
  result?: CallToolResult;
  /** It acted as its caller. */
  personal?: boolean;
}

/** What a handler's process is told of the run that it serves. */
export interface TaskRun {
  id: string;
  turn: string;
  memory: Memory;
}

/** A task as the protocol words it. */
export interface TaskView {
  taskId: string;
  status: TaskStatus;
  statusMessage?: string;
  createdAt: string;
  lastUpdatedAt: string;
  ttlMs: number;
  pollIntervalMs: number;
  inputRequests?: Record<string, Question>;
  result?: CallToolResult;
  error?: { code: number; message: string };
}

/** What a call asks of the runner, in the name of its own caller. */
export type TaskRequest =
  | { op: "start"; input: TaskInput; memory: Memory }
  | { op: "step"; key: string; outcome: StepOutcome }
  /** With `collect`, a task that has ended is removed, since nobody was given its id. */
  | { op: "wait"; id: string; forMs: number; collect?: boolean }
  | { op: "answer"; id: string; answers: JsonObject }
  | { op: "cancel"; id: string };

/** It has no `task` if the caller has none of that id. */
export interface TaskReply {
  task?: TaskView;
  personal?: boolean;
  /** The run is no longer its task's, and must do nothing more. */
  over?: boolean;
}

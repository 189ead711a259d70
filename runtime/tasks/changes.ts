// Each way in which a task's status changes.

import { randomUUID } from "node:crypto";
import type { Question } from "../server/questions/question";
import type { Memory } from "../server/questions/round";
import { type Task, type TaskState, taskLimits } from "./task";
import type { TaskChange } from "./task-store";

const nextTurn = (): Pick<Task, "turn" | "runner" | "reason" | "updatedAt"> => ({
  turn: randomUUID(),
  runner: null,
  reason: null,
  updatedAt: Date.now(),
});

export const queued = (more?: TaskChange): TaskChange => ({
  ...nextTurn(),
  status: "working",
  dueAt: Date.now(),
  ...more,
});

export const claimed = (runner: string, dueAt: number): Partial<Task> => ({ ...nextTurn(), runner, dueAt });

function ended(status: Task["status"], reason: string | null, state: TaskState = {}): TaskChange {
  return { ...nextTurn(), status, reason, state, input: null, dueAt: Date.now() + taskLimits.keptMs };
}

export const completed = (state: TaskState): TaskChange =>
  ended("completed", state.result?.isError ? "The tool gave an error." : null, state);
export const failed = (reason: string): TaskChange => ended("failed", reason);
export const cancelled = (reason: string): TaskChange => ended("cancelled", reason);

export const timedOut = ({ timeoutMs }: Task): TaskChange =>
  failed(`The task did not finish within its time limit of ${timeoutMs / 1000} s.`);

/** `why` is a whole sentence. A stop that was meant does not count against the task. */
export function lost({ resume, lostRuns }: Task, why: string, wasMeant = false): TaskChange {
  if (!resume) return failed(`${why} The task was cut off, and may have done part of its work.`);
  if (wasMeant) return queued();
  if (lostRuns + 1 < taskLimits.lostRuns) return queued({ lostRuns: lostRuns + 1 });
  return failed(`${why} The task was cut off ${taskLimits.lostRuns} times in a row, so it does not run again.`);
}

/** A question that is asked again gets a new key for the client. */
export function asking(before: TaskState, memory: Memory, questions: Record<string, Question>): TaskChange {
  const usedKeys = new Map(Object.entries(before.usedKeys ?? {}));
  for (const key of Object.keys(questions)) usedKeys.set(key, usedKeys.has(key) ? `${key}.${memory.rounds}` : key);
  const state = { ...before, memory, questions, usedKeys: Object.fromEntries(usedKeys), askedAt: Date.now() };
  return { ...nextTurn(), status: "input_required", state, dueAt: Date.now() + taskLimits.answerMs };
}

/** `answers` are by the handler's keys. The task goes on once it has them all. */
export function answered(
  { deadline }: Task,
  before: TaskState,
  answers: [key: string, response: unknown][],
): TaskChange {
  const { memory, questions, askedAt } = before as Required<TaskState>;
  const left = Object.entries(questions).filter(([key]) => !answers.some(([given]) => given === key));
  const state = {
    ...before,
    memory: { ...memory, answers: [...memory.answers, ...answers] },
    questions: Object.fromEntries(left),
  };
  return left.length > 0 ? { ...nextTurn(), state } : queued({ state, deadline: deadline + Date.now() - askedAt });
}

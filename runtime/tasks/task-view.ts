import { INTERNAL_ERROR } from "@modelcontextprotocol/server";
import { isFinished, type Progress, type Task, type TaskState, type TaskView, taskLimits } from "./task";

const inWords = ({ progress, total, message }: Progress): string =>
  [total === undefined ? !message && `${progress} done` : `${progress} of ${total}`, message]
    .filter(Boolean)
    .join(": ");

export function viewOf(task: Task, { questions = {}, usedKeys = {}, result }: TaskState): TaskView {
  const { id, status, reason, progress, createdAt, updatedAt, deadline, dueAt } = task;
  const statusMessage = reason ?? (status === "working" && progress ? inWords(progress) : undefined);
  const inputRequests = Object.fromEntries(Object.entries(questions).map(([key, each]) => [usedKeys[key], each]));
  return {
    taskId: id,
    status,
    ...(statusMessage && { statusMessage }),
    createdAt: new Date(createdAt).toISOString(),
    lastUpdatedAt: new Date(updatedAt).toISOString(),
    ttlMs: (isFinished(task) ? dueAt : Math.max(deadline, dueAt) + taskLimits.keptMs) - createdAt,
    // A task that has run for long is asked about less often.
    pollIntervalMs: Math.round(Math.min(10_000, Math.max(500, (Date.now() - createdAt) / 20))),
    ...(status === "input_required" && { inputRequests }),
    ...(result && { result }),
    ...(status === "failed" && { error: { code: INTERNAL_ERROR, message: reason as string } }),
  };
}

import type { Task } from "@/runtime/tasks/task";

/** A task as editors and viewers see it. What it was sent and what it gave are in the call log, under that log's rules. */
export interface TaskSummary extends Pick<Task, "id" | "tool" | "endpoint" | "version" | "status"> {
  caller: Pick<Task["caller"], "type" | "id" | "name">;
  reason?: string;
  progress?: { progress: number; total?: number };
  /** The entries of its runs in the call log, the oldest first. One that is still running is not there yet. */
  callIds: string[];
  createdAt: string;
  updatedAt: string;
}

export function summaryOf(task: Task): TaskSummary {
  const { id, tool, endpoint, version, status, caller, reason, progress, callIds } = task;
  return {
    ...{ id, tool, endpoint, version, status },
    caller: { type: caller.type, id: caller.id, name: caller.name },
    ...(reason && { reason }),
    ...(progress && { progress: { progress: progress.progress, total: progress.total } }),
    callIds,
    createdAt: new Date(task.createdAt).toISOString(),
    updatedAt: new Date(task.updatedAt).toISOString(),
  };
}

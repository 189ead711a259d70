import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { useServerAction } from "@/components/api/server-data";
import type { TaskSummary } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";
import { Button } from "@/components/ui/button";
import { ConfirmButton } from "@/components/ui/confirm-button";
import { Time } from "@/components/ui/layout";
import { Badge, type Tone } from "@/components/ui/states";

const STATUSES: Record<TaskSummary["status"], [label: string, tone: Tone]> = {
  working: ["Working", "good"],
  input_required: ["Waits for an answer", "warn"],
  completed: ["Finished", "neutral"],
  failed: ["Failed", "bad"],
  cancelled: ["Cancelled", "neutral"],
};
const FIRST_SHOWN = 5;

const isOpen = ({ status }: TaskSummary): boolean => status === "working" || status === "input_required";

function TaskLine({ task, onCall }: { task: TaskSummary; onCall(id: string): void }): ReactNode {
  const [{ canEdit }, action] = [useServer(), useServerAction()];
  const { id, tool, caller, version, status, reason, progress, callIds } = task;
  const callId = callIds.at(-1);
  // To the protocol, a tool that gives an error has completed. Only such a one has a reason.
  const [label, tone] = STATUSES[status === "completed" && reason ? "failed" : status];
  return (
    <li className="flex min-h-11 flex-wrap items-center gap-x-3 px-4 py-1.5">
      <Time at={task.createdAt} />
      <span className="min-w-20 flex-1 truncate font-mono text-xs">{tool}</span>
      <span className="max-w-40 truncate text-muted">
        {caller.name ?? caller.id} · {version === null ? "draft" : `v${version}`}
      </span>
      <Badge tone={tone}>
        {label}
        {status === "working" && progress && ` · ${progress.progress}${progress.total ? ` of ${progress.total}` : ""}`}
      </Badge>
      {isOpen(task) && canEdit && (
        <ConfirmButton
          verb="Stop"
          subject={tool}
          lead="The task is cancelled, and its caller is told so. What it has done already stays done."
          onConfirm={() => action.mutate({ method: "POST", path: `tasks/${id}/cancel` })}
        />
      )}
      {!isOpen(task) && callId && (
        <Button variant="quiet" onClick={() => onCall(callId)}>
          Last run
        </Button>
      )}
      {reason && <p className="wrap-anywhere basis-full text-muted text-xs">{reason}</p>}
    </li>
  );
}

/** A server's tasks, the unfinished ones first. It shows nothing for a server that has none. */
export function TaskList({ onCall }: { onCall(id: string): void }): ReactNode {
  const { name } = useServer();
  const [showsAll, setShowsAll] = useState(false);
  const { tasks = [] } =
    useQuery({
      queryKey: [name, "tasks"],
      queryFn: () => api<{ tasks: TaskSummary[] }>("GET", `/servers/${name}/tasks`),
      refetchInterval: 2_000,
    }).data ?? {};
  if (tasks.length === 0) return null;
  return (
    <section aria-label="Tasks" className="border-b bg-panel">
      <div className="flex h-9 items-center gap-2 px-4">
        <h2 className="font-medium">Tasks</h2>
        <span className="flex-1 text-muted">{tasks.filter(isOpen).length} unfinished</span>
        {tasks.length > FIRST_SHOWN && (
          <Button variant="quiet" onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? "Show fewer" : "Show more"}
          </Button>
        )}
      </div>
      <ul className="divide-y border-t">
        {tasks.slice(0, showsAll ? undefined : FIRST_SHOWN).map((task) => (
          <TaskLine key={task.id} task={task} onCall={onCall} />
        ))}
      </ul>
    </section>
  );
}

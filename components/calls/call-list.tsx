import clsx from "clsx";
import type { ReactNode } from "react";
import type { CallEntry } from "@/components/api/types";
import { formatDuration, OutcomeBadge } from "@/components/results/outcomes";
import { Time } from "@/components/ui/layout";

const COLUMNS =
  "grid grid-cols-[5rem_minmax(0,1fr)_6.5rem] items-center gap-3 px-4 sm:grid-cols-[5.5rem_minmax(0,3fr)_minmax(0,1.5fr)_3rem_6.5rem_3.5rem]";

/** A request that was refused before it was read has no name. */
export const nameOf = ({ name }: { name: string }): string => name || "(not read)";

interface CallListProps {
  calls: CallEntry[];
  chosen: string;
  onChoose(id: string): void;
}

export function CallList({ calls, chosen, onChoose }: CallListProps): ReactNode {
  return (
    <>
      <div className={clsx(COLUMNS, "sticky top-0 h-7 border-b bg-page font-medium text-muted text-xs")}>
        <span>Time</span>
        <span>Item</span>
        <span className="max-sm:hidden">Caller</span>
        <span className="max-sm:hidden">Version</span>
        <span>Outcome</span>
        <span className="text-right max-sm:hidden">Duration</span>
      </div>
      <ul aria-label="Calls" className="divide-y border-b">
        {calls.map((call) => (
          <li key={call.id}>
            <button
              type="button"
              aria-pressed={call.id === chosen}
              onClick={() => onChoose(call.id === chosen ? "" : call.id)}
              className={clsx(
                COLUMNS,
                "h-11 w-full text-left",
                call.id === chosen ? "bg-panel shadow-[inset_3px_0_var(--color-accent)]" : "hover:bg-panel",
              )}
            >
              <span className="leading-4 *:whitespace-normal!">
                <Time at={call.at} />
              </span>
              <span className="text-xs leading-4 *:block *:truncate">
                <span className="font-mono">{nameOf(call)}</span>
                <span className="text-muted" title={call.summary}>
                  {call.summary}
                </span>
              </span>
              <span className="text-muted leading-4 *:block *:truncate max-sm:hidden">
                <span>{call.caller.name ?? call.caller.id}</span>
                <span className="text-xs">{call.client}</span>
              </span>
              <span className="text-muted max-sm:hidden">{call.version === null ? "draft" : `v${call.version}`}</span>
              <span className="whitespace-nowrap">
                <OutcomeBadge outcome={call.outcome} />
                {call.count && <span className="text-muted text-xs"> ×{call.count.toLocaleString("en")}</span>}
              </span>
              <span className="text-right text-muted tabular-nums max-sm:hidden">
                {formatDuration(call.durationMs)}
              </span>
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}

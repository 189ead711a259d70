import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import type { Outcome } from "@/components/api/types";
import { formatDuration, OutcomeBadge } from "@/components/results/outcomes";
import { IconButton } from "@/components/ui/button";
import { Time } from "@/components/ui/layout";
import { useStored } from "@/components/ui/use-stored";
import type { JsonObject } from "@/runtime/definition/json";

export interface PastRun {
  at: string;
  args: JsonObject;
  outcome: Outcome;
  durationMs: number;
}

const MOST_RUNS = 20;

/** By row: the JSON that an item last returned. Results can be anyone's data, so they are not kept past a reload. */
export const lastResults = new Map<string, unknown>();

export function useRunHistory(rowId: string): [PastRun[], (run: PastRun) => void] {
  const [runs, setRuns] = useStored<PastRun[]>(`runs:${rowId}`, []);
  return [runs, (run) => setRuns([run, ...runs].slice(0, MOST_RUNS))];
}

export function RunHistory({ runs, onReplay }: { runs: PastRun[]; onReplay(args: JsonObject): void }): ReactNode {
  return (
    <ol aria-label="History" className="max-h-44 shrink-0 divide-y overflow-y-auto border-t text-xs">
      {runs.map(({ at, args, outcome, durationMs }) => (
        <li key={at} className="flex items-center gap-2 py-1 pr-2 pl-4">
          <OutcomeBadge outcome={outcome} />
          <span
            className="min-w-0 flex-1 truncate font-mono"
            title={`${JSON.stringify(args)} · ${formatDuration(durationMs)}`}
          >
            {JSON.stringify(args)}
          </span>
          <Time at={at} />
          <IconButton icon={RotateCw} label="Run again" onClick={() => onReplay(args)} />
        </li>
      ))}
    </ol>
  );
}

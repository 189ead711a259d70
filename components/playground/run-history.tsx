import { RotateCw } from "lucide-react";
import { type ReactNode, useState, useSyncExternalStore } from "react";
import type { Outcome } from "@/components/api/types";
import { formatDuration, OutcomeBadge } from "@/components/results/outcomes";
import { IconButton } from "@/components/ui/button";
import { Time } from "@/components/ui/layout";
import { store, stored } from "@/components/ui/use-stored";
import type { JsonObject } from "@/runtime/definition/json";
import { shorten } from "@/runtime/definition/mask";

export interface PastRun {
  at: string;
  args: JsonObject;
  outcome: Outcome;
  durationMs: number;
}

const [MOST_RUNS, MOST_KEPT_CHARACTERS] = [20, 20_000];

/** By row: the JSON that an item last returned. Results can be anyone's data, so they are not kept past a reload. */
export const lastResults = new Map<string, unknown>();
const resultChanges = new EventTarget();

export function keepResult(rowId: string, value: unknown): void {
  lastResults.set(rowId, value);
  resultChanges.dispatchEvent(new Event("change"));
}

function onResultChange(listener: () => void): () => void {
  resultChanges.addEventListener("change", listener);
  return () => resultChanges.removeEventListener("change", listener);
}

export const useLastResult = (rowId: string): unknown =>
  useSyncExternalStore(
    onResultChange,
    () => lastResults.get(rowId),
    () => undefined,
  );

export function useRunHistory(rowId: string): [PastRun[], (run: PastRun) => void] {
  const [runs, setRuns] = useState(() => stored<PastRun[]>(`runs:${rowId}`) ?? []);
  const remember = (run: PastRun): void => {
    const next = [run, ...runs].slice(0, MOST_RUNS);
    setRuns(next);
    // A run with a file in it would leave the browser no room for the others.
    store(
      `runs:${rowId}`,
      next.filter(({ args }) => JSON.stringify(args).length < MOST_KEPT_CHARACTERS),
    );
  };
  return [runs, remember];
}

export function RunHistory({ runs, onReplay }: { runs: PastRun[]; onReplay(args: JsonObject): void }): ReactNode {
  return (
    <ol aria-label="History" className="max-h-44 shrink-0 divide-y overflow-y-auto border-t text-xs">
      {runs.map(({ at, args, outcome, durationMs }) => (
        <li key={at} className="flex items-center gap-2 py-1 pr-2 pl-4">
          <OutcomeBadge outcome={outcome} />
          <span
            className="min-w-0 flex-1 truncate font-mono"
            title={`${shorten(JSON.stringify(args), 500)} · ${formatDuration(durationMs)}`}
          >
            {shorten(JSON.stringify(args), 500)}
          </span>
          <Time at={at} />
          <IconButton icon={RotateCw} label="Run again" onClick={() => onReplay(args)} />
        </li>
      ))}
    </ol>
  );
}

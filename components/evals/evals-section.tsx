import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Pencil, Plus, Sparkles, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/components/api/client";
import { useStudioData } from "@/components/api/studio-data";
import type { EvalResult, LastRun } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { deletion } from "@/components/draft/edits";
import { useUndoable } from "@/components/draft/use-undoable";
import { NoProvider } from "@/components/models/no-provider";
import { describeUsage } from "@/components/models/usage";
import { Button, IconButton, RemoveButton } from "@/components/ui/button";
import { List, Section, Time } from "@/components/ui/layout";
import { Badge } from "@/components/ui/states";
import { evalKey, MOST_EVALS } from "@/runtime/definition/evals";
import type { Row } from "@/runtime/definition/rows";
import { EvalControls } from "./eval-controls";
import { EvalDialog } from "./eval-dialog";
import { ImproveDialog } from "./improve-dialog";
import { Outcomes, Rate } from "./outcomes";

function LastResult({ last, onImprove }: { last: LastRun; onImprove(): void }): ReactNode {
  const { at, totals, liveVersion, usage, stale } = last;
  return (
    <div className="flex items-center gap-2">
      <p role="status" aria-label="Last run" className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2 gap-y-1">
        Draft <Rate tally={totals.draft} />
        {totals.live && (
          <>
            v{liveVersion} <Rate tally={totals.live} />
          </>
        )}
        {stale && <Badge tone="warn">Stale: the tools or evals have changed since</Badge>}
        <span className="text-muted">
          {describeUsage(usage)}, at <Time at={at} />
        </span>
      </p>
      {totals.draft.failed > 0 && !stale && (
        <Button icon={Sparkles} onClick={onImprove}>
          Improve
        </Button>
      )}
    </div>
  );
}

interface EvalRowProps {
  row: Row<"evals">;
  result: EvalResult | undefined;
  liveVersion: number | null | undefined;
  onEdit(): void;
}

function EvalRow({ row, result, liveVersion, onEdit }: EvalRowProps): ReactNode {
  const [{ prompt, tool, arguments: args }, undoable] = [row.body, useUndoable()];
  const name = prompt.slice(0, 60);
  return (
    <li aria-label={name} className="space-y-1.5 py-2 pr-2 pl-4">
      <div className="flex items-start gap-2">
        <div className="min-w-0 flex-1">
          <p className="wrap-anywhere line-clamp-3 font-medium">{prompt}</p>
          <p className="truncate font-mono text-muted text-xs">
            {tool ?? "no tool"} {JSON.stringify(args)}
          </p>
        </div>
        <IconButton icon={Pencil} label={`Change ${name}`} onClick={onEdit} />
        <RemoveButton
          icon={Trash2}
          label={`Delete ${name}`}
          onRemove={() => undoable("Deleted the eval", [deletion(row)])}
        />
      </div>
      {result && (
        <Outcomes
          columns={
            result.live
              ? [
                  ["Draft", result.draft],
                  [`v${liveVersion}`, result.live],
                ]
              : [["Draft", result.draft]]
          }
        />
      )}
    </li>
  );
}

export function EvalsSection(): ReactNode {
  const [{ name }, { rows, revision }] = [useServer(), useDraft()];
  const evals = rows.filter((row) => row.kind === "evals");
  const models = useStudioData("models", evals.length > 0).data?.models;
  const last = useQuery({
    queryKey: [name, "eval-runs", revision],
    queryFn: () => api<{ last: LastRun | null }>("GET", `/servers/${name}/eval-runs`),
    placeholderData: keepPreviousData,
    enabled: evals.length > 0,
    gcTime: 0,
  }).data?.last;
  const [editing, setEditing] = useState<{ row?: Row<"evals"> }>();
  const [improving, setImproving] = useState<LastRun>();
  const results = new Map(last?.results.map((result) => [evalKey(result), result]));
  return (
    <Section
      title="Evals"
      lead="Each checks which tool a model picks for a prompt, and runs none. Save one from the playground's Chat, or add it here."
    >
      {evals.length > 0 && models && (models.length > 0 ? <EvalControls models={models} /> : <NoProvider />)}
      {evals.length > 0 && last && <LastResult last={last} onImprove={() => setImproving(last)} />}
      <List>
        {evals.map((row) => (
          <EvalRow
            key={row.id}
            row={row}
            result={results.get(evalKey(row.body))}
            liveVersion={last?.liveVersion}
            onEdit={() => setEditing({ row })}
          />
        ))}
      </List>
      <Button icon={Plus} disabled={evals.length >= MOST_EVALS} onClick={() => setEditing({})}>
        Add an eval
      </Button>
      {editing && <EvalDialog {...editing} onClose={() => setEditing(undefined)} />}
      {improving && <ImproveDialog last={improving} onClose={() => setImproving(undefined)} />}
    </Section>
  );
}

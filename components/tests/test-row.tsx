import { ChevronRight, Play, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useServer } from "@/components/draft/draft-context";
import type { Edit } from "@/components/draft/edits";
import { useUndoable } from "@/components/draft/use-undoable";
import { JsonInput } from "@/components/http/json-input";
import { Button, IconButton, RemoveButton } from "@/components/ui/button";
import { Badge } from "@/components/ui/states";
import { useLeftovers } from "@/components/ui/unfinished";
import { isObject } from "@/runtime/definition/json";
import type { Row } from "@/runtime/definition/rows";
import { type SavedTest, type TestResult, testIssues } from "@/runtime/definition/saved-test";
import { Difference } from "./difference";

const BADGES = { passed: ["good", "Passed"], failed: ["bad", "Failed"], skipped: ["neutral", "Skipped"] } as const;

interface TestRowProps {
  row: Row<"tests">;
  result: TestResult | undefined;
  busy: boolean;
  onRun(): void;
}

export function TestRow({ row, result, busy, onRun }: TestRowProps): ReactNode {
  const { store } = useServer();
  const undoable = useUndoable();
  const leftovers = useLeftovers();
  const [editing, setEditing] = useState(() => leftovers.has(`test ${row.id}`));
  const test = row.body as SavedTest;
  const name = String(test.name);
  const [issue] = testIssues(test);
  const accept = (): void => {
    const expect = { error: result?.actual?.error || undefined, equals: result?.actual?.value };
    undoable(`"${name}" now expects this result`, [{ ...row, body: { ...test, expect } } as Edit]);
    if (!test.live) onRun();
  };
  return (
    <li aria-label={name} className="space-y-2 py-2 pr-2 pl-2">
      <div className="flex items-center gap-2">
        <IconButton
          icon={ChevronRight}
          label={`Edit ${name}`}
          aria-expanded={editing}
          className={editing ? "rotate-90" : undefined}
          onClick={() => setEditing(!editing)}
        />
        <span className="truncate font-medium">{name}</span>
        <span className="min-w-0 flex-1 truncate font-mono text-muted text-xs">
          {!issue && (test.tool ?? test.prompt ?? test.resource)}
        </span>
        {test.live === true && <Badge tone="warn">Runs for real</Badge>}
        {result && <Badge tone={BADGES[result.status][0]}>{BADGES[result.status][1]}</Badge>}
        <IconButton icon={Play} label={`Run ${name}`} disabled={busy} onClick={onRun} />
        <RemoveButton
          icon={Trash2}
          label={`Delete ${name}`}
          onRemove={() => undoable(`Deleted "${name}"`, [{ ...row, body: null }])}
        />
      </div>
      <div className="space-y-2 pl-8 empty:hidden">
        {issue && (
          <p className="text-warn">
            It cannot run. {issue.path.slice(1)} {issue.message}
          </p>
        )}
        {result?.status === "failed" && (
          <>
            <p className="wrap-anywhere text-bad">{result.message}</p>
            <Difference test={test} result={result} />
            {result.actual && !result.actual.error && <Button onClick={accept}>Expect exactly this</Button>}
          </>
        )}
        {editing && (
          <JsonInput
            label="Test"
            keepAs={`test ${row.id}`}
            value={test}
            onChange={(body) => isObject(body) && store.edit({ ...row, body })}
          />
        )}
      </div>
    </li>
  );
}

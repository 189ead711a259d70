import { ChevronDown, ChevronRight } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useMemo } from "react";
import { useProblemsQuery } from "@/components/api/server-data";
import type { Problem } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { useUndoable } from "@/components/draft/use-undoable";
import { rowFinder } from "@/components/items/links";
import type { Selection } from "@/components/items/use-selection";
import { InstallButton } from "@/components/packages/install-button";
import { Button } from "@/components/ui/button";
import { useStored } from "@/components/ui/use-stored";
import { partName, type Row } from "@/runtime/definition/rows";
import { isItem } from "@/runtime/references/uses";
import { fixEdits } from "./apply-fix";
import { SeverityIcon } from "./severity-icon";

/** The list is drawn again at each keystroke, and has room for four at a time. */
const MOST_SHOWN = 20;

const counted = (count: number, noun: string): string[] =>
  count === 0 ? [] : [`${count} ${noun}${count === 1 ? "" : "s"}`];

export function ProblemList({ selection, onPackages }: { selection: Selection; onPackages(): void }): ReactNode {
  const router = useRouter();
  const { name } = useServer();
  const { rows, unsaved } = useDraft();
  const undoable = useUndoable();
  const { data, error, isPlaceholderData } = useProblemsQuery();
  const [open, setOpen] = useStored("problems-open", true);
  const find = useMemo(() => rowFinder(rows), [rows]);
  if (error)
    return (
      <p role="alert" className="border-t bg-panel px-4 py-1.5 text-warn text-xs">
        The draft could not be checked. {error.message}
      </p>
    );
  if (!data?.problems.length) return null;

  const show = ({ location, path }: Problem, row: Row | undefined): void => {
    if (location) selection.show(location);
    else if (/^\/(tests|evals)/.test(path)) router.push(`/servers/${name}/tests`);
    else if (path.startsWith("/dependencies")) onPackages();
    else if (row) selection.select(row.id);
    else if (/^\/(env|allowedHosts|apis)/.test(path)) router.push(`/servers/${name}/settings`);
  };
  const errors = data.problems.filter(({ severity }) => severity === "error").length;
  // Errors first, and among each kind the open item's own.
  const rank = ({ severity }: Problem, row: Row | undefined): number =>
    (severity === "error" ? 0 : 2) + (row?.id === selection.row?.id ? 0 : 1);
  const listed = data.problems
    .map((problem, index) => ({ problem, index, row: find(problem.path) }))
    .sort((a, b) => rank(a.problem, a.row) - rank(b.problem, b.row));
  const Arrow = open ? ChevronDown : ChevronRight;
  return (
    <div className="shrink-0 border-t bg-panel text-xs">
      <button
        type="button"
        aria-expanded={open}
        className="flex h-7 w-full items-center gap-1.5 px-3.5 font-medium text-muted hover:text-ink"
        onClick={() => setOpen(!open)}
      >
        <Arrow size={14} /> {[...counted(errors, "error"), ...counted(listed.length - errors, "warning")].join(" · ")}
      </button>
      {open && (
        <ul aria-label="Problems" className="max-h-28 overflow-y-auto pb-1">
          {listed.slice(0, MOST_SHOWN).map(({ problem, index, row }) => (
            <li key={index} className="flex items-center pr-2 hover:bg-hover">
              <button
                type="button"
                className="flex min-w-0 flex-1 gap-2 px-4 py-1 text-left"
                onClick={() => show(problem, row)}
              >
                <span className="mt-px">
                  <SeverityIcon severity={problem.severity} />
                </span>
                <span className="min-w-0 break-words">
                  {row && row.kind !== "head" && !problem.location && (
                    <span className="font-mono text-muted">{partName(row)}: </span>
                  )}
                  {problem.message}
                </span>
              </button>
              {problem.missingPackage && <InstallButton name={problem.missingPackage} />}
              {problem.fix && row && isItem(row) && (
                // A fix is for the draft as it was checked.
                <Button
                  className="h-6 text-xs"
                  disabled={unsaved || isPlaceholderData}
                  onClick={() =>
                    problem.fix && undoable(`${row.body.name}: ${problem.fix.label}`, fixEdits(rows, row, problem.fix))
                  }
                >
                  {problem.fix.label}
                </Button>
              )}
            </li>
          ))}
          {listed.length > MOST_SHOWN && (
            <li className="px-4 py-1 text-muted">{listed.length - MOST_SHOWN} more. Open an item to see its own.</li>
          )}
        </ul>
      )}
    </div>
  );
}

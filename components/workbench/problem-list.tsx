import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { useProblems } from "@/components/api/server-data";
import type { Problem } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { InstallButton } from "@/components/packages/install-button";
import { partName } from "@/runtime/definition/rows";
import { rowAt } from "./links";
import { SeverityIcon } from "./sidebar";
import type { Selection } from "./use-selection";

export function ProblemList({ selection, onPackages }: { selection: Selection; onPackages(): void }): ReactNode {
  const router = useRouter();
  const { name } = useServer();
  const { rows } = useDraft();
  const problems = useProblems();
  if (problems.length === 0) return null;
  const open = ({ location, path }: Problem): void => {
    const row = rowAt(rows, path);
    if (location) selection.show(location);
    else if (row) selection.select(row.id);
    else if (path.startsWith("/dependencies")) onPackages();
    else router.push(`/servers/${name}/settings`);
  };
  return (
    <ul aria-label="Problems" className="max-h-28 shrink-0 overflow-y-auto border-t bg-panel py-1">
      {problems.slice(0, 200).map((problem) => {
        const row = problem.location ? undefined : rowAt(rows, problem.path);
        return (
          <li key={problem.path + problem.message} className="flex items-center pr-2 hover:bg-hover">
            <button
              type="button"
              className="flex min-w-0 flex-1 gap-2 px-4 py-1 text-left text-xs"
              onClick={() => open(problem)}
            >
              <span className="mt-px">
                <SeverityIcon severity={problem.severity} />
              </span>
              <span className="min-w-0 break-words">
                {row && <span className="font-mono text-muted">{partName(row)}: </span>}
                {problem.message}
              </span>
            </button>
            {problem.missingPackage && <InstallButton name={problem.missingPackage} />}
          </li>
        );
      })}
    </ul>
  );
}

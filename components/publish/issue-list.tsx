import type { ReactNode } from "react";
import type { ApiError } from "@/components/api/client";
import { useDraft } from "@/components/draft/draft-context";
import { rowFinder } from "@/components/items/links";
import { List } from "@/components/ui/layout";
import type { Issue } from "@/runtime/definition/json";
import { partName } from "@/runtime/definition/rows";

/** With `named`, each line begins with the item that it is about. A message about a file names that itself. */
export function IssueList({ issues, named }: { issues: Issue[]; named?: boolean }): ReactNode {
  const find = rowFinder(useDraft().rows);
  return (
    <div className="max-h-72 overflow-y-auto">
      <List>
        {issues.map(({ path, message }) => {
          const row = named && !path.startsWith("/files") ? find(path) : undefined;
          return (
            <li key={path + message} className="wrap-anywhere px-3 py-2">
              {row && <span className="font-mono text-muted text-xs">{partName(row)}: </span>}
              {message}
            </li>
          );
        })}
      </List>
    </div>
  );
}

export const issuesOf = ({ issues, message }: ApiError): Issue[] =>
  issues.length > 0 ? issues : [{ path: "", message }];

import type { ServerRecord } from "@/lib/db/servers";
import { type Part, partName } from "@/runtime/definition/rows";

type Rename = [kind: string, name: string, rowId: string];
type Named = Part & { id: string };

/** A name is saved at each pause in typing, so most of these were never called. */
const MOST_KEPT = 200;

/** The server's `itemRenames` after this edit, if it renames any tool or prompt. */
export function withRenames({ itemRenames }: ServerRecord, before: Named[], after: Named[]): string | undefined {
  const names = new Map(after.map((row) => [row.id, partName(row)]));
  const lost = before
    .filter(
      (row) =>
        (row.kind === "tools" || row.kind === "prompts") && (names.get(row.id) ?? partName(row)) !== partName(row),
    )
    .map((row): Rename => [row.kind, partName(row), row.id]);
  return lost.length > 0 ? JSON.stringify([...JSON.parse(itemRenames), ...lost].slice(-MOST_KEPT)) : undefined;
}

/** The draft's row that last had the name which this call used. */
export const renamedRowOf = ({ itemRenames }: ServerRecord, method: string, name: string): string | undefined =>
  (JSON.parse(itemRenames) as Rename[]).findLast(([kind, former]) => former === name && method.startsWith(kind))?.[2];

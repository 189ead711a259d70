import type { Improvement } from "@/components/api/types";
import { type Edit, editsBetween, withEdits } from "@/components/draft/edits";
import { renameItem, withFields } from "@/components/items/item-edits";
import type { Row } from "@/runtime/definition/rows";

const toolNamed = (rows: Row[], name: string): Row<"tools"> | undefined =>
  rows.find(
    (row): row is Row<"tools"> =>
      row.kind === "tools" && (row.body.name === name || Boolean(row.body.aliases?.includes(name))),
  );

/** The edits that make a proposal. There are none if a tool is no longer as the proposal found it. */
export function rewordingEdits(rows: Row[], changes: Improvement["changes"]): Edit[] | undefined {
  let next = rows;
  for (const { before, after } of changes) {
    const [row, isRenamed] = [toolNamed(next, before.name), after.name !== before.name];
    const isAsFound = row?.body.name === before.name && row.body.description === before.description;
    if (!isAsFound || (isRenamed && toolNamed(next, after.name))) return undefined;
    if (isRenamed) next = withEdits(next, renameItem(next, row, after.name));
    const aliases = isRenamed ? { aliases: [...(row.body.aliases ?? []), before.name] } : {};
    next = withEdits(next, [
      withFields(toolNamed(next, after.name) as Row<"tools">, { description: after.description, ...aliases }),
    ]);
  }
  return editsBetween(rows, next);
}

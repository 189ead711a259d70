import type { Problem } from "@/components/api/types";
import type { Edit, ItemRow } from "@/components/draft/edits";
import { renameItem } from "@/components/items/item-edits";
import { changedAt, pointerSegments } from "@/runtime/definition/json";
import type { Row } from "@/runtime/definition/rows";

/** The edits that a problem's fix makes to `row`, the item that it is about. */
export function fixEdits(rows: Row[], row: ItemRow, { changes }: NonNullable<Problem["fix"]>): Edit[] {
  let body: unknown = row.body;
  for (const { path, value } of changes) {
    const within = pointerSegments(path).slice(2);
    if (within.join() === "name") return renameItem(rows, row, String(value));
    body = changedAt(body, within, () => value);
  }
  return [{ ...row, body } as Edit];
}

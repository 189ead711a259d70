import type { Problem } from "@/components/api/types";
import type { Edit } from "@/components/draft/draft-store";
import { type ItemRow, renameItem } from "@/components/workbench/item-edits";
import { pointerSegments } from "@/runtime/definition/json";
import type { Row } from "@/runtime/definition/rows";

function withValue(parent: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  if (Array.isArray(parent)) return parent.with(Number(key), withValue(parent[Number(key)], rest, value));
  return {
    ...(parent as object),
    [key]: withValue((parent as Record<string, unknown> | undefined)?.[key], rest, value),
  };
}

/** The edits that a problem's fix makes to `row`, the item that it is about. */
export function fixEdits(rows: Row[], row: ItemRow, { changes }: NonNullable<Problem["fix"]>): Edit[] {
  let body: unknown = row.body;
  for (const { path, value } of changes) {
    const within = pointerSegments(path).slice(2);
    if (within.join() === "name") return renameItem(rows, row, String(value));
    body = withValue(body, within, value);
  }
  return [{ ...row, body } as Edit];
}

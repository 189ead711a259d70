import { isCheck, type Part, putRow, type Row, type RowKind } from "@/runtime/definition/rows";
import type { Item, ItemList } from "@/runtime/definition/types";
import { handledBy, isItem, isTestOf } from "@/runtime/references/uses";

/** A row's new content, or its deletion. A new row goes last, unless `before` has the id of another. */
export type Edit = { id: string; before?: string } & (Part | { kind: RowKind; body: null });

export type ItemRow = Row<ItemList>;

export function newRowId(): string {
  // A page on plain HTTP does not have randomUUID.
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("");
}

export const deletion = ({ id, kind }: Row): Edit => ({ id, kind, body: null });

/** The rows as they are with these edits. */
export function withEdits(rows: Iterable<Row>, edits: Iterable<Edit>): Row[] {
  const next = new Map(Array.from(rows, (row) => [row.id, row]));
  for (const { id, kind, body, before } of edits) {
    if (body === null) next.delete(id);
    else putRow(next, id, { id, kind, body, revision: next.get(id)?.revision ?? 0 } as Row, before);
  }
  return [...next.values()];
}

/** The edits that lead from one list of rows to another. A row that did not change has the same body object in both. */
export function editsBetween(before: Row[], after: Row[]): Edit[] {
  const [had, has] = [new Map(before.map(({ id, body }) => [id, body])), new Set(after.map(({ id }) => id))];
  const deleted = before.filter(({ id }) => !has.has(id)).map(deletion);
  return [...after.filter(({ id, body }) => had.get(id) !== body), ...deleted];
}

export function handlerFileRow(rows: Row[], { handler }: Item): Row<"files"> | undefined {
  if (handler.type !== "code") return undefined;
  return rows.find((row): row is Row<"files"> => row.kind === "files" && row.body.path === handler.file);
}

/** The item that a row is, or whose code or test it is. Such rows are saved together and conflict together. */
export function ownerOf(rows: Row[], row: Row): ItemRow | undefined {
  if (isItem(row)) return row;
  if (isCheck(row)) return rows.filter(isItem).find((item) => isTestOf(item, row));
  const [only, ...others] = row.kind === "files" ? handledBy(rows, row.body.path) : [];
  return others.length === 0 ? only : undefined;
}

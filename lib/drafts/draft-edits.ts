import { randomUUID } from "node:crypto";
import { issuesError, StudioError } from "@/lib/base/errors";
import { isObject, pointer } from "@/runtime/definition/json";
import { type Part, partName, putRow, type Row, type RowKind, splitDefinition } from "@/runtime/definition/rows";
import { type Definition, ITEM_NOUNS, type Resource } from "@/runtime/definition/types";
import { followRename, moveFile } from "@/runtime/references/rewrite";
import { isItem } from "@/runtime/references/uses";

/** Each function here turns a draft's rows into the rows that it should have next. Drafts checks and stores them. */
export type Edit = (rows: readonly Row[]) => (Part & { id: string })[];

export interface RowChange {
  id: string;
  kind: RowKind;
  /** The revision of the row that the editor last saw, or 0 for a new row. */
  baseRevision: number;
  /** `null` deletes the row. */
  body: unknown;
  /** The id of the row that a new one goes in front of. */
  before?: string;
}

/** A part that keeps its name keeps its id, so an open editor follows it. */
export function replaceAll(definition: Definition): Edit {
  return (rows) => {
    const ids = new Map(rows.map((row) => [`${row.kind}/${partName(row)}`, row.id]));
    return splitDefinition(definition).map((part) => {
      const key = `${part.kind}/${partName(part)}`;
      const id = ids.get(key) ?? randomUUID();
      ids.delete(key);
      return { ...part, id };
    });
  };
}

export function checkedPart({ kind, body }: Pick<RowChange, "kind" | "body">): Part {
  const wellFormed =
    isObject(body) && (kind !== "files" || (typeof body.path === "string" && typeof body.source === "string"));
  if (!wellFormed) throw new StudioError("invalid", "A row's body is an object, and a file's is {path, source}.");
  return kind === "head" ? { kind, body: { ...body } as unknown as Definition } : ({ kind, body } as unknown as Part);
}

/** An editor names its draft by the id of the head, so that its rows cannot land on a new server of the same name. */
export function checkDraftId(rows: readonly { id: string }[], draftId: string | undefined): void {
  if (draftId !== undefined && !rows.some(({ id }) => id === draftId))
    throw new StudioError("not_found", "This server was deleted, and another now has its name.");
}

/** All or none. A change that is already stored is no conflict, so an editor can safely send it again. */
export function applyChanges(changes: RowChange[], draftId?: string): Edit {
  return (rows) => {
    checkDraftId(rows, draftId);
    const next = new Map<string, Part & { id: string; revision?: number }>(rows.map((row) => [row.id, row]));
    const conflicts = changes.filter(({ id, baseRevision, body }) => {
      const row = next.get(id);
      return (row?.revision ?? 0) !== baseRevision && JSON.stringify(row?.body ?? null) !== JSON.stringify(body);
    });
    if (conflicts.length > 0) {
      const issues = conflicts.map(({ id }) => ({ path: pointer("rows", id), message: "Someone else changed this." }));
      throw issuesError("conflict", "Nothing was saved.", issues);
    }
    for (const change of changes) {
      const kind = next.get(change.id)?.kind;
      if ((kind ?? change.kind) !== change.kind || (change.kind === "head" && (!kind || change.body === null))) {
        throw new StudioError("invalid", "A row keeps its kind, and a draft has exactly one head.");
      }
      if (change.body === null) next.delete(change.id);
      else putRow(next, change.id, { ...checkedPart(change), id: change.id }, change.before);
    }
    return [...next.values()];
  };
}

export function findRow<Kind extends RowKind>(rows: readonly Row[], kind: Kind, name: string): Row<Kind> {
  const row = rows.find((each) => each.kind === kind && partName(each) === name);
  if (!row) throw new StudioError("not_found", `There is no ${kind.slice(0, -1)} named "${name}".`);
  return row as Row<Kind>;
}

/** The rows, with the references to `row` following it to the name or the URI that `next` has. */
function followed(rows: readonly Row[], row: Row, next: Part): Row[] {
  if (!isItem(row) || !isItem(next) || typeof next.body.name !== "string") return [...rows];
  const renamed = followRename(rows, { kind: ITEM_NOUNS[row.kind], name: row.body.name }, next.body.name);
  const [from, to] = [row, next].map(({ body }) => (body as Resource).uri);
  return from && typeof to === "string" ? followRename(renamed, { kind: "resource", name: from }, to) : renamed;
}

/** Replaces the part with this name, or adds it. A body with another name renames it, and with `follow` what names it follows. */
export function putPart(kind: RowKind, name: string, body: unknown, follow: boolean): Edit {
  return (rows) => {
    const row = rows.find((each) => each.kind === kind && partName(each) === name);
    const change = { id: row?.id ?? randomUUID(), kind, baseRevision: row?.revision ?? 0, body: body ?? false };
    if (!row || !follow) return applyChanges([change])(rows);
    const next = checkedPart(change);
    if (next.kind !== "files") return applyChanges([change])(followed(rows, row, next));
    // The source goes in first, under the old path, so that its own imports follow the move too.
    const saved = rows.map((each) => (each === row ? ({ ...row, body: { ...next.body, path: name } } as Row) : each));
    return moveFile(saved, name, next.body.path);
  };
}

export function deletePart(kind: RowKind, name: string): Edit {
  return (rows) => {
    const { id } = findRow(rows, kind, name);
    return rows.filter((row) => row.id !== id);
  };
}

/** Changes fields of the server itself. */
export function editHead(change: (head: Definition) => Partial<Definition>): Edit {
  return (rows) =>
    rows.map((row) => (row.kind === "head" ? { ...row, body: { ...row.body, ...change(row.body) } } : row));
}

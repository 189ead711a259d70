import { randomUUID } from "node:crypto";
import { issuesError, StudioError } from "@/lib/errors";
import { isObject, pointer } from "@/runtime/definition/json";
import { type Part, partName, putRow, type Row, type RowKind, splitDefinition } from "@/runtime/definition/rows";
import type { Definition } from "@/runtime/definition/types";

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

function checkedPart({ kind, body }: RowChange): Part {
  const wellFormed =
    isObject(body) && (kind !== "files" || (typeof body.path === "string" && typeof body.source === "string"));
  if (!wellFormed) throw new StudioError("invalid", "A row's body is an object, and a file's is {path, source}.");
  return kind === "head" ? { kind, body: { ...body } as unknown as Definition } : ({ kind, body } as unknown as Part);
}

/** All or none. A change that is already stored is no conflict, so an editor can safely send it again. */
export function applyChanges(changes: RowChange[]): Edit {
  return (rows) => {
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

/** Replaces the part with this name, or adds it. A body with another name renames it. */
export function putPart(kind: RowKind, name: string, body: unknown): Edit {
  return (rows) => {
    const row = rows.find((each) => each.kind === kind && partName(each) === name);
    return applyChanges([{ id: row?.id ?? randomUUID(), kind, baseRevision: row?.revision ?? 0, body: body ?? false }])(
      rows,
    );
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

import { isSameJson } from "@/runtime/definition/json";
import { type Part, partName, type Row, type RowKind } from "@/runtime/definition/rows";
import { isItem } from "@/runtime/references/uses";
import { type Edit, editsBetween, handlerFileRow, ownerOf, withEdits } from "./edits";
import { merge, type Side } from "./merge";
import { makeWay, uniqueKeys } from "./names";
import type { UnsavedEdit } from "./unsaved-edits";

// How the edits that wait in a browser are squared with what others have saved meanwhile.

export type SavedRows = ReadonlyMap<string, Row>;

/** A row that both changed in the same place. Each side is the merged body if that side is kept, and `null` is a deletion. */
export interface Overlap extends Record<Side, unknown> {
  id: string;
  kind: RowKind;
  fields: string[][];
}

/** The overlaps of one family, which are settled by one choice. */
export interface Conflict {
  family: string;
  subject: string;
  overlaps: Overlap[];
}

const baseOf = (row: Row | undefined, edit: Edit): Pick<UnsavedEdit, "baseRevision" | "base" | "sent"> => ({
  baseRevision: row?.revision ?? 0,
  // A row that comes back is compared with what it came back as, in case someone else has brought it back too.
  base: row?.body ?? edit.body,
  sent: undefined,
});

/** `edit`, made on the row as it is saved now. */
export const madeOn = (row: Row | undefined, edit: UnsavedEdit): UnsavedEdit => ({ ...edit, ...baseOf(row, edit) });

/** An edit as it waits to be saved. `rows` are those among which its row stands. */
export function waiting(edit: Edit, earlier: UnsavedEdit | undefined, saved: SavedRows, rows: Row[]): UnsavedEdit {
  const { id, kind, body, before = earlier?.before } = edit;
  const row = body === null ? rows.find((each) => each.id === id) : ({ id, kind, body } as Row);
  const owner = row && ownerOf(rows, row);
  const partner = row && isItem(row) ? handlerFileRow(rows, row.body) : kind === "files" ? owner : undefined;
  const { baseRevision, base, sent } = earlier ?? baseOf(saved.get(id), edit);
  return {
    id,
    kind,
    body,
    before,
    baseRevision,
    base,
    sent,
    partner,
    family: owner?.id ?? earlier?.family ?? id,
  } as UnsavedEdit;
}

const isBehind = (edit: UnsavedEdit, saved: SavedRows): boolean =>
  (saved.get(edit.id)?.revision ?? 0) !== edit.baseRevision;

function overlapOf({ id, kind, base, body }: UnsavedEdit, saved: SavedRows): Overlap {
  const stored = saved.get(id)?.body ?? null;
  const { value: mine, overlaps: fields } = merge(base, body, stored, "mine");
  return { id, kind, fields, mine, theirs: fields.length > 0 ? merge(base, body, stored, "theirs").value : mine };
}

/** If the row holds all that was last sent, that save went through unheard, and the edit is only what came after it. */
function sinceSent(edit: UnsavedEdit, stored: unknown): UnsavedEdit {
  const sent = JSON.parse(edit.sent ?? "null");
  const wentThrough = sent !== null && isSameJson(merge(edit.base, sent, stored, "mine").value, stored);
  return wentThrough ? { ...edit, base: sent, sent: undefined } : edit;
}

/** The edit on top of the row as it is saved now. It is unchanged if the two overlap, and undefined if nothing is left of it. */
export function rebased(edit: UnsavedEdit, saved: SavedRows): UnsavedEdit | undefined {
  const row = saved.get(edit.id);
  const stored = row?.body ?? null;
  if (isSameJson(stored, edit.body)) return undefined;
  if (!isBehind(edit, saved)) return edit.base === undefined ? madeOn(row, edit) : edit;
  if (JSON.stringify(stored) === edit.sent) return madeOn(row, edit);
  const current = sinceSent(edit, stored);
  const { fields, mine } = overlapOf(current, saved);
  if (fields.length > 0) return current;
  return isSameJson(mine, stored) ? undefined : madeOn(row, { ...edit, body: mine } as UnsavedEdit);
}

export function subjectOf(edits: UnsavedEdit[], family: string, saved: SavedRows): string {
  const members = edits.filter((edit) => edit.family === family);
  const candidates = [saved.get(family), ...members, ...members.map(({ partner }) => partner)];
  const part = candidates.find((each) => each?.id === family && each.body) ?? members.find(({ body }) => body);
  return (part && partName(part as Part)) || (part ? "the server's details" : "an item");
}

export function conflictsOf(edits: UnsavedEdit[], saved: SavedRows): Conflict[] {
  const behind = edits.filter((edit) => isBehind(edit, saved));
  return [...new Set(behind.map(({ family }) => family))].map((family) => ({
    family,
    subject: subjectOf(edits, family, saved),
    overlaps: behind.filter((edit) => edit.family === family).map((edit) => overlapOf(edit, saved)),
  }));
}

/** What else a choice means: an item and its code come back together, and are spared a deletion together. */
export function consequences(
  members: UnsavedEdit[],
  { family, overlaps }: Conflict,
  keep: Side,
  saved: SavedRows,
): Edit[] {
  if (keep === "theirs") {
    const isDeleting = members.some(({ id, body }) => id === family && body === null);
    const isBack = (id: string): boolean => saved.has(id) && !overlaps.some((each) => each.id === id);
    return isDeleting
      ? members.filter(({ id, body }) => body === null && isBack(id)).map(({ id }) => saved.get(id) as Row)
      : [];
  }
  const revived = members.filter(
    ({ id, body }) => body !== null && !saved.has(id) && overlaps.some((each) => each.id === id),
  );
  return revived.flatMap(({ partner }) =>
    partner && !saved.has(partner.id) && !members.some(({ id }) => id === partner.id) ? [partner] : [],
  );
}

/** The first waiting row that has taken a name which another row has, with the edits that give it a free one. */
export function firstClash(edits: UnsavedEdit[], saved: SavedRows): { row: Row; edits: Edit[] } | undefined {
  const rows = withEdits(saved.values(), edits);
  const counts = new Map<string, number>();
  for (const key of rows.flatMap(uniqueKeys)) counts.set(key, (counts.get(key) ?? 0) + 1);
  const isNewTo = (id: string, key: string): boolean =>
    !saved.has(id) || !uniqueKeys(saved.get(id) as Row).includes(key);
  const late = edits.findLast(
    (edit) =>
      edit.body !== null && uniqueKeys(edit as Part).some((key) => (counts.get(key) ?? 0) > 1 && isNewTo(edit.id, key)),
  );
  const row = rows.find(({ id }) => id === late?.id);
  if (!late || !row) return undefined;
  // What names it here was written in this browser. A saved row that has the name means the other one.
  const isShared = row.kind === "files" && late.family === row.id;
  const ids = new Set([
    late.family,
    ...edits.filter(({ family }) => isShared || family === late.family).map(({ id }) => id),
  ]);
  const kin = rows.filter(({ id }) => ids.has(id));
  const others = rows.filter((each) => each !== row);
  const moved = makeWay(kin, row, others);
  // If no way can be made, the studio's refusal says what is wrong.
  return isSameJson(moved, kin) ? undefined : { row, edits: editsBetween(kin, moved) };
}

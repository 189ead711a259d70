import { isSameJson } from "@/runtime/definition/json";
import { isCheck, partName, type Row } from "@/runtime/definition/rows";
import type { DraftStore } from "./draft-store";
import { deletion, type Edit, editsBetween, ownerOf, withEdits } from "./edits";
import { merge } from "./merge";
import { uniqueKeys } from "./names";

/** The edits that take a change back, given the rows as they are by then, and the rows whose later edits they overwrite. */
export type Reversal = (now: Row[]) => { edits: Edit[]; overwritten?: Row[] };

/** Takes back the change from `before` to `after`. It is a merge, so whatever was edited since then stays. */
export function reversalOf(before: Row[], after: Row[]): Reversal {
  const [old, changed] = [before, after].map((rows) => new Map(rows.map((row) => [row.id, row])));
  const made = editsBetween(before, after);
  return (now) => {
    const current = new Map(now.map((row) => [row.id, row]));
    const overwritten: Row[] = [];
    const edits = made.flatMap(({ id, kind, body }): Edit[] => {
      const [was, row] = [old?.get(id), current.get(id)];
      if (!was && row && !isSameJson(row.body, body)) overwritten.push(row);
      if (!was) return row ? [deletion(row)] : [];
      if (body === null) {
        const later = before.slice(before.indexOf(was) + 1);
        // Someone else may have brought it back, and worked on it.
        return row ? [] : [{ ...was, before: later.find((each) => each.kind === kind && current.has(each.id))?.id }];
      }
      if (!row) return [];
      const { value, overlaps } = merge(changed?.get(id)?.body, was.body, row.body, "mine");
      if (overlaps.length > 0) overwritten.push(row);
      return isSameJson(value, row.body) ? [] : [{ ...row, body: value } as Edit];
    });
    return { edits: [...edits, ...orphanedTests(now, edits)], overwritten };
  };
}

/** The tests and evals that were saved since for an item that goes. */
function orphanedTests(now: Row[], edits: Edit[]): Edit[] {
  const going = new Set(edits.filter(({ body }) => body === null).map(({ id }) => id));
  const tests = going.size === 0 ? [] : now.filter((row) => isCheck(row) && !going.has(row.id));
  return tests.filter((test) => going.has(ownerOf(now, test)?.id ?? "")).map(deletion);
}

/** Applies a reversal, unless that would give a name to a second row, or nothing is left to take back. */
export function takeBack(store: DraftStore, reversal: Reversal): "done" | "overwrote" | "nothing" | { clash: string } {
  const { rows } = store.getState();
  const { edits, overwritten = [] } = reversal(rows);
  const after = withEdits(rows, edits);
  const isEdited = ({ id }: Row): boolean => edits.some((edit) => edit.id === id);
  const taken = new Set(after.filter((row) => !isEdited(row)).flatMap(uniqueKeys));
  const clash = after.find((row) => isEdited(row) && uniqueKeys(row).some((key) => taken.has(key)));
  if (clash) return { clash: partName(clash) };
  if (edits.length === 0) return "nothing";
  // What is deleted goes to the earlier states anyway.
  store.setAside(overwritten.filter(({ id }) => after.some((row) => row.id === id)));
  store.edit(...edits);
  return overwritten.length > 0 ? "overwrote" : "done";
}

import { useRef } from "react";
import type { Row } from "@/runtime/definition/rows";
import { useServer } from "./draft-context";
import { type Edit, editsBetween, withEdits } from "./edits";
import { type Reversal, reversalOf } from "./undo";
import { offerUndo } from "./use-undoable";

/** The edits that rename something among these rows, with all that follows it. */
export type Rename = (rows: Row[], from: string, to: string) => Edit[];

interface RenameProps {
  value: string;
  onChange(name: string): void;
  /** With `quietly`, no Undo is offered. */
  onChanged(before: string, quietly?: boolean): void;
}

/**
 * The props of a `CheckedInput` that renames as it is typed, and offers to undo that when it is left. Each keystroke starts
 * again from the first name. Otherwise typing id_type would pass through id, and take along whatever names that.
 */
export function useRename(value: string, rename: Rename, remark?: (before: string) => string): RenameProps {
  const { store } = useServer();
  const typing = useRef<{ from: string; latest: string; reversal: Reversal }>(undefined);
  return {
    value,
    onChange(name) {
      const { rows } = store.getState();
      const { from = value, reversal } = typing.current?.latest === value ? typing.current : {};
      const before = reversal ? withEdits(rows, reversal(rows).edits) : rows;
      const after = name === from ? before : withEdits(before, rename(before, from, name));
      typing.current = name === from ? undefined : { from, latest: name, reversal: reversalOf(before, after) };
      store.edit(...editsBetween(rows, after));
    },
    onChanged(before, quietly) {
      const isMine = typing.current?.latest === value;
      typing.current = undefined;
      // It is renamed back, so that what has been written under the new name follows too.
      if (isMine && !quietly)
        offerUndo(store, `Renamed ${before} to ${value}${remark?.(before) ?? ""}`, (now) => ({
          edits: rename(now, value, before),
        }));
    },
  };
}

/** A rename of the row with this id, as it is among the rows by then. */
export const ofRow =
  <R extends Row>({ id }: R, rename: (rows: Row[], row: R, to: string, from: string) => Edit[]): Rename =>
  (rows, from, to) => {
    const row = rows.find((each) => each.id === id) as R | undefined;
    return row ? rename(rows, row, to, from) : [];
  };

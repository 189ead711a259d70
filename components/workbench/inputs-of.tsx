import type { ReactNode } from "react";
import { FixedValue } from "@/components/curate/fixed-value";
import { useServer } from "@/components/draft/draft-context";
import { type ItemRow, withEdits } from "@/components/draft/edits";
import { ofRow } from "@/components/draft/use-rename";
import { useUndoable } from "@/components/draft/use-undoable";
import { stillUsedBy, unfollowed } from "@/components/items/dependents";
import { type InputActions, NamedInputs } from "@/components/schema/named-inputs";
import { own } from "@/runtime/definition/json";
import { pagingInputs } from "@/runtime/definition/listed-schemas";
import { obstacleTo } from "@/runtime/references/rewrite";
import { changeInput, inputTarget } from "./input-edits";

/** Makes the lists inside edit this item's inputs together with what names them. */
export function InputsOf({ row, children }: { row: ItemRow; children: ReactNode }): ReactNode {
  const { store } = useServer();
  const undoable = useUndoable();
  const actions: InputActions = {
    rename: (within) => ofRow(row, (rows, item, to, from) => changeInput(rows, item, [...within, from], to)),
    remove(path) {
      const { rows } = store.getState();
      const edits = changeInput(rows, row, path, undefined);
      const left = withEdits(rows, edits);
      const item = left.find(({ id }) => id === row.id) as ItemRow;
      undoable(
        `Removed ${path.at(-1)}${stillUsedBy(left, inputTarget(item, path)) || unfollowed(left, inputTarget(item, path))}`,
        edits,
      );
    },
    remark: (path) => unfollowed(store.getState().rows, inputTarget(row, path)),
    source(name, open) {
      if (row.kind !== "tools") return null;
      if (pagingInputs(row.body).includes(name))
        return <p className="text-muted text-xs">Paging sets it. The model gets a cursor in its place.</p>;
      return (open || own(row.body.fixed, name) !== undefined) && <FixedValue row={row} name={name} />;
    },
    nameFault(path, name) {
      const written = obstacleTo(store.getState().rows, inputTarget(row, path), name)?.reference.written;
      return written && `${written} could not follow this name. Use letters, digits and _.`;
    },
  };
  return <NamedInputs value={actions}>{children}</NamedInputs>;
}

import { useServer } from "@/components/draft/draft-context";
import type { ItemRow } from "@/components/draft/edits";
import { useUndoable } from "@/components/draft/use-undoable";
import { handlerFields } from "./handler-edits";
import { withFields } from "./item-edits";

/** Changes fields of an item's handler, and with `more` fields of the item. It says so when that takes a hint away. */
export function useSetHandler(row: ItemRow): (fields: object, more?: object) => void {
  const { store } = useServer();
  const undoable = useUndoable();
  return (fields, more) => {
    const implied = handlerFields(row, { ...row.body.handler, ...fields });
    const edit = withFields(row, { ...more, ...implied });
    if (implied.annotations)
      undoable(`${row.body.name} may now change data, so its hints no longer call it safe`, [edit]);
    else store.edit(edit);
  };
}

import { toast } from "sonner";
import { useServer } from "@/components/draft/draft-context";
import type { Edit } from "@/components/draft/draft-store";
import { clashIn, undoEdits } from "./item-edits";

/** Makes edits that throw something away, and offers to undo them. */
export function useUndoableEdit(): (message: string, edits: Edit[]) => void {
  const { store } = useServer();
  return (message, edits) => {
    const before = store.getState().rows;
    const offer = (text: string, duration: number): void =>
      void toast(text, { duration, closeButton: true, action: { label: "Undo", onClick: undo } });
    function undo(): void {
      const { rows } = store.getState();
      const back = undoEdits(before, edits, rows);
      const clash = clashIn(rows, back);
      if (clash) offer(`${clash} is in use again. Rename the newer one, then undo.`, Number.POSITIVE_INFINITY);
      else store.edit(...back);
    }
    store.edit(...edits);
    offer(message, 10_000);
  };
}

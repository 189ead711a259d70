import { toast } from "sonner";
import { useServer } from "@/components/draft/draft-context";
import type { DraftStore, Edit } from "@/components/draft/draft-store";
import { clashIn, undoEdits } from "./item-edits";

/** Each draft's offers that have not been taken, the latest last. They outlive their toasts, for the palette. */
const offers = new WeakMap<DraftStore, { message: string; undo(): void }[]>();

export const lastUndo = (store: DraftStore): { message: string; undo(): void } | undefined => offers.get(store)?.at(-1);

/** `back` gives the edits that undo the change, from the rows as they are by then. */
export function offerUndo(store: DraftStore, message: string, back: () => Edit[]): void {
  const entry = { message, undo };
  const offer = (text: string, duration: number): string | number =>
    toast(text, { duration, closeButton: true, action: { label: "Undo", onClick: undo } });
  const shown = offer(message, 10_000);
  function undo(): void {
    const edits = back();
    const clash = clashIn(store.getState().rows, edits);
    if (clash)
      return void offer(`${clash} is in use again. Rename the newer one, then undo.`, Number.POSITIVE_INFINITY);
    store.edit(...edits);
    toast.dismiss(shown);
    offers.set(store, offers.get(store)?.filter((each) => each !== entry) ?? []);
  }
  offers.set(store, [...(offers.get(store) ?? []).slice(-50), entry]);
}

/** Makes edits that throw something away, and offers to undo them. */
export function useUndoableEdit(): (message: string, edits: Edit[]) => void {
  const { store } = useServer();
  return (message, edits) => {
    const before = store.getState().rows;
    store.edit(...edits);
    offerUndo(store, message, () => undoEdits(before, edits, store.getState().rows));
  };
}

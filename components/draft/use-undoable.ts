import { toast } from "sonner";
import { useServer } from "./draft-context";
import type { DraftStore } from "./draft-store";
import type { Edit } from "./edits";
import { type Reversal, reversalOf, takeBack } from "./undo";

interface Offer {
  message: string;
  undo(): void;
}

const MOST_OFFERS = 50;

/** Each draft's offers that have not been taken, the latest last. They outlive their toasts, for the palette. */
const offers = new WeakMap<DraftStore, Offer[]>();

export const lastUndo = (store: DraftStore): Offer | undefined => offers.get(store)?.at(-1);

export function offerUndo(store: DraftStore, message: string, reversal: Reversal): void {
  const offer = { message, undo };
  const show = (text: string, duration: number): string | number =>
    toast(text, { duration, closeButton: true, action: { label: "Undo", onClick: undo } });
  let shown = show(message, 10_000);
  let isTaken = false;
  function undo(): void {
    if (isTaken) return;
    toast.dismiss(shown);
    const outcome = takeBack(store, reversal);
    if (typeof outcome === "object") {
      shown = show(`${outcome.clash} is in use again. Rename the newer one, then undo.`, Number.POSITIVE_INFINITY);
      return;
    }
    isTaken = true;
    offers.set(store, offers.get(store)?.filter((each) => each !== offer) ?? []);
    if (outcome === "overwrote") toast("What was typed there since is kept under Versions, in Earlier drafts.");
    if (outcome === "nothing") toast("That has been changed again since, so nothing was undone.");
  }
  offers.set(store, [...(offers.get(store) ?? []).slice(-MOST_OFFERS), offer]);
}

/** Makes a change that throws something away, and offers to undo it. The change is edits, or a function that makes some. */
export function useUndoable(): (message: string, change: Edit[] | (() => void)) => void {
  const { store } = useServer();
  return (message, change) => {
    const before = store.getState().rows;
    if (Array.isArray(change)) store.edit(...change);
    else change();
    offerUndo(store, message, reversalOf(before, store.getState().rows));
  };
}

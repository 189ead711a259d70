import { toast } from "sonner";
import { useServer } from "@/components/draft/draft-context";
import type { Edit } from "@/components/draft/draft-store";
import { inverseOf } from "./item-edits";

/** Makes edits that throw something away, and offers to undo them. */
export function useUndoableEdit(): (message: string, edits: Edit[]) => void {
  const { store } = useServer();
  return (message, edits) => {
    const undo = inverseOf(store.getState().rows, edits);
    store.edit(...edits);
    toast(message, { duration: 10_000, action: { label: "Undo", onClick: () => store.edit(...undo) } });
  };
}

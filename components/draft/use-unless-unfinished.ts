import { toast } from "sonner";
import { useLeftovers } from "@/components/ui/unfinished";
import { partName, type Row } from "@/runtime/definition/rows";

/** The draft lacks what is not valid yet, so this asks before it acts on rows that show something else than they hold. */
export function useUnlessUnfinished(verb: "Run" | "Publish"): (rows: Row[], act: () => void) => void {
  const { has } = useLeftovers();
  return (rows, act) => {
    const row = rows.find(({ id }) => has(id));
    if (!row) {
      toast.dismiss(verb);
      return act();
    }
    toast.warning(`A field of ${partName(row)} is not valid yet, so it is not saved.`, {
      id: verb,
      duration: 10_000,
      action: { label: `${verb} without it`, onClick: act },
    });
  };
}

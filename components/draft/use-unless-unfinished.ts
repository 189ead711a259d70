import { toast } from "sonner";
import { useLeftovers } from "@/components/ui/unfinished";
import { partName, type Row } from "@/runtime/definition/rows";

/** What the author chose to go on without. They are asked again once it changes. */
const waived = new Set<string>();

/** The draft lacks what is not valid yet, so this asks before it acts on rows that show something else than they hold. */
export function useUnlessUnfinished(verb: "Run" | "Publish"): (rows: Row[], act: () => void) => void {
  const { has, all } = useLeftovers();
  const mark = ({ id }: Row): string => JSON.stringify([verb, id, all(id)]);
  return (rows, act) => {
    const unfinished = rows.filter((each) => has(each.id) && !waived.has(mark(each)));
    const [row] = unfinished;
    if (!row) {
      toast.dismiss(verb);
      return act();
    }
    toast.warning(`A field of ${partName(row)} is not valid yet, so it is not saved.`, {
      id: verb,
      duration: 10_000,
      action: {
        label: `${verb} without it`,
        onClick() {
          for (const each of unfinished) waived.add(mark(each));
          act();
        },
      },
    });
  };
}

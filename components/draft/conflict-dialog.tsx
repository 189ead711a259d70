import type { ReactNode } from "react";
import { toast } from "sonner";
import { fieldLabel } from "@/components/api/field-label";
import { Button } from "@/components/ui/button";
import { Copyable } from "@/components/ui/copy";
import { Dialog } from "@/components/ui/dialog";
import { DifferenceLines } from "@/components/ui/difference-list";
import { isObject, own } from "@/runtime/definition/json";
import { useDraft, useServer } from "./draft-context";
import type { Side } from "./merge";
import type { Overlap } from "./reconcile";

const SIDES = [
  ["mine", "Yours, not saved yet"],
  ["theirs", "Theirs, as it is saved"],
] as const;

/** An entry of a list is found by its name, or else by its place. */
function valueAt(value: unknown, key: string): unknown {
  if (!Array.isArray(value)) return isObject(value) ? own(value, key) : undefined;
  return value.find((entry) => isObject(entry) && entry.name === key) ?? value[Number(key)];
}

function textOf(value: unknown): string {
  if (value === undefined || value === null) return "(deleted)";
  return typeof value === "string" ? value : JSON.stringify(value, null, 2);
}

/** Each field that both changed, with what each side has there. */
function fieldsOf(overlaps: Overlap[]): ({ label: string } & Record<Side, string>)[] {
  const fields = overlaps.flatMap(({ kind, fields: paths, ...sides }) =>
    paths.map((path) => {
      const at = kind === "files" && path.length === 0 ? ["source"] : path;
      const text = (side: Side): string => textOf(at.reduce(valueAt, sides[side]));
      return { label: fieldLabel(at) || `The whole ${kind.slice(0, -1)}`, mine: text("mine"), theirs: text("theirs") };
    }),
  );
  return [...new Map(fields.map((field) => [JSON.stringify(field), field])).values()];
}

export function ConflictDialog(): ReactNode {
  const { store } = useServer();
  const [conflict] = useDraft().conflicts;
  if (!conflict) return null;
  const fields = fieldsOf(conflict.overlaps);
  const keep = (side: Side): void => {
    store.resolve(conflict, side);
    toast(`${side === "mine" ? "Theirs" : "Yours"} is kept under Versions, in Earlier drafts.`);
  };
  return (
    <Dialog
      key={conflict.family}
      title={`Someone else changed ${conflict.subject}`}
      lead="You both changed what is below. Everything else is merged, and the side that you do not keep goes to Earlier drafts."
      wide
    >
      {fields.map(({ label, ...texts }) => (
        <section key={label + texts.mine} aria-label={label} className="space-y-2">
          <h3 className="font-medium">{label}</h3>
          <div className="grid grid-cols-2 gap-3">
            {SIDES.map(([side, heading]) => (
              <div key={side} className="min-w-0">
                <h4 className="mb-1 font-medium text-muted text-xs">{heading}</h4>
                <Copyable label={side} text={texts[side]} className="max-h-56 overflow-auto" />
              </div>
            ))}
          </div>
          {texts.mine.includes("\n") && texts.theirs.includes("\n") && (
            <section aria-label="Difference" className="max-h-56 overflow-y-auto rounded-md border bg-page">
              <p className="px-3 py-1 text-muted text-xs">− theirs, + yours</p>
              <DifferenceLines before={texts.theirs} after={texts.mine} />
            </section>
          )}
        </section>
      ))}
      <div className="grid grid-cols-2 gap-3">
        {SIDES.map(([side]) => (
          // The next conflict's button is in the same place, so a double click must not answer that too.
          <Button key={side} onClick={({ detail }) => detail < 2 && keep(side)}>
            Keep {side}
          </Button>
        ))}
      </div>
    </Dialog>
  );
}

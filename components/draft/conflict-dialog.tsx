import type { ReactNode } from "react";
import { DifferenceLines } from "@/components/import/difference-list";
import { Button } from "@/components/ui/button";
import { Copyable } from "@/components/ui/copy";
import { Dialog } from "@/components/ui/dialog";
import { type Part, partName } from "@/runtime/definition/rows";
import { useDraft, useServer } from "./draft-context";
import type { Conflict } from "./draft-store";

function textOf({ kind }: Conflict, body: unknown): string {
  if (body === null) return "(deleted)";
  return kind === "files" ? (body as { source: string }).source : JSON.stringify(body, null, 2);
}

export function ConflictDialog(): ReactNode {
  const { store } = useServer();
  const [conflict] = useDraft().conflicts;
  if (!conflict) return null;
  const subject =
    partName({ kind: conflict.kind, body: conflict.mine ?? conflict.theirs } as Part) || "the server's details";
  return (
    <Dialog
      title={`Someone else changed ${subject}`}
      lead="They saved it while you were editing. Copy what you need, then choose the one to keep."
      wide
    >
      <section aria-label="Difference" className="max-h-56 overflow-y-auto rounded-md border bg-page">
        <p className="px-3 py-1 text-muted text-xs">− theirs, + mine</p>
        <DifferenceLines before={textOf(conflict, conflict.theirs)} after={textOf(conflict, conflict.mine)} />
      </section>
      <div className="grid grid-cols-2 gap-3">
        {(["mine", "theirs"] as const).map((side) => (
          <div key={side} className="min-w-0 space-y-2">
            <Copyable label={side} text={textOf(conflict, conflict[side])} className="h-56 overflow-auto" />
            <Button className="w-full" onClick={() => store.resolve(conflict.id, side)}>
              Keep {side}
            </Button>
          </div>
        ))}
      </div>
    </Dialog>
  );
}

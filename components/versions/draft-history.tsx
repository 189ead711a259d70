import { type ReactNode, useState } from "react";
import { useServerData } from "@/components/api/server-data";
import type { EarlierState } from "@/components/api/types";
import { EditorsOnly } from "@/components/draft/editors-only";
import { Button } from "@/components/ui/button";
import { Line, List, Section, Time } from "@/components/ui/layout";
import { Loaded } from "@/components/ui/states";
import { RestoreDialog } from "./restore-dialog";

export function DraftHistory(): ReactNode {
  const [chosen, setChosen] = useState<EarlierState>();
  return (
    <Section
      title="Earlier drafts"
      lead="One is kept for every two minutes of editing, before each deletion or import, and for the side of a conflict that was not kept."
    >
      <Loaded query={useServerData("history")}>
        {({ states }) =>
          states.length === 0 ? (
            <p className="text-muted">The draft has not been changed yet.</p>
          ) : (
            <List>
              {states.map((state) => (
                <Line key={state.revision}>
                  <span className="min-w-0 flex-1 truncate">
                    <span className="text-muted">Before a change to </span>
                    {state.changed.slice(0, 3).join(", ") || "the order"}
                    {state.changed.length > 3 && ` and ${state.changed.length - 3} more`}
                    {state.agent && <span className="text-muted"> by {state.agent}</span>}
                  </span>
                  <Time at={state.until} />
                  <EditorsOnly>
                    <Button onClick={() => setChosen(state)}>Restore…</Button>
                  </EditorsOnly>
                </Line>
              ))}
            </List>
          )
        }
      </Loaded>
      {chosen && <RestoreDialog source={chosen} onClose={() => setChosen(undefined)} />}
    </Section>
  );
}

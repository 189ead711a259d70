import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { api } from "@/components/api/client";
import { useDraftRequest, useServerData } from "@/components/api/server-data";
import type { EarlierState } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { EditorsOnly } from "@/components/draft/editors-only";
import { DifferenceList } from "@/components/import/difference-list";
import { differences } from "@/components/import/differences";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { List, Section, Time } from "@/components/ui/layout";
import { Loaded, Notice } from "@/components/ui/states";
import type { Definition } from "@/runtime/definition/types";

function RestoreDialog({ state, onClose }: { state: EarlierState; onClose(): void }): ReactNode {
  const { name } = useServer();
  const { definition } = useDraft();
  const request = useDraftRequest();
  const path = `/servers/${name}/history/${state.revision}`;
  const earlier = useQuery({ queryKey: [path], queryFn: () => api<Definition>("GET", path), gcTime: 0 });
  const restore = useMutation({
    mutationFn: () => request(() => api("POST", path)),
    onSuccess() {
      toast("The draft is restored");
      onClose();
    },
  });
  return (
    <Dialog
      title="Restore this draft?"
      lead="These changes would be made. The draft as it is now stays in this list."
      wide
      onClose={onClose}
    >
      <Loaded query={earlier}>
        {(then) => {
          const found = differences(definition, then);
          return found.length > 0 ? (
            <DifferenceList differences={found} />
          ) : (
            <Notice>It is the same as the draft.</Notice>
          );
        }}
      </Loaded>
      {restore.error && <Notice tone="bad">{restore.error.message}</Notice>}
      <DialogActions>
        <Button onClick={onClose}>Cancel</Button>
        <Button variant="primary" busy={restore.isPending} onClick={() => restore.mutate()}>
          Restore
        </Button>
      </DialogActions>
    </Dialog>
  );
}

export function DraftHistory(): ReactNode {
  const [chosen, setChosen] = useState<EarlierState>();
  return (
    <Section
      title="Earlier drafts"
      lead="One is kept for every two minutes of editing, and before each deletion or import."
    >
      <Loaded query={useServerData("history")}>
        {({ states }) =>
          states.length === 0 ? (
            <p className="text-muted">The draft has not been changed yet.</p>
          ) : (
            <List>
              {states.map((state) => (
                <li key={state.revision} className="flex h-12 items-center gap-4 px-4">
                  <span className="min-w-0 flex-1 truncate">
                    <span className="text-muted">Before a change to </span>
                    {state.changed.slice(0, 3).join(", ") || "the order"}
                    {state.changed.length > 3 && ` and ${state.changed.length - 3} more`}
                  </span>
                  <Time at={state.until} />
                  <EditorsOnly>
                    <Button onClick={() => setChosen(state)}>Restore…</Button>
                  </EditorsOnly>
                </li>
              ))}
            </List>
          )
        }
      </Loaded>
      {chosen && <RestoreDialog state={chosen} onClose={() => setChosen(undefined)} />}
    </Section>
  );
}

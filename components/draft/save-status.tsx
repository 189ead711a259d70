import { useOffline } from "next/offline";
import { type ReactNode, useEffect, useState } from "react";
import { useServerData } from "@/components/api/server-data";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/dialog";
import { listed } from "@/components/ui/listed";
import { useDraft, useServer } from "./draft-context";
import { isPassing } from "./draft-store";

const SETTLE_MS = 1_000;

export function SaveStatus(): ReactNode {
  const { unsaved, failure, revision } = useDraft();
  const offline = useOffline();
  const { data, refetch } = useServerData("versions");
  const paused = useServerData("settings").data?.paused;
  const live = data?.versions.find((version) => version.live);
  // A save counts as a change until the studio has compared it, which it is asked to do once the typing pauses.
  const isUncompared = live && data && data.draft.revision < revision;
  useEffect(() => {
    const timer = isUncompared && !unsaved ? setTimeout(refetch, SETTLE_MS) : undefined;
    return () => clearTimeout(timer);
  }, [isUncompared, unsaved, refetch]);
  return (
    <p
      role="status"
      aria-label="Save status"
      className="mr-1 min-w-0 truncate text-muted max-md:order-1 max-md:basis-full max-md:text-xs"
    >
      {failure ? <span className="text-bad">Not saved</span> : unsaved ? "Saving…" : "Saved"}
      {data && ` · ${live ? `${paused ? "paused at" : "live"} v${live.number}` : "not published"}`}
      {offline && <span className="text-warn"> · offline</span>}
      {live && (unsaved || isUncompared || data?.draft.edited) && " · unpublished changes"}
    </p>
  );
}

export function UnsavedBanner(): ReactNode {
  const { store } = useServer();
  const { failure, refused } = useDraft();
  const [asking, setAsking] = useState(false);
  // A conflict has its dialog, and the end of a session has its own banner.
  if (!failure || failure.code === "conflict" || failure.status === 401) return null;
  const subject = listed(refused, 4);
  const discard = (): void => {
    setAsking(false);
    store.discard();
  };
  return (
    <div role="alert" className="flex items-center gap-3 border-b bg-warn/10 px-4 py-1.5 text-warn">
      <p className="flex-1">
        {subject
          ? `Your edits to ${subject} are not saved. ${failure.message} They are kept in this browser, and all others are saved.`
          : `${failure.message} Your edits are kept in this browser${isPassing(failure) ? ", and are saved as soon as it is back" : ""}.`}
      </p>
      {!isPassing(failure) && <Button onClick={() => setAsking(true)}>Discard…</Button>}
      {asking && (
        <ConfirmDialog
          title={subject ? `Discard your unsaved edits to ${subject}?` : "Discard all your unsaved edits?"}
          lead={
            subject
              ? "They go to Earlier drafts, under Versions, unless they are too large."
              : "The studio cannot keep them, so copy what you need first."
          }
          action="Discard"
          onConfirm={discard}
          onClose={() => setAsking(false)}
        />
      )}
    </div>
  );
}

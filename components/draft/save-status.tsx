import { useOffline } from "next/offline";
import type { ReactNode } from "react";
import { useServerData } from "@/components/api/server-data";
import { Button } from "@/components/ui/button";
import { useDraft, useServer } from "./draft-context";

export function SaveStatus(): ReactNode {
  const { unsaved, failure, revision } = useDraft();
  const offline = useOffline();
  const versions = useServerData("versions").data?.versions;
  const paused = useServerData("settings").data?.paused;
  const live = versions?.find((version) => version.live);
  const edited = live && (unsaved || live.draftRevision !== revision);
  return (
    <p role="status" aria-label="Save status" className="mr-1 min-w-0 truncate text-muted">
      {failure ? <span className="text-bad">Not saved</span> : unsaved ? "Saving…" : "Saved"}
      {versions && ` · ${live ? `${paused ? "paused at" : "live"} v${live.number}` : "not published"}`}
      {offline && <span className="text-warn"> · offline</span>}
      {edited && " · unpublished changes"}
    </p>
  );
}

export function UnsavedBanner(): ReactNode {
  const { store } = useServer();
  const { failure } = useDraft();
  if (!failure || failure.code === "conflict") return null;
  const passing = failure.status === 0 || failure.status >= 500;
  return (
    <div role="alert" className="flex items-center gap-3 border-b bg-warn/10 px-4 py-1.5 text-warn">
      {failure.status === 401 ? (
        <p>
          You are signed out. Your edits are kept in this browser, and are saved once you{" "}
          <a href="/sign-in" target="_blank" rel="noreferrer" className="underline">
            sign in again
          </a>
          .
        </p>
      ) : (
        <p className="flex-1">
          {failure.message} Your edits are kept in this browser{passing && ", and are saved as soon as it is back"}.
        </p>
      )}
      {!passing && failure.status !== 401 && (
        <Button onClick={() => store.discardUnsaved()}>Discard unsaved edits</Button>
      )}
    </div>
  );
}

import { type ReactNode, useState } from "react";
import { useServerAction } from "@/components/api/server-data";
import { IssueList } from "@/components/publish/issue-list";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/dialog";
import type { Issue } from "@/runtime/definition/json";

/** A rollback is often urgent, so it asks only if that version's calls may fail. */
export function MakeLiveButton({ number }: { number: number }): ReactNode {
  const check = useServerAction<{ warnings: Issue[] }>();
  const change = useServerAction();
  const [warnings, setWarnings] = useState<Issue[]>();
  const makeLive = (): void => {
    setWarnings(undefined);
    change.mutate({ method: "PUT", path: "live", body: { number } });
  };
  const begin = (): void =>
    check.mutate(
      { method: "GET", path: `versions/${number}/warnings` },
      { onSuccess: (found) => (found.warnings.length > 0 ? setWarnings(found.warnings) : makeLive()) },
    );
  return (
    <>
      <Button aria-label={`Make v${number} live`} busy={check.isPending || change.isPending} onClick={begin}>
        Make live
      </Button>
      {warnings && (
        <ConfirmDialog
          title={`Make v${number} live anyway?`}
          lead="Look at what would change for its callers."
          action="Make it live"
          onConfirm={makeLive}
          onClose={() => setWarnings(undefined)}
        >
          <IssueList issues={warnings} />
        </ConfirmDialog>
      )}
    </>
  );
}

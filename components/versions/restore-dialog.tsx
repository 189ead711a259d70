import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { type ApiError, api } from "@/components/api/client";
import { readDraft, useDraftRequest } from "@/components/api/server-data";
import { useServer } from "@/components/draft/draft-context";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { DifferenceList } from "@/components/ui/difference-list";
import { Checkbox } from "@/components/ui/inputs";
import { Loaded, Notice } from "@/components/ui/states";
import { differences } from "@/runtime/definition/differences";
import { withTestsOf } from "@/runtime/definition/saved-test";
import type { Definition } from "@/runtime/definition/types";

interface RestoreDialogProps {
  /** A published version, or one of the draft's earlier states. */
  source: { version: number } | { revision: number };
  onClose(): void;
}

/** Shows what a restore would change, and restores only if the draft is still what was compared. */
export function RestoreDialog({ source, onClose }: RestoreDialogProps): ReactNode {
  const { name, store } = useServer();
  const request = useDraftRequest();
  const [keepTests, setKeepTests] = useState(true);
  const version = "version" in source && source.version;
  const path = `/servers/${name}/${"version" in source ? `versions/${version}` : `history/${source.revision}`}`;
  const compared = useQuery({
    queryKey: ["/restore", path],
    async queryFn() {
      await store.flush();
      return { draft: await readDraft(name), earlier: await api<Definition>("GET", path) };
    },
    gcTime: 0,
    refetchOnWindowFocus: false,
  });
  const restore = useMutation<unknown, ApiError, string>({
    mutationFn: (tag) =>
      request(() =>
        api("POST", version ? `${path}/restore?keepTests=${keepTests}` : path, undefined, { "if-match": tag }),
      ),
    onSuccess() {
      toast(version ? `The draft is now v${version}` : "The draft is restored");
      onClose();
    },
    onError: ({ status }) => status === 412 && compared.refetch(),
  });
  return (
    <Dialog
      title={version ? `Restore v${version} into the draft?` : "Restore this draft?"}
      lead="These changes would be made. The draft as it is now goes to Earlier drafts, and callers notice nothing."
      wide
      onClose={onClose}
    >
      <Loaded query={compared}>
        {({ draft, earlier }) => {
          const withTests = version ? withTestsOf(draft.definition, earlier) : earlier;
          const newer = (["tests", "evals"] as const).flatMap((list) => {
            const [count, noun] = [
              (withTests[list]?.length ?? 0) - (earlier[list]?.length ?? 0),
              list === "tests" ? "saved test" : "eval",
            ];
            return count === 0 ? [] : [count === 1 ? noun : `${count} ${noun}s`];
          });
          const found = differences(draft.definition, keepTests ? withTests : earlier);
          return (
            <>
              {found.length > 0 ? (
                <DifferenceList differences={found} />
              ) : (
                <Notice>It is the same as the draft.</Notice>
              )}
              {newer.length > 0 && (
                <Checkbox checked={keepTests} onChange={({ target }) => setKeepTests(target.checked)}>
                  Keep the {newer.join(" and the ")} that v{version} does not have
                </Checkbox>
              )}
            </>
          );
        }}
      </Loaded>
      {restore.error && (
        <Notice tone="bad">
          {restore.error.status === 412
            ? "The draft has just changed. Look at the differences again."
            : restore.error.message}
        </Notice>
      )}
      <DialogActions>
        <Button onClick={onClose}>Cancel</Button>
        <Button
          variant="primary"
          busy={restore.isPending}
          disabled={!compared.data}
          onClick={() => compared.data && restore.mutate(compared.data.draft.tag)}
        >
          Restore
        </Button>
      </DialogActions>
    </Dialog>
  );
}

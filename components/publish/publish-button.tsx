import { useMutation, useQueryClient } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type ApiError, api } from "@/components/api/client";
import { useServerAction } from "@/components/api/server-data";
import type { KeyView, SettingsView } from "@/components/api/types";
import { ConnectDetails } from "@/components/connect/connect-details";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { Button } from "@/components/ui/button";
import { ConfirmDialog, Dialog, DialogActions } from "@/components/ui/dialog";
import { List } from "@/components/ui/layout";
import { rowFinder } from "@/components/workbench/links";
import { partName } from "@/runtime/definition/rows";

interface Published {
  number: number;
  /** The first publish of a server that needs a key makes one. */
  key?: string;
}

async function firstKey(name: string): Promise<string | undefined> {
  const { access } = await api<SettingsView>("GET", `/servers/${name}/settings`);
  const { keys } = await api<{ keys: KeyView[] }>("GET", `/servers/${name}/keys`);
  if (access !== "key" || keys.length > 0) return undefined;
  return (await api<{ key: string }>("POST", `/servers/${name}/keys`, { label: "First key" })).key;
}

function PublishedDialog({
  published: { number, key },
  onClose,
}: {
  published: Published;
  onClose(): void;
}): ReactNode {
  const create = useServerAction<{ key: string }>();
  const newKey = key ?? create.data?.key;
  const onClick = (): void => create.mutate({ method: "POST", path: "keys", body: { label: `Made with v${number}` } });
  return (
    <Dialog
      title={`Version ${number} is live`}
      lead="Later edits leave it alone until you publish again."
      wide
      sticky={Boolean(newKey)}
      onClose={onClose}
    >
      <ConnectDetails newKey={newKey} createKey={{ busy: create.isPending, onClick }} />
      <DialogActions>
        <Button variant="primary" autoFocus onClick={onClose}>
          Done
        </Button>
      </DialogActions>
    </Dialog>
  );
}

export function IssueList({ error }: { error: ApiError }): ReactNode {
  const find = rowFinder(useDraft().rows);
  const issues = error.issues.length > 0 ? error.issues : [{ path: "", message: error.message }];
  return (
    <div className="max-h-72 overflow-y-auto">
      <List>
        {issues.map(({ path, message }) => {
          const row = error.code === "needs_force" || path.startsWith("/files") ? undefined : find(path);
          return (
            <li key={path + message} className="wrap-anywhere px-3 py-2">
              {row && <span className="font-mono text-muted text-xs">{partName(row)}: </span>}
              {message}
            </li>
          );
        })}
      </List>
    </div>
  );
}

export function PublishButton(): ReactNode {
  const { name, store } = useServer();
  const client = useQueryClient();
  const { mutate, reset, data, error, isPending } = useMutation<Published, ApiError, boolean>({
    async mutationFn(force) {
      await store.flush();
      const { number } = await api<Published>("POST", `/servers/${name}/versions`, { force });
      // The version is live either way, and the dialog offers to make a key.
      return { number, key: await firstKey(name).catch(() => undefined) };
    },
    onSuccess: () => Promise.all([store.refresh().catch(() => {}), client.invalidateQueries({ queryKey: [name] })]),
  });
  return (
    <>
      <Button variant="primary" data-command="Publish" busy={isPending} onClick={() => mutate(false)}>
        Publish
      </Button>
      {data && <PublishedDialog published={data} onClose={reset} />}
      {error?.code === "needs_force" ? (
        <ConfirmDialog
          title="Publish anyway?"
          lead="This could break callers."
          action="Publish anyway"
          onConfirm={() => mutate(true)}
          onClose={reset}
        >
          <IssueList error={error} />
        </ConfirmDialog>
      ) : (
        error && (
          <Dialog
            title="Not published"
            lead="Nothing has changed for callers. Fix this, then publish again."
            onClose={reset}
          >
            <IssueList error={error} />
          </Dialog>
        )
      )}
    </>
  );
}

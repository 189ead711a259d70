import { useMutation, useQueryClient } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type ApiError, api } from "@/components/api/client";
import { useServerAction } from "@/components/api/server-data";
import type { DescriptionChange, KeyView, ReleaseReview, SettingsView } from "@/components/api/types";
import { ConnectDetails } from "@/components/connect/connect-details";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { useUnlessUnfinished } from "@/components/draft/use-unless-unfinished";
import { DifferenceList } from "@/components/import/difference-list";
import { Button } from "@/components/ui/button";
import { ConfirmDialog, Dialog, DialogActions } from "@/components/ui/dialog";
import { List } from "@/components/ui/layout";
import { rowFinder } from "@/components/workbench/links";
import { partName } from "@/runtime/definition/rows";

interface Published {
  number: number;
  descriptions: DescriptionChange[];
  /** The first publish of a server that needs a key makes one. */
  key?: string;
}

async function firstKey(name: string): Promise<string | undefined> {
  const { access } = await api<SettingsView>("GET", `/servers/${name}/settings`);
  const { keys } = await api<{ keys: KeyView[] }>("GET", `/servers/${name}/keys`);
  if (access !== "key" || keys.length > 0) return undefined;
  return (await api<{ key: string }>("POST", `/servers/${name}/keys`, { label: "First key" })).key;
}

function Descriptions({ changes = [] }: { changes: DescriptionChange[] | undefined }): ReactNode {
  if (changes.length === 0) return null;
  return (
    <div>
      <h3 className="mb-1 font-medium text-muted text-xs">Changed descriptions, which steer the model</h3>
      <DifferenceList differences={changes} />
    </div>
  );
}

function PublishedDialog({
  published: { number, key, descriptions },
  onClose,
}: {
  published: Published;
  onClose(): void;
}): ReactNode {
  const create = useServerAction<{ key: string }>();
  const newKey = key ?? create.data?.key;
  const make = async (label: string): Promise<string> =>
    (await create.mutateAsync({ method: "POST", path: "keys", body: { label } })).key;
  return (
    <Dialog
      title={`Version ${number} is live`}
      lead="Later edits leave it alone until you publish again."
      wide
      sticky={Boolean(newKey)}
      onClose={onClose}
    >
      <Descriptions changes={descriptions} />
      <ConnectDetails newKey={newKey} createKey={{ busy: create.isPending, create: make }} />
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
      const published = await api<Published>("POST", `/servers/${name}/versions`, { force });
      // The version is live either way, and the dialog offers to make a key.
      return { ...published, key: await firstKey(name).catch(() => undefined) };
    },
    onSuccess: () => Promise.all([store.refresh().catch(() => {}), client.invalidateQueries({ queryKey: [name] })]),
  });
  const { renames = [], descriptions } = (error?.details ?? {}) as Partial<ReleaseReview>;
  const unlessUnfinished = useUnlessUnfinished("Publish");
  const keepOldNames = (): void => {
    for (const { from, to } of renames) {
      const row = store.getState().rows.find((each) => each.kind === "tools" && each.body.name === to);
      if (row?.kind === "tools")
        store.edit({ ...row, body: { ...row.body, aliases: [...(row.body.aliases ?? []), from] } });
    }
    mutate(false);
  };
  return (
    <>
      <Button
        variant="primary"
        data-command="Publish"
        busy={isPending}
        onClick={() => unlessUnfinished(store.getState().rows, () => mutate(false))}
      >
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
          wide
        >
          <IssueList error={error} />
          {renames.length > 0 && (
            <div className="flex items-center gap-3">
              <p className="min-w-0 flex-1 text-muted">
                Hosts keep calling a tool by its old name: {renames.map(({ from, to }) => `${from} → ${to}`).join(", ")}
                .
              </p>
              <Button variant="primary" onClick={keepOldNames}>
                Keep the old {renames.length === 1 ? "name" : "names"} working
              </Button>
            </div>
          )}
          <Descriptions changes={descriptions} />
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

import { useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useRef, useState } from "react";
import { type ApiError, api } from "@/components/api/client";
import { reloadServer } from "@/components/api/server-data";
import type { KeyView, Published, PublishReview, SettingsView } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";
import { useUnlessUnfinished } from "@/components/draft/use-unless-unfinished";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { useUnfinished } from "@/components/ui/unfinished";
import { IssueList, issuesOf } from "./issue-list";
import { PublishedDialog } from "./published-dialog";
import { ReviewDialog } from "./review-dialog";

type Step = { review: PublishReview; isRenewed: boolean } | { number: number; firstKey?: string } | { error: ApiError };

/** A server that needs a key gets one with its first version. After that, having none is its editors' choice. */
async function makeFirstKey(name: string): Promise<string | undefined> {
  const { access } = await api<SettingsView>("GET", `/servers/${name}/settings`);
  const { keys } = await api<{ keys: KeyView[] }>("GET", `/servers/${name}/keys`);
  if (access !== "key" || keys.length > 0) return undefined;
  return (await api<{ key: string }>("POST", `/servers/${name}/keys`, { label: "First key" })).key;
}

export function PublishButton(): ReactNode {
  const { name, store } = useServer();
  const client = useQueryClient();
  const unlessUnfinished = useUnlessUnfinished("Publish");
  const [step, setStep] = useState<Step>();
  const [note, setNote] = useUnfinished("publish note", "");
  const [busy, setBusy] = useState(false);
  // A second click can come before the button is drawn as busy.
  const isRunning = useRef(false);
  const run = async (work: () => Promise<Step>): Promise<void> => {
    if (isRunning.current) return;
    isRunning.current = true;
    setBusy(true);
    setStep(await work().catch((error: ApiError) => ({ error })));
    isRunning.current = false;
    setBusy(false);
  };

  const review = async (isRenewed = false): Promise<Step> => {
    await store.flush();
    const found = await api<PublishReview>("POST", `/servers/${name}/reviews`);
    // A first version replaces nothing, so it goes out at once unless something is amiss or there are evals to show.
    const isPlain = found.replaces === null && found.concerns.length + found.warnings.length === 0;
    if (isPlain && found.evals === undefined && !isRenewed) return publish(found);
    await store.refresh();
    return { review: found, isRenewed };
  };
  const publish = async ({ tag, replaces, concerns }: PublishReview): Promise<Step> => {
    const body = { note: note.trim() || undefined, force: concerns.length > 0, replaces };
    let published: Published;
    try {
      published = await api("POST", `/servers/${name}/versions`, body, { "if-match": tag });
    } catch (error) {
      if ([409, 412].includes((error as ApiError).status)) return review(true);
      throw error;
    }
    setNote("");
    // The version is live either way, and the dialog offers to make a key.
    const firstKey = published.number === 1 ? await makeFirstKey(name).catch(() => undefined) : undefined;
    await Promise.all([store.refresh().catch(() => {}), reloadServer(client, name)]);
    return { number: published.number, firstKey };
  };
  const keepOldNames = ({ renames }: PublishReview): Promise<Step> => {
    for (const { from, to } of renames) {
      const row = store.getState().rows.find((each) => each.kind === "tools" && each.body.name === to);
      if (row?.kind === "tools")
        store.edit({ ...row, body: { ...row.body, aliases: [...(row.body.aliases ?? []), from] } });
    }
    return review();
  };

  const close = (): void => setStep(undefined);
  return (
    <>
      <Button
        variant="primary"
        data-command="Publish"
        busy={busy}
        onClick={() => unlessUnfinished(store.getState().rows, () => run(review))}
      >
        Publish
      </Button>
      {step && "review" in step && (
        <ReviewDialog
          {...step}
          note={note}
          busy={busy}
          onNote={setNote}
          onKeepNames={() => run(() => keepOldNames(step.review))}
          onConfirm={() => run(() => publish(step.review))}
          onClose={close}
        />
      )}
      {step && "number" in step && <PublishedDialog number={step.number} firstKey={step.firstKey} onClose={close} />}
      {step && "error" in step && (
        <Dialog
          title={step.error.status === 0 ? "The studio did not answer" : "Not published"}
          lead={
            step.error.status === 0
              ? "Once it is back, Versions shows whether this was published."
              : "Nothing has changed for callers. Fix this, then publish again."
          }
          onClose={close}
        >
          <IssueList issues={issuesOf(step.error)} named />
        </Dialog>
      )}
    </>
  );
}

import type { ReactNode } from "react";
import type { PublishReview } from "@/components/api/types";
import { Rate } from "@/components/evals/outcomes";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { DifferenceList } from "@/components/ui/difference-list";
import { Field, Input } from "@/components/ui/inputs";
import { Time } from "@/components/ui/layout";
import { Badge, Notice } from "@/components/ui/states";
import { IssueList } from "./issue-list";

interface ReviewDialogProps {
  review: PublishReview;
  /** What was confirmed has changed since, so this is a second review. */
  isRenewed: boolean;
  note: string;
  busy: boolean;
  onNote(note: string): void;
  onKeepNames(): void;
  onConfirm(): void;
  onClose(): void;
}

export function ReviewDialog({ review, isRenewed, note, busy, ...on }: ReviewDialogProps): ReactNode {
  const { concerns, warnings, renames, descriptions, changed, replaces, evals } = review;
  const issues = [...concerns, ...warnings];
  return (
    <Dialog
      title={issues.length > 0 ? "Publish anyway?" : "Publish these changes?"}
      lead={
        replaces === null
          ? "The draft becomes the first version."
          : `The draft takes the place of v${replaces} for callers.`
      }
      wide
      sticky={note !== ""}
      onClose={on.onClose}
    >
      {isRenewed && (
        <Notice tone="warn">
          The draft or the live version has just changed, so nothing was published. Look again.
        </Notice>
      )}
      {issues.length > 0 && <IssueList issues={issues} />}
      {renames.length > 0 && (
        <div className="flex flex-wrap items-center gap-3">
          <p className="min-w-48 flex-1 text-muted">
            Hosts keep calling a tool by its old name: {renames.map(({ from, to }) => `${from} → ${to}`).join(", ")}.
          </p>
          <Button variant="primary" disabled={busy} onClick={on.onKeepNames}>
            Keep the old {renames.length === 1 ? "name" : "names"} working
          </Button>
        </div>
      )}
      {evals !== undefined && (
        <section aria-label="Evals">
          <h3 className="mb-1 font-medium text-muted text-xs">Evals</h3>
          {evals ? (
            <p className="flex flex-wrap items-center gap-2">
              <Rate tally={evals} />
              {evals.stale && <Badge tone="warn">Stale: the tools or evals have changed since</Badge>}
              <span className="wrap-anywhere text-muted">
                {evals.models.join(", ")}, at <Time at={evals.at} />
              </span>
            </p>
          ) : (
            <p>They have not been run.</p>
          )}
        </section>
      )}
      {changed.length > 0 && (
        <section aria-label="Changes">
          <h3 className="mb-1 font-medium text-muted text-xs">Changes</h3>
          <p className="wrap-anywhere max-h-24 overflow-y-auto">{changed.join(", ")}</p>
        </section>
      )}
      {descriptions.length > 0 && (
        <div>
          <h3 className="mb-1 font-medium text-muted text-xs">Changed descriptions, which steer the model</h3>
          <DifferenceList differences={descriptions} />
        </div>
      )}
      <form
        className="space-y-4"
        onSubmit={(event) => {
          event.preventDefault();
          on.onConfirm();
        }}
      >
        <Field label="Note" hint="Optional. It is shown under Versions.">
          {(id) => (
            <Input
              id={id}
              autoFocus={issues.length === 0}
              maxLength={2_000}
              value={note}
              onChange={({ target }) => on.onNote(target.value)}
            />
          )}
        </Field>
        <DialogActions>
          <Button onClick={on.onClose}>Cancel</Button>
          <Button type="submit" variant={issues.length > 0 ? "danger" : "primary"} busy={busy}>
            {issues.length > 0 ? "Publish anyway" : "Publish changes"}
          </Button>
        </DialogActions>
      </form>
    </Dialog>
  );
}

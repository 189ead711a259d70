import { type ReactNode, useState } from "react";
import type { Improvement, LastRun } from "@/components/api/types";
import { useDraft } from "@/components/draft/draft-context";
import { useUndoable } from "@/components/draft/use-undoable";
import { describeUsage } from "@/components/models/usage";
import { Button } from "@/components/ui/button";
import { Dialog, DialogActions } from "@/components/ui/dialog";
import { DifferenceList } from "@/components/ui/difference-list";
import { List } from "@/components/ui/layout";
import { Notice } from "@/components/ui/states";
import { evalKey } from "@/runtime/definition/evals";
import { rewordingEdits } from "./accept-rewording";
import { Outcomes, Rate } from "./outcomes";
import { RunBar } from "./run-bar";
import { useModelRun } from "./use-model-run";

const textOf = ({ name, description = "" }: Improvement["changes"][number]["before"]): string =>
  `${name}\n${description}`;

function Proposal({ proposal, last, onClose }: { proposal: Improvement; last: LastRun; onClose(): void }): ReactNode {
  const { changes, before, after, results, usage } = proposal;
  const [edits, undoable] = [rewordingEdits(useDraft().rows, changes), useUndoable()];
  const earlier = new Map(last.results.map((result) => [evalKey(result), result.draft]));
  const moved = results.filter(
    (result) => JSON.stringify(earlier.get(evalKey(result))) !== JSON.stringify(result.draft),
  );
  const isBetter = after.passed * (before.passed + before.failed) > before.passed * (after.passed + after.failed);
  const accept = (): void => {
    undoable(`Reworded ${changes.map((change) => change.after.name).join(", ")}`, edits ?? []);
    onClose();
  };
  return (
    <>
      <p role="status" aria-label="Rates">
        Before <Rate tally={before} /> after <Rate tally={after} />{" "}
        <span className="text-muted">{describeUsage(usage)}</span>
      </p>
      {!isBetter && <Notice tone="warn">The proposal did no better than the draft.</Notice>}
      <DifferenceList
        differences={changes.map((each) => ({
          subject: each.before.name,
          before: textOf(each.before),
          after: textOf(each.after),
        }))}
      />
      <div className="max-h-[25vh] overflow-y-auto">
        <List>
          {moved.map((result) => (
            <li key={evalKey(result)} className="space-y-1.5 px-3 py-2">
              <p className="wrap-anywhere line-clamp-2">{result.prompt}</p>
              <Outcomes
                columns={[
                  ["Before", earlier.get(evalKey(result)) ?? {}],
                  ["After", result.draft],
                ]}
              />
            </li>
          ))}
        </List>
      </div>
      {edits ? (
        <p className="text-muted">
          A model wrote this, so check that it is true. A renamed tool's old name keeps working.
        </p>
      ) : (
        <Notice tone="warn">One of these tools has changed meanwhile, so this proposal no longer fits.</Notice>
      )}
      <DialogActions>
        <Button onClick={onClose}>Discard</Button>
        <Button variant="primary" disabled={!edits} onClick={accept}>
          Accept
        </Button>
      </DialogActions>
    </>
  );
}

export function ImproveDialog({ last, onClose }: { last: LastRun; onClose(): void }): ReactNode {
  const run = useModelRun<Improvement>("improvements");
  const [proposal, setProposal] = useState<Improvement>();
  return (
    <Dialog
      title="Improve names and descriptions"
      lead={`${last.models[0]} rewords the tools that were confused, and the evals run on that. Nothing changes until you accept.`}
      wide="more"
      sticky
      onClose={onClose}
    >
      {proposal ? (
        <Proposal proposal={proposal} last={last} onClose={onClose} />
      ) : (
        <RunBar
          route="improvements"
          body={{}}
          label="Ask for a proposal"
          run={run}
          onStart={() => run.start({}).then(setProposal)}
        />
      )}
    </Dialog>
  );
}

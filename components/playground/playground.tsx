import { ChevronsRight, FlaskConical, History, Terminal } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { SourceLocation } from "@/components/api/types";
import { type LastAnswer, lastAnswer, lastMcpAnswer } from "@/components/curate/last-answer";
import { Offers } from "@/components/curate/offers";
import { useServer } from "@/components/draft/draft-context";
import type { ItemRow } from "@/components/draft/edits";
import { useUnlessUnfinished } from "@/components/draft/use-unless-unfinished";
import { type FinishedCall, SaveTestDialog } from "@/components/tests/save-test-dialog";
import { Button, IconButton } from "@/components/ui/button";
import { copyText } from "@/components/ui/copy";
import { PaneHeader } from "@/components/ui/layout";
import { Empty, Loading } from "@/components/ui/states";
import { DocumentPreview, documentIn, ViewPreview, viewUriOf } from "@/components/views/view-preview";
import { propertiesOf } from "@/runtime/definition/arguments";
import { isObject, type JsonObject } from "@/runtime/definition/json";
import { CURSOR, listedInputs, pagingOf } from "@/runtime/definition/listed-schemas";
import { observe } from "@/runtime/definition/saved-test";
import { ArgumentsForm } from "./arguments-form";
import { curlCommand } from "./curl-command";
import type { Target } from "./mcp-client";
import { valueOfResult } from "./result-pane";
import type { Run } from "./run";
import { RunAsBanner, RunAsButton } from "./run-as";
import { keepResult, RunHistory, useRunHistory } from "./run-history";
import { RunView } from "./run-view";
import { SourceSelects } from "./source-selects";
import { useArguments } from "./use-arguments";
import { useRun } from "./use-run";
import { type TargetChoice, useTarget } from "./use-target";

interface PlaygroundProps {
  row: ItemRow;
  onShow(location: SourceLocation): void;
}

function finishedCall(row: ItemRow, { args, answers, sent, end }: Run): FinishedCall {
  const observed = end?.result ? observe(end.result) : { error: true, value: end?.error };
  return {
    row,
    observed,
    arguments: args,
    answers: answers.filter((answer) => answer !== undefined),
    resource: JSON.parse(sent?.body ?? "{}").params?.uri,
    callIds: end?.entries.map(({ id }) => id) ?? [],
  };
}

export function previewOf({ kind, body }: ItemRow, { args, end }: Run, target: Target, server: string): ReactNode {
  const result = end?.result;
  if (!result) return undefined;
  const [uri, document] = [kind === "tools" && viewUriOf(body, server), documentIn(result)];
  if (uri) return <ViewPreview uri={uri} target={target} call={{ args, result }} />;
  return document && <DocumentPreview document={document} target={target} />;
}

function Runs({ row, target, onShow }: PlaygroundProps & { target: TargetChoice }): ReactNode {
  const runner = useRun();
  const { name: server } = useServer();
  const input = useArguments(row.id, listedInputs(row.body));
  const [past, remember] = useRunHistory(row.id);
  const [open, setOpen] = useState<"history" | "test">();
  const [last, setLast] = useState<{ run: Run["end"]; value: unknown; nextCursor: unknown; answer?: LastAnswer }>();
  const { run } = runner;
  const unlessUnfinished = useUnlessUnfinished("Run");
  const call = async (args: JsonObject): Promise<void> => {
    const end = await runner.start(target, row, args);
    if (!end) return;
    if (end.result && !end.result.isError) {
      const [whole, { handler }] = [valueOfResult(end.result), row.body];
      const value = pagingOf(row.body) && isObject(whole) ? whole.result : whole;
      // Code can page by itself.
      const nextCursor = CURSOR in propertiesOf(listedInputs(row.body)) && isObject(whole) && whole.nextCursor;
      const read = handler.type === "mcp" ? lastMcpAnswer : lastAnswer;
      const answer =
        handler.type === "http" || handler.type === "mcp"
          ? read(end.entries.at(-1), handler.select || row.kind !== "tools" ? undefined : value)
          : undefined;
      keepResult(row.id, value);
      setLast({ run: end, value, nextCursor, answer });
    }
    remember({
      at: new Date().toISOString(),
      args,
      outcome: end.entries.at(-1)?.outcome ?? "refused",
      durationMs: end.durationMs,
    });
  };
  const start = (args: JsonObject): void => unlessUnfinished(target.source === "draft" ? [row] : [], () => call(args));
  const replay = (args: JsonObject): void => {
    input.show(args);
    start(args);
  };
  const offers = run && last && last.run === run.end && (
    <div className="space-y-3 empty:hidden">
      {target.source === "draft" && <Offers row={row} value={last.value} answer={last.answer} />}
      {typeof last.nextCursor === "string" && (
        <Button icon={ChevronsRight} onClick={() => start({ ...run.args, cursor: last.nextCursor })}>
          Next page
        </Button>
      )}
    </div>
  );
  return (
    <>
      <RunAsBanner target={target} />
      <ArgumentsForm row={row} target={target} input={input} runner={runner} onRun={start} />
      {run ? (
        <RunView
          run={run}
          rowId={row.id}
          offers={offers}
          preview={previewOf(row, run, target, server)}
          onShow={onShow}
        />
      ) : (
        <div className="min-h-0 flex-1 overflow-hidden">
          <Empty title="Press Run to try it">
            The result, the console output and the JSON-RPC messages appear here.
          </Empty>
        </div>
      )}
      {open === "history" && <RunHistory runs={past} onReplay={replay} />}
      <div className="flex h-10 shrink-0 items-center gap-1 border-t px-2">
        <Button
          variant="quiet"
          icon={History}
          className="mr-auto"
          aria-expanded={open === "history"}
          disabled={past.length === 0}
          onClick={() => setOpen(open ? undefined : "history")}
        >
          History
        </Button>
        <RunAsButton target={target} />
        <IconButton
          icon={Terminal}
          label="Copy as curl"
          disabled={!run?.sent}
          onClick={() =>
            run?.sent && copyText(curlCommand(run.sent), "Copied. It takes an API token from MORTISE_TOKEN.")
          }
        />
        <Button
          variant="quiet"
          icon={FlaskConical}
          disabled={!run?.end?.entries.length}
          onClick={() => setOpen("test")}
        >
          Save as test
        </Button>
      </div>
      {open === "test" && run && <SaveTestDialog call={finishedCall(row, run)} onClose={() => setOpen(undefined)} />}
    </>
  );
}

export function Playground({ row: draftRow, title, onShow }: PlaygroundProps & { title: ReactNode }): ReactNode {
  const { canEdit } = useServer();
  const target = useTarget(draftRow);
  const { row, source } = target;
  return (
    <>
      <PaneHeader title={title}>
        <SourceSelects target={target} />
      </PaneHeader>
      {row === undefined && <Loading />}
      {row === null && (
        <Empty title={`${source} has no ${draftRow.body.name}`}>Choose the draft or another version.</Empty>
      )}
      {row?.body.disabled && (
        <Empty title={`${row.body.name} is switched off`}>Clients do not see it. Switch it on to run it.</Empty>
      )}
      {!canEdit && <Empty title="Only editors can run things here">You are a viewer.</Empty>}
      {row && canEdit && !row.body.disabled && <Runs row={row} target={target} onShow={onShow} />}
    </>
  );
}

import { Play } from "lucide-react";
import type { ReactNode } from "react";
import { useServerData } from "@/components/api/server-data";
import type { SourceLocation } from "@/components/api/types";
import { Button } from "@/components/ui/button";
import { FieldError, Select, Textarea } from "@/components/ui/inputs";
import { PaneHeader } from "@/components/ui/layout";
import { Empty, Loading } from "@/components/ui/states";
import { Segments } from "@/components/ui/tabs";
import { useShortcut } from "@/components/ui/use-shortcut";
import type { ItemRow } from "@/components/workbench/item-edits";
import { argumentSchema } from "@/runtime/definition/arguments";
import { REVISIONS, type Target } from "./mcp-client";
import { RunView } from "./run-view";
import { SchemaForm } from "./schema-form";
import { useArguments } from "./use-arguments";
import { type Runner, useRun } from "./use-run";
import { useSuggestions } from "./use-suggestions";
import { useTarget } from "./use-target";

function ArgumentsForm({ row, target, runner }: { row: ItemRow; target: Target; runner: Runner }): ReactNode {
  const input = useArguments(row.id, argumentSchema(row.body));
  const suggestions = useSuggestions(target, row, input.values);
  const submit = (): void => {
    const args = input.read();
    if (args) void runner.start(target, row, args);
  };
  useShortcut("Enter", submit);
  const modifier = /Mac/.test(navigator.userAgent) ? "⌘" : "Ctrl";
  return (
    <form
      aria-label="Arguments"
      className="flex max-h-[50%] shrink-0 flex-col border-b"
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
    >
      <div className="min-h-0 overflow-y-auto px-4 pt-2 pb-1">
        {input.json !== undefined ? (
          <div className="pt-1">
            <Textarea
              aria-label="Arguments as JSON"
              spellCheck={false}
              className="min-h-20 font-mono text-xs"
              value={input.json}
              onChange={({ target: { value } }) => input.type({ json: value })}
            />
            <FieldError>{input.faults[""]}</FieldError>
          </div>
        ) : input.fields.length > 0 ? (
          <SchemaForm {...input} suggestions={suggestions} onChange={(values) => input.type({ values })} />
        ) : (
          <p className="truncate pt-1 text-muted">{row.body.name} takes no arguments.</p>
        )}
      </div>
      <div className="flex items-center gap-1 px-4 pt-2 pb-3">
        <Segments
          label="Arguments view"
          options={["Form", "JSON"]}
          value={input.json === undefined ? "Form" : "JSON"}
          onChange={input.setView}
        />
        <span className="flex-1" />
        {runner.running && (
          <Button variant="quiet" onClick={runner.cancel}>
            Cancel
          </Button>
        )}
        <Button type="submit" variant="primary" icon={Play} busy={runner.running} aria-label="Run">
          Run {!runner.running && <kbd className="font-sans text-white/85 text-xs">{modifier} ↵</kbd>}
        </Button>
      </div>
    </form>
  );
}

export function Playground({
  row: draftRow,
  onShow,
}: {
  row: ItemRow;
  onShow(location: SourceLocation): void;
}): ReactNode {
  const target = useTarget(draftRow);
  const runner = useRun();
  const versions = useServerData("versions").data?.versions ?? [];
  const { row, source, revision, choose } = target;
  return (
    <>
      <PaneHeader title={<span title={`Runs ${draftRow.body.name}`}>Playground</span>}>
        <Select
          aria-label="Source"
          className="text-xs"
          value={source}
          onChange={(event) => choose({ source: event.target.value })}
        >
          <option value="draft">Draft</option>
          {versions.map(({ number }) => (
            <option key={number}>v{number}</option>
          ))}
        </Select>
        <Select
          aria-label="Protocol revision"
          className="text-xs"
          value={revision}
          onChange={(event) => choose({ revision: event.target.value as Target["revision"] })}
        >
          {REVISIONS.map((each) => (
            <option key={each}>{each}</option>
          ))}
        </Select>
      </PaneHeader>
      {row === undefined && <Loading />}
      {row === null && (
        <Empty title={`${source} has no ${draftRow.body.name}`}>Choose the draft or another version.</Empty>
      )}
      {row && <ArgumentsForm row={row} target={target} runner={runner} />}
      {runner.run ? (
        <RunView run={runner.run} onShow={onShow} />
      ) : (
        row && (
          <Empty title="Press Run to try it">
            The result, the console output and the JSON-RPC messages appear here.
          </Empty>
        )
      )}
    </>
  );
}

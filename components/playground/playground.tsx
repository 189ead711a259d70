import { Play, Square } from "lucide-react";
import type { ReactNode } from "react";
import type { SourceLocation } from "@/components/api/types";
import { Button } from "@/components/ui/button";
import { FieldError, Textarea } from "@/components/ui/inputs";
import { PaneHeader } from "@/components/ui/layout";
import { Badge, Empty } from "@/components/ui/states";
import { Segments } from "@/components/ui/tabs";
import { useShortcut } from "@/components/ui/use-shortcut";
import type { ItemRow } from "@/components/workbench/item-edits";
import { argumentSchema } from "@/runtime/definition/arguments";
import { RunView } from "./run-view";
import { SchemaForm } from "./schema-form";
import { useArguments } from "./use-arguments";
import { useRun } from "./use-run";

export function Playground({ row, onShow }: { row: ItemRow; onShow(location: SourceLocation): void }): ReactNode {
  const input = useArguments(row.id, argumentSchema(row.body));
  const { run, running, start, cancel } = useRun(row);
  const submit = (): void => {
    const args = input.read();
    if (args) void start(args);
  };
  useShortcut("Enter", submit);
  const modifier = /Mac/.test(navigator.userAgent) ? "⌘" : "Ctrl";
  return (
    <>
      <PaneHeader
        title={
          <>
            Playground <span className="ml-1 font-mono font-normal text-muted text-xs">{row.body.name}</span>
          </>
        }
      >
        <Badge>Draft</Badge>
      </PaneHeader>
      <form
        aria-label="Arguments"
        className="flex max-h-[55%] shrink-0 flex-col border-b"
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
                onChange={({ target }) => input.type({ json: target.value })}
              />
              <FieldError>{input.faults[""]}</FieldError>
            </div>
          ) : input.fields.length > 0 ? (
            <SchemaForm
              fields={input.fields}
              values={input.values}
              faults={input.faults}
              onChange={(values) => input.type({ values })}
            />
          ) : (
            <p className="pt-1 text-muted">It takes no arguments.</p>
          )}
        </div>
        <div className="flex items-center gap-2 px-4 pt-2 pb-3">
          <Segments
            label="Arguments view"
            options={["Form", "JSON"]}
            value={input.json === undefined ? "Form" : "JSON"}
            onChange={input.setView}
          />
          <span className="flex-1" />
          {running && (
            <Button variant="quiet" icon={Square} onClick={cancel}>
              Cancel
            </Button>
          )}
          <Button type="submit" variant="primary" icon={Play} busy={running} aria-label="Run">
            Run <kbd className="font-sans text-white/85 text-xs">{modifier} ↵</kbd>
          </Button>
        </div>
      </form>
      {run ? (
        <RunView run={run} stale={running} onShow={onShow} />
      ) : (
        <Empty title="Press Run to try it">The result, the console output and the JSON-RPC messages appear here.</Empty>
      )}
    </>
  );
}

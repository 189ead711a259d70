import { Play } from "lucide-react";
import type { ReactNode } from "react";
import type { ItemRow } from "@/components/draft/edits";
import { Button } from "@/components/ui/button";
import { FieldError, Textarea } from "@/components/ui/inputs";
import { Segments } from "@/components/ui/tabs";
import { modifierKey, useShortcut } from "@/components/ui/use-shortcut";
import type { JsonObject } from "@/runtime/definition/json";
import type { Target } from "./mcp-client";
import { SchemaForm } from "./schema-form";
import type { Arguments } from "./use-arguments";
import type { Runner } from "./use-run";
import { useSuggestions } from "./use-suggestions";

interface ArgumentsFormProps {
  row: ItemRow;
  target: Target;
  input: Arguments;
  runner: Runner;
  onRun(args: JsonObject): void;
}

export function ArgumentsForm({ row, target, input, runner, onRun }: ArgumentsFormProps): ReactNode {
  const suggestions = useSuggestions(target, row, input.values);
  const submit = (): void => {
    const args = input.read();
    if (args) onRun(args);
  };
  useShortcut("Enter", submit);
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
          Run {!runner.running && <kbd className="font-sans text-white text-xs">{modifierKey()} ↵</kbd>}
        </Button>
      </div>
    </form>
  );
}

import type { ReactNode } from "react";
import { useDraft, useServer } from "@/components/draft/draft-context";
import type { ItemRow } from "@/components/draft/edits";
import { useUndoable } from "@/components/draft/use-undoable";
import { setCompletion } from "@/components/items/handler-edits";
import { splitChoices } from "@/components/schema/property-list";
import { CheckedInput } from "@/components/ui/checked-input";
import { Select } from "@/components/ui/inputs";
import { argumentSchema, propertiesOf } from "@/runtime/definition/arguments";
import { completionsOf } from "@/runtime/definition/types";

/** Where the suggestions for each of a prompt's arguments, or a template's variables, come from. */
export function CompletionFields({ row }: { row: ItemRow }): ReactNode {
  const { store } = useServer();
  const { rows } = useDraft();
  const undoable = useUndoable();
  const sources = new Map(completionsOf(row.body));
  const names = [...new Set([...Object.keys(propertiesOf(argumentSchema(row.body))), ...sources.keys()])];
  if (names.length === 0) return null;
  return (
    <section aria-label="Suggestions" className="space-y-1.5">
      <h3 className="font-medium text-muted text-xs">Suggestions while typing</h3>
      {names.map((name) => {
        const source = sources.get(name);
        const set = (next: string[] | "code" | undefined): void => store.edit(...setCompletion(rows, row, name, next));
        const choose = (next: string[] | "code" | undefined): void =>
          Array.isArray(source) && source.length > 0
            ? undoable(`Removed the suggestions for ${name}`, () => set(next))
            : set(next);
        return (
          <div key={name} className="flex items-center gap-1.5">
            <span className="w-32 shrink-0 truncate font-mono text-xs">{name}</span>
            <Select
              aria-label={`Suggestions for ${name}`}
              value={Array.isArray(source) ? "list" : source ? "code" : "none"}
              onChange={({ target: { value } }) =>
                choose(value === "list" ? [] : value === "code" ? "code" : undefined)
              }
            >
              <option value="none">None</option>
              <option value="list">From a list</option>
              <option value="code">From code</option>
            </Select>
            {Array.isArray(source) ? (
              <CheckedInput
                keepAs={`completions ${name}`}
                aria-label={`Values for ${name}`}
                placeholder="The values, with commas between"
                // Typing here would split a value that has a comma in it.
                readOnly={source.some((value) => value.includes(","))}
                value={source.join(", ")}
                fault={() => undefined}
                onChange={(text) => set(splitChoices(text))}
              />
            ) : (
              source && <span className="truncate text-muted text-xs">Edit {source.file} under Files</span>
            )}
          </div>
        );
      })}
    </section>
  );
}

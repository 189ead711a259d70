import type { ReactNode } from "react";
import { Input, Select } from "@/components/ui/inputs";
import { propertiesOf, requiredOf } from "@/runtime/definition/arguments";
import type { Tool } from "@/runtime/definition/types";
import type { Binding } from "./add-tools";

function namedByMost(lists: string[][]): string[] {
  const counts = new Map<string, number>();
  for (const name of lists.flat()) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].filter(([, count]) => count > 1 && count > lists.length / 2).map(([name]) => name);
}

const inputsOf = ({ inputSchema }: Tool): string[] => Object.keys(propertiesOf(inputSchema));

/** The picked tools' inputs that most operations have, as an account's id is. The model may have no way to know those. */
export function sharedInputs(all: Tool[], picked: Tool[]): string[] {
  const shared = [
    ...namedByMost(all.map(inputsOf)),
    ...namedByMost(picked.map(({ inputSchema }) => requiredOf(inputSchema))),
  ];
  return [...new Set(shared)].filter((name) => picked.some((tool) => inputsOf(tool).includes(name))).slice(0, 6);
}

interface SharedInputsProps {
  inputs: string[];
  bindings: Binding[];
  /** What the draft's tools already do with them. */
  initial?: Binding[];
  onChange(bindings: Binding[]): void;
}

export function SharedInputs({ inputs, bindings, initial, onChange }: SharedInputsProps): ReactNode {
  if (inputs.length === 0) return null;
  return (
    <section aria-label="Shared inputs" className="space-y-2">
      <h3 className="font-medium text-muted text-xs">Inputs that these share</h3>
      {inputs.map((input) => {
        const bound = bindings.find((each) => each.input === input);
        const same = initial?.find((each) => each.input === input && each.inherited !== undefined);
        const set = (next: Binding[]): void => onChange([...bindings.filter((each) => each !== bound), ...next]);
        return (
          <div key={input} className="grid grid-cols-2 items-center gap-1.5">
            <span className="truncate font-mono text-xs">{input}</span>
            <Select
              aria-label={`Source of ${input}`}
              value={bound ? (bound === same ? "same" : bound.secret ? "secret" : "variable") : ""}
              onChange={({ target: { value } }) =>
                set(
                  value === "same" && same
                    ? [same]
                    : value
                      ? [{ input, secret: value === "secret", value: bound?.value ?? "" }]
                      : [],
                )
              }
            >
              <option value="">From the model</option>
              {same && <option value="same">As in the other tools</option>}
              <option value="variable">From a variable</option>
              <option value="secret">From a secret</option>
            </Select>
            {bound && bound !== same && !bound.secret && (
              <Input
                aria-label={`Value of ${input}`}
                placeholder="Its value, or set it later"
                className="col-span-2 font-mono"
                value={bound.value}
                onChange={({ target: { value } }) => set([{ ...bound, value }])}
              />
            )}
          </div>
        );
      })}
    </section>
  );
}

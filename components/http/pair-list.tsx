import { Plus } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { useUndoable } from "@/components/draft/use-undoable";
import { selectOnce } from "@/components/schema/property-list";
import { Button, RemoveButton } from "@/components/ui/button";
import { CheckedInput } from "@/components/ui/checked-input";
import { useLeftovers } from "@/components/ui/unfinished";
import type { JsonObject } from "@/runtime/definition/json";
import { freeName } from "@/runtime/definition/names";
import { JsonInput } from "./json-input";
import { TemplateInput } from "./template-input";

interface PairListProps {
  noun: "Query" | "Header" | "Cookie" | "Path" | "Token field" | "Setting";
  pairs: JsonObject | undefined;
  inputs?: string[];
  onChange(pairs: JsonObject | undefined): void;
}

export function PairList({ noun, pairs = {}, inputs, onChange }: PairListProps): ReactNode {
  const entries = Object.entries(pairs);
  const [added, setAdded] = useState<number>();
  // Rows are keyed by position, because a name changes as it is typed. After a removal they all start afresh.
  const [removals, setRemovals] = useState(0);
  const leftovers = useLeftovers();
  const undoable = useUndoable();
  const adder = useRef<HTMLButtonElement>(null);
  const set = (next: typeof entries): void => onChange(next.length > 0 ? Object.fromEntries(next) : undefined);
  const nameFault = (name: string): string | undefined =>
    Object.hasOwn(pairs, name) ? "This name is taken." : /^\d*$/.test(name) ? "Give it a name." : undefined;
  return (
    <div className="space-y-1.5">
      {entries.map(([name, value], index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: see `removals`
        <div key={`${removals}/${index}`} className="grid grid-cols-[1fr_2fr_auto] items-start gap-1.5">
          <CheckedInput
            keepAs={`${noun} name ${name}`}
            aria-label={`${noun} name`}
            className="font-mono"
            ref={index === added ? selectOnce : undefined}
            value={name}
            fault={nameFault}
            onChange={(next) => set(entries.with(index, [next, value]))}
          />
          <div className="min-w-0">
            {typeof value === "string" ? (
              <TemplateInput
                label={`${noun} value`}
                inputs={inputs}
                value={value}
                onChange={(next) => set(entries.with(index, [name, next]))}
              />
            ) : (
              <JsonInput
                keepAs={`${noun} value ${name}`}
                label={`${noun} value`}
                value={value}
                onChange={(next) => set(entries.with(index, [name, next ?? ""]))}
              />
            )}
          </div>
          <RemoveButton
            label={`Remove ${name}`}
            className="mt-0.5"
            onRemove={() => {
              for (const part of ["name", "value"]) leftovers.discard(`${noun} ${part} ${name}`);
              adder.current?.focus();
              setAdded(undefined);
              setRemovals(removals + 1);
              undoable(`Removed ${name}`, () => set(entries.toSpliced(index, 1)));
            }}
          />
        </div>
      ))}
      <Button
        ref={adder}
        variant="quiet"
        icon={Plus}
        className="-ml-1.5"
        onClick={() => {
          setAdded(entries.length);
          set([...entries, [freeName("name", Object.keys(pairs), "-"), ""]]);
        }}
      >
        Add {noun.toLowerCase()}
        {/^(Query|Path)$/.test(noun) && " parameter"}
      </Button>
    </div>
  );
}

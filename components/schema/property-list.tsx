import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, IconButton } from "@/components/ui/button";
import { Checkbox, CheckedInput, Input, Select } from "@/components/ui/inputs";
import { isObject } from "@/runtime/definition/json";
import { freeName, labelFault } from "@/runtime/definition/names";
import { KINDS, type Kind, kindOf, type Property, withKind } from "./properties";

interface RowProps {
  noun: string;
  property: Property;
  taken: string[];
  typed: boolean;
  isNew: boolean;
  onChange(property: Property | undefined): void;
}

export const splitChoices = (text: string): string[] => [
  ...new Set(
    text
      .split(",")
      .map((each) => each.trim())
      .filter(Boolean),
  ),
];

function nameFault(name: string, taken: string[]): string | undefined {
  if (taken.includes(name)) return "This name is taken.";
  // JavaScript would move such a key to the front, and its row with it.
  return /^\d+$/.test(name) ? "Use a letter too." : labelFault(name);
}

function PropertyRow({ noun, property, taken, typed, isNew, onChange }: RowProps): ReactNode {
  const schema = isObject(property.schema) ? property.schema : {};
  const kind = kindOf(schema);
  const setSchema = (next: unknown): void => onChange({ ...property, schema: next });
  return (
    <li className="flex flex-wrap items-start gap-1.5">
      <div className="flex w-32 @xl:w-40">
        <CheckedInput
          aria-label={`${noun} name`}
          className="font-mono"
          ref={isNew ? selectOnce : undefined}
          value={property.name}
          fault={(name) => nameFault(name, taken)}
          onChange={(name) => onChange({ ...property, name })}
        />
      </div>
      {typed && (
        <Select
          aria-label={`${noun} type`}
          className="w-24 @xl:w-28"
          value={kind ?? ""}
          onChange={({ target }) => setSchema(withKind(schema, target.value as Kind))}
        >
          {!kind && <option value="">custom</option>}
          {Object.keys(KINDS).map((each) => (
            <option key={each}>{each}</option>
          ))}
        </Select>
      )}
      <div className="min-w-24 flex-1 space-y-1.5">
        <Input
          aria-label={`${noun} description`}
          placeholder="What it is, for the model"
          value={typeof schema.description === "string" ? schema.description : ""}
          onChange={({ target }) => setSchema({ ...schema, description: target.value || undefined })}
        />
        {kind === "choice" && (
          <CheckedInput
            aria-label="Choices"
            placeholder="The choices, with commas between"
            className="font-mono"
            value={(schema.enum as string[]).join(", ")}
            fault={() => undefined}
            onChange={(text) => setSchema({ ...schema, enum: splitChoices(text) })}
          />
        )}
      </div>
      <Checkbox
        className="px-1 text-muted text-xs"
        checked={property.required}
        onChange={({ target }) => onChange({ ...property, required: target.checked })}
      >
        required
      </Checkbox>
      <IconButton icon={X} label={`Remove ${property.name}`} className="mt-0.5" onClick={() => onChange(undefined)} />
    </li>
  );
}

/** A ref for a field that was just added, so that typing replaces its stand-in name. */
export function selectOnce(input: HTMLInputElement | null): void {
  input?.focus();
  input?.select();
}

interface PropertyListProps {
  noun: "Input" | "Output" | "Argument";
  properties: Property[];
  onChange(properties: Property[]): void;
}

export function PropertyList({ noun, properties, onChange }: PropertyListProps): ReactNode {
  const [added, setAdded] = useState<number>();
  // Rows are keyed by position, because a name changes as it is typed. After a removal they all start afresh.
  const [removals, setRemovals] = useState(0);
  const names = properties.map(({ name }) => name);
  const change = (index: number, property: Property | undefined): void => {
    if (property) return onChange(properties.with(index, property));
    setAdded(undefined);
    setRemovals(removals + 1);
    onChange(properties.toSpliced(index, 1));
  };
  const add = (): void => {
    setAdded(properties.length);
    onChange([...properties, { name: freeName(noun.toLowerCase(), names), schema: KINDS.text, required: true }]);
  };
  return (
    <div className="@container space-y-1.5">
      <ul className="space-y-1.5 empty:hidden">
        {properties.map((property, index) => (
          <PropertyRow
            // biome-ignore lint/suspicious/noArrayIndexKey: see `removals`
            key={`${removals}/${index}`}
            noun={noun}
            property={property}
            taken={names}
            typed={noun !== "Argument"}
            isNew={index === added}
            onChange={(next) => change(index, next)}
          />
        ))}
      </ul>
      <Button variant="quiet" icon={Plus} className="-ml-1.5" onClick={add}>
        Add {noun.toLowerCase()}
      </Button>
    </div>
  );
}

import clsx from "clsx";
import { ArrowDown, ArrowUp, Plus, SlidersHorizontal } from "lucide-react";
import { type ReactNode, use, useRef, useState } from "react";
import { useRename } from "@/components/draft/use-rename";
import { useUndoable } from "@/components/draft/use-undoable";
import { Button, IconButton, RemoveButton } from "@/components/ui/button";
import { CheckedInput } from "@/components/ui/checked-input";
import { Checkbox, Input, Select } from "@/components/ui/inputs";
import { Place, useLeftovers } from "@/components/ui/unfinished";
import { isObject, type JsonObject } from "@/runtime/definition/json";
import { freeName, labelFault } from "@/runtime/definition/names";
import { NamedInputs } from "./named-inputs";
import {
  isNullable,
  KINDS,
  type Kind,
  kindOf,
  type Property,
  readProperties,
  withKind,
  withNullable,
  writeProperties,
} from "./properties";
import { SchemaDetails } from "./schema-details";

type Noun = "Input" | "Output" | "Argument" | "Field";

export const splitChoices = (text: string): string[] => [
  ...new Set(
    text
      .split(",")
      .map((each) => each.trim())
      .filter(Boolean),
  ),
];

/** A ref for a field that was just added, so that typing replaces its stand-in name. */
export function selectOnce(input: HTMLInputElement | null): void {
  input?.focus();
  input?.select();
}

function nameFault(name: string, taken: string[]): string | undefined {
  if (taken.includes(name)) return "This name is taken.";
  // JavaScript would move such a key to the front, and its row with it.
  return /^\d+$/.test(name) ? "Use a letter too." : labelFault(name);
}

interface SchemaProps {
  schema: JsonObject;
  onChange(schema: JsonObject): void;
}

function KindSelect({ label, schema, onChange }: SchemaProps & { label: string }): ReactNode {
  const kind = kindOf(schema);
  const undoable = useUndoable();
  const change = (next: Kind): void => {
    const isPlain = kind && JSON.stringify({ ...schema, description: undefined }) === JSON.stringify(KINDS[kind]);
    if (isPlain) onChange(withKind(schema, next));
    else undoable(`Changed the type to ${next}`, () => onChange(withKind(schema, next)));
  };
  return (
    <Select
      aria-label={label}
      className="w-22 shrink-0"
      value={kind ?? ""}
      onChange={({ target }) => change(target.value as Kind)}
    >
      {!kind && (
        <option value="">{Object.keys(schema).every((key) => key === "description") ? "any" : "custom"}</option>
      )}
      {Object.keys(KINDS).map((each) => (
        <option key={each}>{each}</option>
      ))}
    </Select>
  );
}

/** What a choice, a list or an object is made of. */
function Contents({ path, schema, open, onChange }: SchemaProps & { path: string[]; open: boolean }): ReactNode {
  const name = path.at(-1);
  const kind = kindOf(schema);
  if (kind === "object")
    return (
      <PropertyList
        noun="Field"
        within={path}
        properties={readProperties(schema)}
        onChange={(next) => onChange(writeProperties(schema, next))}
      />
    );
  if (kind === "choice") {
    return (
      <CheckedInput
        keepAs="enum"
        aria-label="Choices"
        placeholder="The choices, with commas between"
        className="font-mono"
        value={(schema.enum as unknown[]).filter((each) => each !== null).join(", ")}
        fault={() => undefined}
        onChange={(text) => onChange(withNullable({ ...schema, enum: splitChoices(text) }, isNullable(schema)))}
      />
    );
  }
  if (kind !== "list") return null;
  const entry = {
    schema: isObject(schema.items) ? schema.items : {},
    onChange: (items: JsonObject) => onChange({ ...schema, items }),
  };
  return (
    <Place name="entries">
      <div className="flex items-center gap-1.5 text-muted text-xs">
        Each entry is{" "}
        <span className="text-ink text-sm">
          <KindSelect label={`Type of each entry of ${name}`} {...entry} />
        </span>
      </div>
      {open && kindOf(entry.schema) !== "object" && <SchemaDetails {...entry} />}
      <Contents path={path} open={open} {...entry} />
    </Place>
  );
}

interface RowProps {
  noun: Noun;
  within: string[];
  property: Property;
  taken: string[];
  isNew: boolean;
  onChange(property: Property | undefined): void;
  /** Absent at the end of the list that it would move past. */
  onUp?(): void;
  onDown?(): void;
}

function PropertyRow({ noun, within, property, taken, isNew, onChange, onUp, onDown }: RowProps): ReactNode {
  const { name } = property;
  const path = [...within, name];
  const inputs = use(NamedInputs);
  const renaming = useRename(
    name,
    inputs?.rename(within) ?? (() => []),
    (before) => inputs?.remark([...within, before]) ?? "",
  );
  const leftovers = useLeftovers();
  const [open, setOpen] = useState(() => leftovers.has(`field ${name}`));
  const typed = noun !== "Argument";
  const schema = isObject(property.schema) ? property.schema : {};
  const own = { schema, onChange: (next: JsonObject) => onChange({ ...property, schema: next }) };
  const plain = ["type", "description", "enum", "items", "properties", "required"];
  const hasDetails =
    typed &&
    (isNullable(schema) || Object.keys(schema).some((key) => schema[key] !== undefined && !plain.includes(key)));
  const contents = typed && <Contents path={path} open={open} {...own} />;
  const choicesFirst = kindOf(schema) === "choice";
  return (
    <li aria-label={name} className="space-y-1.5">
      <div className="flex flex-wrap items-start gap-1.5">
        <div className="flex w-28 @max-lg:flex-1 @xl:w-40">
          <CheckedInput
            keepAs={`name of ${name}`}
            aria-label={`${noun} name`}
            className="font-mono"
            ref={isNew ? selectOnce : undefined}
            value={name}
            fault={(next) => nameFault(next, taken) ?? inputs?.nameFault(path, next)}
            onChange={inputs ? renaming.onChange : (next) => onChange({ ...property, name: next })}
            // An input that was just added had only a stand-in for a name.
            onChanged={(before) => renaming.onChanged(before, isNew)}
          />
        </div>
        {typed && <KindSelect label={`${noun} type`} {...own} />}
        <div className="min-w-20 flex-1 @max-lg:order-last @max-lg:basis-full">
          <Input
            aria-label={`${noun} description`}
            placeholder="What it is, for the model"
            value={typeof schema.description === "string" ? schema.description : ""}
            onChange={({ target }) => own.onChange({ ...schema, description: target.value || undefined })}
          />
        </div>
        <div className="flex items-center">
          <Checkbox
            className="px-1 text-muted text-xs"
            checked={property.required}
            onChange={({ target }) => onChange({ ...property, required: target.checked })}
          >
            required
          </Checkbox>
          <IconButton
            icon={SlidersHorizontal}
            label={`More about ${name}`}
            aria-expanded={open}
            className={clsx(hasDetails && "text-accent!", open && "bg-hover")}
            onClick={() => setOpen(!open)}
          />
          <RemoveButton label={`Remove ${name}`} onRemove={() => onChange(undefined)} />
        </div>
      </div>
      <Place name={`field ${name}`}>
        <div className="ml-1.5 space-y-1.5 border-l pl-3 empty:hidden">
          {within.length === 0 && inputs?.source(name, open)}
          {choicesFirst && contents}
          {open && (
            <div className="flex items-start justify-end gap-2">
              {typed && (
                <div className="min-w-0 flex-1">
                  <SchemaDetails {...own} />
                </div>
              )}
              <div className="flex">
                <IconButton icon={ArrowUp} label={`Move ${name} up`} disabled={!onUp} onClick={onUp} />
                <IconButton icon={ArrowDown} label={`Move ${name} down`} disabled={!onDown} onClick={onDown} />
              </div>
            </div>
          )}
          {!choicesFirst && contents}
        </div>
      </Place>
    </li>
  );
}

interface PropertyListProps {
  noun: Noun;
  /** The names that lead to the object that these are the fields of. */
  within?: string[];
  properties: Property[];
  onChange(properties: Property[]): void;
}

export function PropertyList({ noun, within = [], properties, onChange }: PropertyListProps): ReactNode {
  const [added, setAdded] = useState<number>();
  // A name changes as it is typed, so it cannot be a row's key. These follow the rows through moves and removals.
  const [known, setKeys] = useState<number[]>([]);
  const keys = properties.map((_property, index) => known[index] ?? Math.max(-1, ...known) + 1 + index - known.length);
  const names = properties.map(({ name }) => name);
  const rekey = (order: number[]): void => {
    setAdded(undefined);
    setKeys(order.map((index) => keys[index] as number));
  };
  const rearrange = (order: number[]): void => {
    rekey(order);
    onChange(order.map((index) => properties[index] as Property));
  };
  const inputs = use(NamedInputs);
  const undoable = useUndoable();
  const leftovers = useLeftovers();
  const adder = useRef<HTMLButtonElement>(null);
  const remove = (index: number): void => {
    for (const part of ["field", "name of"]) leftovers.discard(`${part} ${names[index]}`);
    adder.current?.focus();
    rekey(places.toSpliced(index, 1));
    if (inputs) inputs.remove([...within, names[index] as string]);
    else undoable(`Removed ${names[index]}`, () => onChange(properties.toSpliced(index, 1)));
  };
  const places = [...properties.keys()];
  const swapper = (first: number): (() => void) | undefined =>
    first >= 0 && first + 1 < places.length ? () => rearrange(places.toSpliced(first, 2, first + 1, first)) : undefined;
  const add = (): void => {
    setAdded(properties.length);
    onChange([...properties, { name: freeName(noun.toLowerCase(), names), schema: KINDS.text, required: true }]);
  };
  return (
    <div className="@container space-y-1.5">
      <ul className="space-y-1.5 @max-lg:space-y-3 empty:hidden">
        {properties.map((property, index) => (
          <PropertyRow
            key={keys[index]}
            noun={noun}
            within={within}
            property={property}
            taken={names}
            isNew={index === added}
            onChange={(next) => (next ? onChange(properties.with(index, next)) : remove(index))}
            onUp={swapper(index - 1)}
            onDown={swapper(index)}
          />
        ))}
      </ul>
      <Button ref={adder} variant="quiet" icon={Plus} className="-ml-1.5" onClick={add}>
        Add {noun.toLowerCase()}
        {within.length > 0 && ` to ${within.at(-1)}`}
      </Button>
    </div>
  );
}

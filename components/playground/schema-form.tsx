import { Plus, X } from "lucide-react";
import { type MouseEvent, type ReactNode, useId } from "react";
import { flushSync } from "react-dom";
import { Button, IconButton } from "@/components/ui/button";
import { FieldError } from "@/components/ui/inputs";
import { own } from "@/runtime/definition/json";
import { Control } from "./control";
import {
  entryField,
  type FormField,
  type FormValue,
  type FormValues,
  faultKey,
  formFields,
  shownValue,
  valueFor,
} from "./fields";
import type { Suggestions } from "./use-suggestions";

interface Shared {
  faults: Record<string, string>;
  suggestions?: Suggestions;
  /** From the top of the form. */
  path?: (string | number)[];
}

interface RowProps extends Shared {
  field: FormField;
  value: FormValue;
  onChange(value: FormValue): void;
  /** For an entry of a list, which is removed and not unset. */
  onRemove?(): void;
}

/** As the schema builder calls them. */
const TYPE_WORDS = { string: "text", array: "list", boolean: "yes / no" };

function Nested({ field, value, faults, path = [], onChange }: RowProps): ReactNode {
  const entries = Array.isArray(value) ? value : [];
  const add = ({ currentTarget }: MouseEvent, next: FormValue): void => {
    const group = currentTarget.parentElement as HTMLElement;
    const controls = (): HTMLElement[] => [...group.querySelectorAll<HTMLElement>("input, select, textarea")];
    const before = controls().length;
    flushSync(() => onChange(next));
    controls()[before]?.focus();
  };
  const adder = (label: string, next: FormValue): ReactNode => (
    <Button variant="quiet" icon={Plus} className="-ml-1.5 h-6 text-xs" onClick={(event) => add(event, next)}>
      {label}
    </Button>
  );
  if (field.control === "group") {
    if (!shownValue(field, value, path)) return adder(`Fill in ${field.name}`, {});
    return (
      <SchemaForm
        fields={formFields(field.schema, field.root)}
        values={(value ?? {}) as FormValues}
        faults={faults}
        path={path}
        onChange={onChange}
      />
    );
  }
  return (
    <>
      {entries.map((entry, index) => (
        <FormRow
          // biome-ignore lint/suspicious/noArrayIndexKey: an entry has no identity but its place
          key={index}
          field={entryField(field, index)}
          value={entry}
          faults={faults}
          path={[...path, index]}
          onChange={(next) => onChange(entries.with(index, next))}
          onRemove={() => onChange(entries.toSpliced(index, 1))}
        />
      ))}
      {adder(`Add to ${field.name}`, [...entries, entryField(field, 0).control === "group" ? {} : ""])}
    </>
  );
}

function FormRow(props: RowProps): ReactNode {
  const { field, faults, suggestions, path = [], onChange, onRemove } = props;
  const id = useId();
  const { type, description, title } = field.schema;
  const value = valueFor(field, props.value);
  const fault = own(faults, faultKey(path));
  const isNested = field.control === "group" || field.control === "list";
  const state = value === null ? "null" : Array.isArray(value) && value.length === 0 && "empty";
  const notes = [
    field.control === "file" || (field.control === "choice" && field.schema.enum)
      ? field.control
      : [type]
          .flat()
          .filter((each) => typeof each === "string")
          .map((each) => own(TYPE_WORDS, each) ?? each)
          .join(" or "),
    field.required && !onRemove && "required",
    isNested && state,
  ];
  const Label = isNested ? "span" : "label";
  return (
    <div>
      <div className="flex h-6 items-center gap-1.5 text-xs">
        <Label id={`${id}-label`} {...(!isNested && { htmlFor: id })} className="truncate font-medium font-mono">
          {typeof title === "string" ? title : field.name}
        </Label>
        <span className="flex-1 whitespace-nowrap text-muted">{notes.filter(Boolean).join(" · ")}</span>
        {field.nullable && value !== null && (
          <button
            type="button"
            aria-label={`Send null for ${field.name}`}
            className="h-6 px-1 text-muted hover:text-ink"
            onClick={() => onChange(null)}
          >
            null
          </button>
        )}
        {onRemove ? (
          <IconButton icon={X} label={`Remove ${field.name}`} onClick={onRemove} />
        ) : (
          value !== undefined && (
            <IconButton icon={X} label={`Unset ${field.name}`} onClick={() => onChange(undefined)} />
          )
        )}
      </div>
      {/* Below a group, it would seem to belong to the last field. */}
      <FieldError>{isNested && fault}</FieldError>
      {isNested ? (
        <fieldset aria-labelledby={`${id}-label`} className="ml-1 min-w-0 space-y-1 border-l pl-3">
          <Nested {...props} value={value} />
        </fieldset>
      ) : (
        <Control
          id={id}
          field={field}
          value={value as string | null | undefined}
          fault={fault}
          suggestions={suggestions}
          onChange={onChange}
        />
      )}
      <FieldError>{!isNested && fault}</FieldError>
      {typeof description === "string" && <p className="mt-0.5 text-muted text-xs">{description}</p>}
    </div>
  );
}

interface SchemaFormProps extends Shared {
  fields: FormField[];
  values: FormValues;
  onChange(values: FormValues): void;
}

export function SchemaForm({ fields, values, faults, suggestions, path = [], onChange }: SchemaFormProps): ReactNode {
  return (
    <div className="space-y-2">
      {fields.map((field) => (
        <FormRow
          key={field.name}
          field={field}
          suggestions={suggestions}
          value={own(values, field.name)}
          faults={faults}
          path={[...path, field.name]}
          onChange={(value) => onChange({ ...values, [field.name]: value })}
        />
      ))}
    </div>
  );
}

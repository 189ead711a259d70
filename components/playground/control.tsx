import clsx from "clsx";
import type { ReactNode } from "react";
import { Checkbox, Input, Select, Textarea } from "@/components/ui/inputs";
import { own } from "@/runtime/definition/json";
import { type FormField, readForm, shown } from "./fields";
import { FilePicker } from "./file-picker";
import type { Suggestions } from "./use-suggestions";

interface ControlProps {
  field: FormField;
  value: string | null | undefined;
  fault: string | undefined;
  suggestions: Suggestions | undefined;
  onChange(value: string | null | undefined): void;
}

const FORMAT_EXAMPLES: Record<string, string> = {
  "date-time": "2026-01-31T09:00:00Z",
  date: "2026-01-31",
  time: "09:00:00Z",
};

function placeholderOf({ control, schema }: FormField, value: ControlProps["value"]): string | undefined {
  if (value === null) return "null";
  if (value === "" && control === "text") return "empty text";
  if (schema.default !== undefined) return `default: ${shown(schema.default) || "empty"}`;
  if (control === "json")
    return schema.type === "array" ? '["a", "b"]' : schema.type === "object" ? '{"key": "value"}' : "JSON";
  return own(FORMAT_EXAMPLES, String(schema.format));
}

export function Control({ id, field, value, fault, suggestions, onChange }: ControlProps & { id: string }): ReactNode {
  const placeholder = placeholderOf(field, value);
  const shared = { id, value: value ?? "", "aria-invalid": fault !== undefined, "aria-required": field.required };
  if (field.control === "file") return <FilePicker id={id} value={value} onChange={onChange} />;
  if (field.control === "choice") {
    return (
      <Select {...shared} className="w-full" onChange={({ target }) => onChange(target.value || undefined)}>
        <option value="">{placeholder ?? "not set"}</option>
        {field.choices.map((choice) => (
          <option key={JSON.stringify(choice.value)} value={JSON.stringify(choice.value)}>
            {choice.label}
          </option>
        ))}
      </Select>
    );
  }
  if (field.control === "choices") {
    const chosen = [readForm([field], { [field.name]: value }).args[field.name]].flat();
    const isChosen = (choice: unknown): boolean => chosen.includes(choice);
    return (
      <div id={id} className="flex flex-wrap gap-x-4">
        {field.choices.map((choice) => (
          <Checkbox
            key={JSON.stringify(choice.value)}
            checked={isChosen(choice.value)}
            onChange={({ target }) =>
              onChange(
                JSON.stringify(
                  field.choices
                    .filter((each) => (each === choice ? target.checked : isChosen(each.value)))
                    .map((each) => each.value),
                ),
              )
            }
          >
            {choice.label}
          </Checkbox>
        ))}
      </div>
    );
  }
  if (field.control === "text" && suggestions?.names.includes(field.name)) {
    return (
      <>
        <Input
          {...shared}
          list={`${id}-list`}
          placeholder={placeholder}
          onFocus={() => suggestions.onFocus(field.name)}
          onChange={({ target }) => onChange(target.value)}
        />
        <datalist id={`${id}-list`}>
          {[...new Set(suggestions.values)].map((each) => (
            <option key={each} value={each} />
          ))}
        </datalist>
      </>
    );
  }
  const Box = field.control === "number" || field.control === "integer" ? Input : Textarea;
  return (
    <Box
      {...shared}
      {...(Box === Textarea && { rows: 1 })}
      placeholder={placeholder}
      spellCheck={false}
      className={clsx(field.control !== "text" && "font-mono")}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}

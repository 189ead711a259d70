import { type ReactNode, useId } from "react";
import { Input } from "@/components/ui/inputs";

interface FieldInputProps {
  label: string;
  placeholder?: string;
  value: string | undefined;
  /** Those of the last result. Any other can be typed. */
  fields: string[];
  onChange(field: string | undefined): void;
}

export function FieldInput({ label, placeholder, value = "", fields, onChange }: FieldInputProps): ReactNode {
  const list = useId();
  return (
    <>
      <Input
        aria-label={label}
        placeholder={placeholder}
        className="font-mono"
        list={list}
        maxLength={500}
        value={value}
        onChange={({ target }) => onChange(target.value || undefined)}
      />
      <datalist id={list}>
        {fields.map((field) => (
          <option key={field} value={field} />
        ))}
      </datalist>
    </>
  );
}

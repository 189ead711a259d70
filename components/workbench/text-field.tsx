import type { ReactNode } from "react";
import { Field, Input, Textarea } from "@/components/ui/inputs";

interface TextFieldProps {
  label: string;
  value: string | undefined;
  placeholder?: string;
  hint?: string;
  multiline?: boolean;
  className?: string;
  /** Gets undefined for an empty field, which leaves the key out of the definition. */
  onChange(value: string | undefined): void;
}

export function TextField({
  label,
  value = "",
  placeholder,
  hint,
  multiline,
  className,
  onChange,
}: TextFieldProps): ReactNode {
  const Control = multiline ? Textarea : Input;
  return (
    <Field label={label} hint={hint} className={className}>
      {(id) => (
        <Control
          id={id}
          value={value}
          placeholder={placeholder}
          onChange={({ target }) => onChange(target.value || undefined)}
        />
      )}
    </Field>
  );
}

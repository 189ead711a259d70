import type { ReactNode } from "react";
import { parseExactJson } from "@/components/playground/fields";
import { Textarea } from "@/components/ui/inputs";
import { type Reading, useJsonText } from "@/components/ui/use-json-text";

interface JsonInputProps {
  label: string;
  placeholder?: string;
  /** Unique in its `Place`. */
  keepAs: string;
  value: unknown;
  /** What is wrong with a value that is JSON, if anything. */
  fault?(value: unknown): string | undefined;
  /** Gets undefined for an empty text. */
  onChange(value: unknown): void;
}

function read(text: string, faultOf: JsonInputProps["fault"]): Reading<unknown> {
  try {
    const value = text.trim() ? parseExactJson(text) : undefined;
    const fault = faultOf?.(value);
    return fault ? { fault } : { value };
  } catch (error) {
    return {
      fault: /[:,[]\s*\{\{/.test(text)
        ? 'Put a placeholder in quotes, as in "{{args.id}}". It still keeps its type.'
        : (error as Error).message,
    };
  }
}

export function JsonInput({ label, placeholder, keepAs, value, fault, onChange }: JsonInputProps): ReactNode {
  const { text, edit, notice } = useJsonText(keepAs, value, (typed) => read(typed, fault), onChange);
  return (
    <>
      {notice}
      <Textarea
        aria-label={label}
        placeholder={placeholder}
        rows={1}
        spellCheck={false}
        className="font-mono"
        value={text}
        onChange={({ target }) => edit(target.value)}
      />
    </>
  );
}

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
  /** Gets undefined for an empty text. */
  onChange(value: unknown): void;
}

function read(text: string): Reading<unknown> {
  try {
    return { value: text.trim() ? parseExactJson(text) : undefined };
  } catch (error) {
    return {
      fault: /[:,[]\s*\{\{/.test(text)
        ? 'Put a placeholder in quotes, as in "{{args.id}}". It still keeps its type.'
        : (error as Error).message,
    };
  }
}

export function JsonInput({ label, placeholder, keepAs, value, onChange }: JsonInputProps): ReactNode {
  const { text, edit, notice } = useJsonText(keepAs, value, read, onChange);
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

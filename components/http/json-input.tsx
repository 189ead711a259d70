import type { ReactNode } from "react";
import { parseExactJson } from "@/components/playground/fields";
import { FieldError, Textarea } from "@/components/ui/inputs";
import { useUnfinished } from "@/components/ui/unfinished";

interface JsonInputProps {
  label: string;
  placeholder?: string;
  /** Unique in its `Place`. */
  keepAs: string;
  value: unknown;
  /** Gets undefined for an empty text. */
  onChange(value: unknown): void;
}

function read(text: string): { value?: unknown; fault?: string } {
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
  const [typed, setTyped] = useUnfinished<string | null>(keepAs, null, (text) => Boolean(text && read(text).fault));
  const parsed = typed === null ? undefined : read(typed);
  const inStep = parsed && (parsed.fault || JSON.stringify(parsed.value) === JSON.stringify(value));
  const edit = (text: string): void => {
    const next = read(text);
    setTyped(text);
    if (!next.fault) onChange(next.value);
  };
  return (
    <>
      <FieldError>{parsed?.fault && `Not saved until it is valid. ${parsed.fault}`}</FieldError>
      <Textarea
        aria-label={label}
        placeholder={placeholder}
        rows={1}
        spellCheck={false}
        className="font-mono"
        value={inStep ? (typed as string) : (JSON.stringify(value, null, 2) ?? "")}
        onChange={({ target }) => edit(target.value)}
      />
    </>
  );
}

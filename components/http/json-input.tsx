import { type ReactNode, useState } from "react";
import { parseExactJson } from "@/components/playground/fields";
import { FieldError, Textarea } from "@/components/ui/inputs";

interface JsonInputProps {
  label: string;
  placeholder?: string;
  /** Where text that is not JSON yet waits in the browser, since a definition cannot hold it. */
  keepAs?: string;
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
  const [typed, setTyped] = useState(() => (keepAs ? localStorage.getItem(keepAs) : null));
  const parsed = typed === null ? undefined : read(typed);
  const inStep = parsed && (parsed.fault || JSON.stringify(parsed.value) === JSON.stringify(value));
  const edit = (text: string): void => {
    const next = read(text);
    setTyped(text);
    if (keepAs && next.fault) localStorage.setItem(keepAs, text);
    else if (keepAs) localStorage.removeItem(keepAs);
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

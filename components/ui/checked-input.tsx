import { type ComponentProps, type ReactNode, useId, useRef } from "react";
import { FieldError, Input } from "./inputs";
import { useUnfinished } from "./unfinished";

interface CheckedInputProps extends Omit<ComponentProps<"input">, "value" | "onChange"> {
  /** Unique in its `Place`. */
  keepAs: string;
  value: string;
  /** What is wrong with a text, if anything. */
  fault(text: string): string | undefined;
  onChange(text: string): void;
  /** It was left, or Enter was pressed, with another value than it had on focus. */
  onChanged?(before: string): void;
}

interface Typed {
  text: string;
  /** For an invalid text: what is wrong, and the values that it stands in front of. Any other value replaces it. */
  invalid?: { message: string; over: [now: string, atFocus: string] };
}

/**
 * Passes on each valid text as it is typed. Left while invalid, it puts back the value that it had on focus, and goes
 * on showing the text until that is finished or Escape discards it.
 */
export function CheckedInput({ keepAs, value, fault, onChange, onChanged, ...rest }: CheckedInputProps): ReactNode {
  const [kept, setTyped] = useUnfinished<Typed | undefined>(keepAs, undefined, (each) =>
    Boolean(each?.invalid?.over.includes(value)),
  );
  const typed = kept?.invalid?.over.includes(value) === false ? undefined : kept;
  const message = typed?.invalid?.message;
  // After a reload in mid-word, the value is the last valid part of the text and not what it replaced.
  const before = typed?.invalid?.over[1] ?? value;
  const atFocus = useRef(before);
  const errorId = useId();
  const enter = (text: string): void => {
    const found = text === value ? undefined : fault(text);
    setTyped({ text, invalid: found ? { message: found, over: [value, atFocus.current] } : undefined });
    if (!found && text !== value) onChange(text);
  };
  const putBack = (): void => {
    if (value !== atFocus.current) onChange(atFocus.current);
  };
  return (
    <div className="min-w-0 flex-1">
      <Input
        {...rest}
        value={typed?.text ?? value}
        aria-invalid={message !== undefined}
        aria-describedby={message && errorId}
        onFocus={() => {
          atFocus.current = before;
          // What was wrong with it may have been put right elsewhere, as when a taken name has been freed.
          if (typed) enter(typed.text);
        }}
        onChange={({ target }) => enter(target.value)}
        onKeyDown={({ key }) => {
          if (key === "Enter" && !message && value !== atFocus.current) {
            onChanged?.(atFocus.current);
            atFocus.current = value;
          }
          if (key !== "Escape" || !message) return;
          setTyped(undefined);
          putBack();
        }}
        onBlur={() => {
          if (message) return putBack();
          if (value !== atFocus.current) onChanged?.(atFocus.current);
          setTyped(undefined);
        }}
      />
      <FieldError id={errorId}>{message}</FieldError>
    </div>
  );
}

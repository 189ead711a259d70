import clsx from "clsx";
import { type ComponentProps, type ReactNode, useId, useRef, useState } from "react";

const BOX =
  "w-full min-w-0 rounded-md border border-edge bg-page px-2 placeholder:text-muted/80 aria-invalid:border-bad";

export function Input({ className, ...rest }: ComponentProps<"input">): ReactNode {
  return <input autoComplete="off" spellCheck={false} className={clsx(BOX, "h-7", className)} {...rest} />;
}

export function Textarea({ className, ...rest }: ComponentProps<"textarea">): ReactNode {
  return (
    <textarea className={clsx(BOX, "field-sizing-content block max-h-64 resize-none py-[3px]", className)} {...rest} />
  );
}

export function Select({ className, ...rest }: ComponentProps<"select">): ReactNode {
  return <select className={clsx("h-7 min-w-0 rounded-md border border-edge bg-page px-1", className)} {...rest} />;
}

export function Checkbox({ children, className, ...rest }: ComponentProps<"input">): ReactNode {
  return (
    <label className={clsx("inline-flex min-h-7 shrink-0 items-center gap-1.5", className)}>
      <input type="checkbox" className="size-3.5 accent-accent-fill" {...rest} />
      {children}
    </label>
  );
}

export function FieldError({ id, children }: { id?: string; children: ReactNode }): ReactNode {
  return children ? (
    <p id={id} role="alert" className="mt-1 text-bad text-xs">
      {children}
    </p>
  ) : null;
}

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  className?: string;
  /** Gets the id that the label points to. */
  children(id: string): ReactNode;
}

export function Field({ label, hint, className, children }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className={clsx("min-w-0", className)}>
      <label htmlFor={id} className="mb-1 block font-medium text-muted text-xs">
        {label}
      </label>
      {children(id)}
      {hint && <p className="mt-1 text-muted text-xs">{hint}</p>}
    </div>
  );
}

interface CheckedInputProps extends Omit<ComponentProps<"input">, "value" | "onChange"> {
  value: string;
  /** What is wrong with a text, if anything. */
  fault(text: string): string | undefined;
  onChange(text: string): void;
  /** It was left with another value than it had on focus. */
  onChanged?(before: string): void;
}

/** Passes on each valid text as it is typed. Left while invalid, it puts back the value that it had on focus. */
export function CheckedInput({ value, fault, onChange, onChanged, ...rest }: CheckedInputProps): ReactNode {
  const [typed, setTyped] = useState<{ text: string; message: string | undefined }>();
  const atFocus = useRef(value);
  const errorId = useId();
  return (
    <div className="min-w-0 flex-1">
      <Input
        {...rest}
        value={typed?.text ?? value}
        aria-invalid={typed?.message !== undefined}
        aria-describedby={typed?.message && errorId}
        onFocus={() => {
          atFocus.current = value;
          setTyped(undefined);
        }}
        onChange={({ target: { value: text } }) => {
          const message = text === value ? undefined : fault(text);
          setTyped({ text, message });
          if (!message && text !== value) onChange(text);
        }}
        onBlur={() => {
          if (!typed?.message && value !== atFocus.current) onChanged?.(atFocus.current);
          if (!typed?.message) setTyped(undefined);
          else if (value !== atFocus.current) onChange(atFocus.current);
        }}
      />
      <FieldError id={errorId}>{typed?.message}</FieldError>
    </div>
  );
}

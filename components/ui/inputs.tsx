import clsx from "clsx";
import { type ComponentProps, type ReactNode, useId } from "react";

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
    <label className={clsx("inline-flex min-h-7 max-w-full shrink-0 items-center gap-1.5", className)}>
      <input type="checkbox" className="size-3.5 shrink-0 accent-accent-fill" {...rest} />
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

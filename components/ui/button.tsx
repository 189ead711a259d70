import clsx from "clsx";
import { LoaderCircle, type LucideIcon, X } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

const VARIANTS = {
  primary: "bg-accent-fill text-white hover:brightness-110",
  plain: "border border-edge bg-raised hover:bg-hover",
  quiet: "text-muted hover:bg-hover hover:text-ink",
  danger: "border border-bad/40 text-bad hover:bg-bad/10",
};

interface ButtonProps extends ComponentProps<"button"> {
  variant?: keyof typeof VARIANTS;
  icon?: LucideIcon;
  busy?: boolean;
}

export function Button({
  variant = "plain",
  icon: Icon,
  busy,
  disabled,
  className,
  children,
  ...rest
}: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      disabled={disabled || busy}
      className={clsx(
        "inline-flex h-7 shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md px-2.5 font-medium outline-offset-1 disabled:opacity-60",
        VARIANTS[variant],
        className,
      )}
      {...rest}
    >
      {busy ? <LoaderCircle size={14} className="motion-safe:animate-spin" /> : Icon && <Icon size={14} />}
      {children}
    </button>
  );
}

export function IconButton({
  icon: Icon,
  label,
  className,
  ...rest
}: ComponentProps<"button"> & { icon: LucideIcon; label: string }): ReactNode {
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      className={clsx("grid size-6 shrink-0 place-items-center rounded disabled:opacity-40", VARIANTS.quiet, className)}
      {...rest}
    >
      <Icon size={14} />
    </button>
  );
}

/** Removes a line of a list. The next line moves under the pointer, so the second click of a double click does nothing. */
export function RemoveButton({
  icon = X,
  onRemove,
  ...rest
}: ComponentProps<"button"> & { icon?: LucideIcon; label: string; onRemove(): void }): ReactNode {
  return <IconButton icon={icon} onClick={({ detail }) => detail < 2 && onRemove()} {...rest} />;
}

import clsx from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./button";

export const TONES = {
  good: "bg-good/10 text-good",
  warn: "bg-warn/10 text-warn",
  bad: "bg-bad/10 text-bad",
  neutral: "bg-hover text-muted",
};

export type Tone = keyof typeof TONES;

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <span className={clsx("whitespace-nowrap rounded px-1.5 py-0.5 font-medium text-xs", TONES[tone])}>{children}</span>
  );
}

export function Notice({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <div role={tone === "bad" ? "alert" : undefined} className={clsx("break-words rounded-md px-3 py-2", TONES[tone])}>
      {children}
    </div>
  );
}

export function Empty({
  icon: Icon,
  title,
  children,
}: {
  icon?: LucideIcon;
  title: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="mx-auto flex max-w-sm flex-col items-center gap-2 px-4 py-12 text-center text-muted">
      {Icon && <Icon size={22} strokeWidth={1.5} />}
      <p className="font-medium text-ink">{title}</p>
      {children}
    </div>
  );
}

export function Loading(): ReactNode {
  return (
    <div role="status" aria-label="Loading" className="grid place-items-center py-12 text-muted">
      <LoaderCircle size={18} className="motion-safe:animate-spin" />
    </div>
  );
}

interface LoadedProps<T> {
  query: { data: T | undefined; error: Error | null; refetch(): unknown };
  children(data: T): ReactNode;
}

/** Shows a query's loading and failed states, and hands its data on. */
export function Loaded<T>({ query, children }: LoadedProps<T>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  if (!query.error) return <Loading />;
  return (
    <Empty title={query.error.message}>
      <Button onClick={() => query.refetch()}>Try again</Button>
    </Empty>
  );
}

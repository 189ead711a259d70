import clsx from "clsx";
import type { ReactNode } from "react";
import { Separator } from "react-resizable-panels";

/** A tab of a server that is a column of sections. */
export function Screen({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="h-full overflow-y-auto">
      <div className="mx-auto max-w-3xl space-y-10 px-4 py-8 sm:px-6">{children}</div>
    </div>
  );
}

export function Section({ title, lead, children }: { title: string; lead: ReactNode; children: ReactNode }): ReactNode {
  return (
    <section aria-label={title} className="space-y-3">
      <div>
        <h2 className="font-semibold text-[15px]">{title}</h2>
        <p className="text-muted">{lead}</p>
      </div>
      {children}
    </section>
  );
}

export function List({ children }: { children: ReactNode }): ReactNode {
  return <ul className="divide-y rounded-lg border empty:hidden">{children}</ul>;
}

/** A line of a list, which begins with what it is about. On a phone, that gets a row to itself. */
export function Line({ children }: { children: ReactNode }): ReactNode {
  return (
    <li className="flex min-h-12 flex-wrap items-center gap-x-3 gap-y-1.5 py-2 pr-3 pl-4 max-sm:*:first:basis-full">
      {children}
    </li>
  );
}

export function PaneHeader({ title, children }: { title: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <div className="flex h-10 shrink-0 items-center gap-2 border-b px-4">
      <h2 className="min-w-0 flex-1 truncate font-medium">{title}</h2>
      {children}
    </div>
  );
}

/** The draggable line between two panes. */
export function Divider({ across }: { across?: boolean }): ReactNode {
  return <Separator className={clsx("bg-line outline-none focus-visible:bg-accent", across ? "h-px" : "w-px")} />;
}

export function Time({ at }: { at: string }): ReactNode {
  const date = new Date(at);
  const today = date.toDateString() === new Date().toDateString();
  return (
    <time dateTime={at} title={date.toLocaleString()} className="whitespace-nowrap text-muted tabular-nums">
      {date.toLocaleString(undefined, today ? { timeStyle: "medium" } : { dateStyle: "medium", timeStyle: "short" })}
    </time>
  );
}

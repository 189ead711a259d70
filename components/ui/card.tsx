import type { ReactNode } from "react";
import { Logo } from "./logo";

/** A page with one thing to say or ask. */
export function Card({ title, lead, children }: { title: string; lead: string; children?: ReactNode }): ReactNode {
  return (
    <main className="grid min-h-dvh place-items-center bg-panel p-4">
      <div className="w-full max-w-sm space-y-5 rounded-xl border bg-page p-7">
        <Logo size={28} />
        <div>
          <h1 className="font-semibold text-lg">{title}</h1>
          <p className="mt-1 text-muted">{lead}</p>
        </div>
        {children}
      </div>
    </main>
  );
}

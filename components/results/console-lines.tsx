import clsx from "clsx";
import type { ReactNode } from "react";
import type { ConsoleLine } from "@/components/api/types";
import { TextBlock } from "./result-view";

export function ConsoleLines({ lines }: { lines: ConsoleLine[] }): ReactNode {
  if (lines.length === 0) {
    return (
      <p className="p-4 text-muted">
        Nothing was printed. Use <code>console.log()</code> in a handler.
      </p>
    );
  }
  return (
    <ol className="divide-y">
      {lines.map(({ level, text }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a line has no identity but its place
        <li key={index} className={clsx("px-4 py-1", level === "error" && "text-bad", level === "warn" && "text-warn")}>
          <TextBlock text={text} />
        </li>
      ))}
    </ol>
  );
}

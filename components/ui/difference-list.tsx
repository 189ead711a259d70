import clsx from "clsx";
import { structuredPatch } from "diff";
import { type ReactNode, useState } from "react";
import type { Difference } from "@/runtime/definition/differences";
import { List } from "./layout";
import { Badge, TONES } from "./states";

const MOST_LINES = 1_000;

const SPACE_SIGNS: Record<string, string> = { " ": "·", "\t": "→", "\r": "\\r" };

/** In a changed line, the spacing at its end may be all that changed. */
function withEndShown(line: string): string {
  if (!/^[+-]/.test(line)) return line;
  const text = line.trimEnd();
  return text + Array.from(line.slice(text.length), (space) => SPACE_SIGNS[space] ?? "·").join("");
}

export function DifferenceLines({ before = "", after = "" }: Omit<Difference, "subject">): ReactNode {
  const hunks = structuredPatch("", "", before, after, "", "", { context: 2, timeout: 1_000 })?.hunks;
  // A line that starts with a backslash says that a text has no final line break.
  const endsDiffer = before !== "" && after !== "" && before.endsWith("\n") !== after.endsWith("\n");
  const lines = hunks?.flatMap((hunk) => [
    `@ line ${hunk.newStart}`,
    ...hunk.lines.filter((line) => endsDiffer || !line.startsWith("\\")).map(withEndShown),
  ]);
  if (!lines || lines.length > MOST_LINES)
    return <p className="px-3 pb-2 text-muted">There are too many changed lines to show.</p>;
  return (
    <pre className="wrap-anywhere whitespace-pre-wrap border-t py-1 font-mono text-xs leading-5">
      {lines.map((line, index) => (
        <span
          // biome-ignore lint/suspicious/noArrayIndexKey: a line has no identity but its place
          key={index}
          className={clsx("block px-3", { "+": TONES.good, "-": TONES.bad }[line.charAt(0)] ?? "text-muted")}
        >
          {line}
        </span>
      ))}
    </pre>
  );
}

function DifferenceRow({ difference, startOpen }: { difference: Difference; startOpen: boolean }): ReactNode {
  const [open, setOpen] = useState(startOpen);
  const { subject, before, after } = difference;
  return (
    <li>
      <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary className="flex items-center gap-2 px-3 py-1.5 hover:bg-hover">
          <span className="flex-1 truncate font-mono text-xs">{subject}</span>
          {before === undefined ? (
            <Badge tone="good">Added</Badge>
          ) : after === undefined ? (
            <Badge tone="bad">Removed</Badge>
          ) : (
            <Badge tone="warn">Changed</Badge>
          )}
        </summary>
        {open && <DifferenceLines {...difference} />}
      </details>
    </li>
  );
}

export function DifferenceList({ differences }: { differences: Difference[] }): ReactNode {
  return (
    <section aria-label="Differences" className="max-h-[45vh] overflow-y-auto">
      <List>
        {differences.map((difference) => (
          <DifferenceRow
            key={difference.subject}
            difference={difference}
            startOpen={differences.length <= 8 && difference.before !== undefined && difference.after !== undefined}
          />
        ))}
      </List>
    </section>
  );
}

import { type ReactNode, useState } from "react";
import Markdown from "react-markdown";
import remarkGfm from "remark-gfm";
import { type JsonObject, own } from "@/runtime/definition/json";
import { shorten } from "@/runtime/definition/mask";
import { shown } from "./fields";

const MOST_ROWS = 500;
const MOST_COLUMNS = 40;

function Branch({ name, value, depth }: { name: string; value: unknown; depth: number }): ReactNode {
  const [open, setOpen] = useState(depth < 2);
  if (typeof value !== "object" || value === null) {
    return (
      <div className="wrap-anywhere pl-3">
        <span className="text-muted">{name}: </span>
        <span className={typeof value === "string" ? "text-good" : "text-accent"}>
          {shorten(JSON.stringify(value), 5_000)}
        </span>
      </div>
    );
  }
  const { length } = Object.keys(value);
  return (
    <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="text-muted">
        {name} {Array.isArray(value) ? `[${length}]` : `{${length}}`}
      </summary>
      <div className="ml-1 border-l pl-2">{open && <TreeView value={value} depth={depth + 1} />}</div>
    </details>
  );
}

export function TreeView({ value, depth = 0 }: { value: object; depth?: number }): ReactNode {
  const members = Object.entries(value);
  return (
    <div className="font-mono text-xs leading-6">
      {members.slice(0, MOST_ROWS).map(([name, member]) => (
        <Branch key={name} name={name} value={member} depth={members.length > 50 ? depth + 2 : depth} />
      ))}
      {members.length > MOST_ROWS && <p className="text-muted">{members.length - MOST_ROWS} more</p>}
    </div>
  );
}

export function TableView({ rows }: { rows: JsonObject[] }): ReactNode {
  const first = rows.slice(0, MOST_ROWS);
  const columns = [...new Set(first.flatMap(Object.keys))].slice(0, MOST_COLUMNS);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls sideways, which the keyboard must be able to do
    <section aria-label="Rows" tabIndex={0} className="overflow-x-auto rounded-md border bg-page">
      <table className="w-full text-left font-mono text-xs [&_:is(td,th)]:max-w-64 [&_:is(td,th)]:truncate [&_:is(td,th)]:px-2 [&_:is(td,th)]:py-1">
        <thead className="text-muted">
          <tr>
            {columns.map((column) => (
              <th key={column} className="font-medium">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {first.map((row, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a row has no identity but its place
            <tr key={index} className="border-t">
              {columns.map((column) => {
                const text = shorten(shown(own(row, column)) ?? "", 500);
                return (
                  <td key={column} title={text} className={own(row, column) === null ? "text-muted" : undefined}>
                    {text}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > MOST_ROWS && (
        <p className="border-t px-2 py-1 text-muted text-xs">{rows.length - MOST_ROWS} more</p>
      )}
    </section>
  );
}

/** HTML in it stays text. An image would be fetched from elsewhere, so it shows as its description. */
export function MarkdownView({ text }: { text: string }): ReactNode {
  return (
    <div className="markdown">
      <Markdown
        remarkPlugins={[remarkGfm]}
        components={{
          img: ({ alt }) => <span className="text-muted">[image: {alt}]</span>,
          a: ({ href = "", children }) =>
            /^https?:\/\//i.test(href) ? (
              <a href={href} target="_blank" rel="noreferrer">
                {children}
              </a>
            ) : (
              children
            ),
        }}
      >
        {shorten(text, 50_000)}
      </Markdown>
    </div>
  );
}

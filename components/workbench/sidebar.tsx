import clsx from "clsx";
import { CircleAlert, Info, Package, Plus, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useProblems } from "@/components/api/server-data";
import type { Problem } from "@/components/api/types";
import { useDraft, useServer } from "@/components/draft/draft-context";
import { usePackages } from "@/components/packages/use-packages";
import { IconButton } from "@/components/ui/button";
import { Input } from "@/components/ui/inputs";
import { Menu } from "@/components/ui/menu";
import { partName, type Row } from "@/runtime/definition/rows";
import { itemsOf } from "@/runtime/definition/types";
import type { NewItem } from "./item-edits";
import { rowAt, rowHref } from "./links";
import type { Selection } from "./use-selection";

/** An item that is made at once, or an import that asks first. */
export type Addition = NewItem | "curl" | "openapi" | "database" | "packages";

export function SeverityIcon({ severity }: Pick<Problem, "severity">): ReactNode {
  return severity === "error" ? (
    <CircleAlert size={13} role="img" aria-label="Error" className="shrink-0 text-bad" />
  ) : (
    <TriangleAlert size={13} role="img" aria-label="Warning" className="shrink-0 text-warn" />
  );
}

function RowLink({ row, selection, children }: { row: Row; selection: Selection; children: ReactNode }): ReactNode {
  const current = row.id === selection.row?.id;
  return (
    <a
      href={rowHref(useServer().name, row)}
      aria-current={current ? "page" : undefined}
      className={clsx(
        "flex h-7 items-center gap-1.5 rounded-md px-2",
        current ? "bg-accent/12 text-accent" : "hover:bg-hover",
      )}
      onClick={(event) => {
        if (event.metaKey || event.ctrlKey || event.shiftKey) return;
        event.preventDefault();
        selection.select(row.id);
      }}
    >
      {children}
    </a>
  );
}

export function Sidebar({ selection, onAdd }: { selection: Selection; onAdd(what: Addition): void }): ReactNode {
  const { rows, definition } = useDraft();
  const [filter, setFilter] = useState("");
  const problems = useProblems();
  const installing = usePackages().data?.installing;
  const severities = new Map<string | undefined, Problem["severity"]>();
  for (const { path, severity } of problems) {
    const id = rowAt(rows, path)?.id;
    if (severities.get(id) !== "error") severities.set(id, severity);
  }
  // A handler's file is edited with its item.
  const handlers = new Set(itemsOf(definition).map(({ item: { handler } }) => handler.type === "code" && handler.file));
  const shown = rows.filter(
    (row) =>
      !(row.kind === "files" && handlers.has(row.body.path)) &&
      partName(row).toLowerCase().includes(filter.toLowerCase()),
  );
  const add = (what: Addition) => (): void => {
    setFilter("");
    onAdd(what);
  };
  const adders = {
    tools: (
      <Menu
        choices={[
          { label: "Code", hint: "A few lines of TypeScript", onSelect: add("tool") },
          { label: "HTTP request", hint: "Call an API, with no code", onSelect: add("request") },
          { label: "From a database", hint: "PostgreSQL, MySQL or MariaDB", onSelect: add("database") },
          { label: "From curl", hint: "Paste a command", onSelect: add("curl") },
          { label: "From OpenAPI", hint: "Pick operations from a description", onSelect: add("openapi") },
        ]}
      >
        <IconButton icon={Plus} label="Add tool" />
      </Menu>
    ),
    resources: (
      <Menu
        choices={[
          { label: "Resource", hint: "One document at a fixed URI", onSelect: add("resource") },
          { label: "Resource template", hint: "Many, with variables in the URI", onSelect: add("template") },
        ]}
      >
        <IconButton icon={Plus} label="Add resource" />
      </Menu>
    ),
    prompts: <IconButton icon={Plus} label="Add prompt" onClick={add("prompt")} />,
    files: <IconButton icon={Plus} label="Add file" onClick={add("file")} />,
  };
  return (
    <nav aria-label="Items" className="flex h-full flex-col bg-panel">
      <div className="p-2">
        <Input
          type="search"
          aria-label="Filter"
          placeholder="Filter…"
          value={filter}
          onChange={({ target }) => setFilter(target.value)}
        />
      </div>
      <div className="min-h-0 flex-1 space-y-2 overflow-y-auto px-2 pb-2">
        {Object.entries(adders).map(([kind, adder]) => (
          <div key={kind}>
            <div className="flex items-center justify-between pl-2">
              <h2 className="font-medium text-[11px] text-muted uppercase tracking-wider">{kind}</h2>
              {adder}
            </div>
            {shown
              .filter((row) => row.kind === kind)
              .map((row) => (
                <RowLink key={row.id} row={row} selection={selection}>
                  <span className="flex-1 truncate font-mono text-xs">{partName(row)}</span>
                  {severities.has(row.id) && <SeverityIcon severity={severities.get(row.id) ?? "error"} />}
                </RowLink>
              ))}
          </div>
        ))}
      </div>
      <div className="border-t p-2">
        <button
          type="button"
          className="flex h-7 w-full items-center gap-1.5 rounded-md px-2 hover:bg-hover"
          onClick={() => onAdd("packages")}
        >
          <Package size={14} /> Packages
          <span className="ml-auto text-muted text-xs">
            {installing ? "Installing…" : Object.keys(definition.dependencies ?? {}).length || ""}
          </span>
        </button>
        <RowLink row={rows.find(({ kind }) => kind === "head") as Row} selection={selection}>
          <Info size={14} /> About this server
        </RowLink>
      </div>
    </nav>
  );
}

import { Check, KeyRound, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { TablesView } from "@/components/api/types";
import { useServer } from "@/components/draft/draft-context";
import { newRowId } from "@/components/draft/edits";
import { namesOf } from "@/components/draft/names";
import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/inputs";
import { freeName } from "@/runtime/definition/names";
import type { DatabaseTable } from "@/runtime/definition/table-queries";
import type { Resource, Tool } from "@/runtime/definition/types";
import { DIALECT_NAMES, plainName, queryTool, schemaResource } from "./starting-items";
import { mayHoldEmail, tableTool } from "./table-tool";

const MOST_SHOWN = 200;

interface TableBrowserProps {
  connection: string;
  view: TablesView;
  onAdded(rowId: string): void;
}

function Columns({
  table,
  action,
}: {
  table: DatabaseTable;
  action(column: DatabaseTable["columns"][number]): ReactNode;
}): ReactNode {
  return (
    <ul className="space-y-0.5 pt-1 pl-4 font-mono text-xs">
      {table.columns.map(({ name, type, key, references }, index) => (
        <li key={name} className="flex items-center gap-2">
          {name}
          {key && <KeyRound size={11} role="img" aria-label="Primary key" className="text-warn" />}
          <span className="truncate text-muted">
            {type}
            {references && ` → ${references}`}
          </span>
          <span className="ml-auto font-sans">{action(table.columns[index] as DatabaseTable["columns"][number])}</span>
        </li>
      ))}
    </ul>
  );
}

export function TableBrowser({
  connection,
  view: { dialect, tables, truncated },
  onAdded,
}: TableBrowserProps): ReactNode {
  const { store } = useServer();
  const [search, setSearch] = useState("");
  const [added, setAdded] = useState<string[]>([]);
  const source = { connection, dialect };
  const adder = (label: string, text: string, make: () => Tool | Resource): ReactNode => {
    const add = (): void => {
      const { rows, definition } = store.getState();
      const [item, id] = [make(), newRowId()];
      if ("uri" in item) {
        const uri = freeName(item.uri as string, definition.resources?.map((each) => each.uri ?? "") ?? [], "-");
        store.edit({
          id,
          kind: "resources",
          body: { ...item, uri, name: freeName(item.name, namesOf(rows, "resources")) },
        });
      } else
        store.edit({
          id,
          kind: "tools",
          body: { ...(item as Tool), name: freeName(item.name, namesOf(rows, "tools")) },
        });
      setAdded([...added, label]);
      onAdded(id);
    };
    const done = added.includes(label);
    return (
      <Button aria-label={label} icon={done ? Check : Plus} disabled={done} onClick={add}>
        {text}
      </Button>
    );
  };
  const matching = tables.filter((table) => plainName(table).toLowerCase().includes(search.toLowerCase()));
  return (
    <>
      <div className="flex items-center gap-3">
        <Input
          type="search"
          aria-label="Search tables"
          placeholder="Search…"
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
        <p role="status" className="shrink-0 text-good">
          Connected to {DIALECT_NAMES[dialect]} · {truncated && "over "}
          {tables.length} {tables.length === 1 ? "table" : "tables"}
        </p>
      </div>
      <ul aria-label="Tables" className="max-h-72 divide-y overflow-y-auto rounded-lg border empty:hidden">
        {matching.slice(0, MOST_SHOWN).map((table) => (
          <li key={table.name} className="flex items-start gap-2 py-1.5 pr-1.5 pl-3">
            <details className="min-w-0 flex-1">
              <summary className="truncate py-1">
                <span className="font-mono text-xs">{plainName(table)}</span>{" "}
                <span className="text-muted">{table.comment}</span>
              </summary>
              <Columns
                table={table}
                action={(column) =>
                  mayHoldEmail(column) &&
                  adder(
                    `Add a tool for the rows of ${plainName(table)} whose ${column.name} is the caller's email`,
                    "Only the caller's rows",
                    () => tableTool(table, source, column),
                  )
                }
              />
            </details>
            {adder(`Add a tool for ${plainName(table)}`, "Tool", () => tableTool(table, source))}
          </li>
        ))}
        {matching.length > MOST_SHOWN && (
          <li className="px-3 py-1 text-muted">{matching.length - MOST_SHOWN} more. Search to see them.</li>
        )}
      </ul>
      <div className="flex flex-wrap gap-2">
        {adder("Let the model write its own SELECT", "Let the model write its own SELECT", () =>
          queryTool(tables, source),
        )}
        {adder("Add the schema as a resource", "Add the schema as a resource", () => schemaResource(source))}
      </div>
    </>
  );
}

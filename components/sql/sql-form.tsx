import { Database } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useServerData } from "@/components/api/server-data";
import type { ItemRow } from "@/components/draft/edits";
import { useUndoable } from "@/components/draft/use-undoable";
import { CodeEditor } from "@/components/editor/code-editor";
import { PairList } from "@/components/http/pair-list";
import { useSetHandler } from "@/components/items/use-set-handler";
import { Button } from "@/components/ui/button";
import { CheckedInput } from "@/components/ui/checked-input";
import { Checkbox, Select } from "@/components/ui/inputs";
import { Empty } from "@/components/ui/states";
import { propertiesOf } from "@/runtime/definition/arguments";
import { limits } from "@/runtime/definition/limits";
import { parameterNames } from "@/runtime/definition/sql";
import type { SqlHandler } from "@/runtime/definition/types";
import { DatabaseDialog } from "./database-dialog";
import { followParameters, switchWriter } from "./query-inputs";

export function SqlForm({ row, handler }: { row: ItemRow; handler: SqlHandler }): ReactNode {
  const known = useServerData("databases").data?.databases.map(({ name }) => name) ?? [];
  const [browsing, setBrowsing] = useState(false);
  const { connection, query = "", queryFrom, write = false, maxRows, paging, session } = handler;
  const undoable = useUndoable();
  const set = useSetHandler(row);
  const inputSchema = row.kind === "tools" ? row.body.inputSchema : undefined;
  // An input that is named limit, and that the query does not use, can only mean the size of a page.
  const sizeFrom =
    "limit" in propertiesOf(inputSchema) && !parameterNames(query).includes("limit") ? "limit" : undefined;
  const setQuery = (text: string): void =>
    set(
      { query: text },
      row.kind === "tools" ? { inputSchema: followParameters(inputSchema, query, text) } : undefined,
    );
  const toggleSession = (isOn: boolean): void =>
    isOn
      ? set({ session: { "app.email": "{{@caller.email}}" } })
      : undoable("Removed the session settings", () => set({ session: undefined }));
  const toggleWriter = (): void => {
    const [fields, schema] = switchWriter(handler, inputSchema);
    set(fields, { inputSchema: schema });
  };
  return (
    <div className="flex h-full flex-col">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1 border-b px-4 py-2">
        {known.length > 0 && (
          <Select
            aria-label="Connection"
            className="max-w-44"
            value={connection}
            onChange={({ target }) => set({ connection: target.value })}
          >
            {[...new Set([connection, ...known])].map((name) => (
              <option key={name}>{name}</option>
            ))}
          </Select>
        )}
        <Button
          icon={Database}
          variant={known.includes(connection) ? "plain" : "primary"}
          onClick={() => setBrowsing(true)}
        >
          {known.includes(connection) ? "Tables" : "Connect a database"}
        </Button>
        {row.kind === "tools" && (
          <Checkbox checked={queryFrom !== undefined} onChange={toggleWriter}>
            The model writes it
          </Checkbox>
        )}
        <Checkbox
          checked={write}
          disabled={queryFrom !== undefined && !write}
          onChange={({ target }) => set({ write: target.checked || undefined, paging: undefined })}
        >
          May change data
        </Checkbox>
        {(paging || (row.kind === "tools" && !write && queryFrom === undefined)) && (
          <Checkbox
            checked={paging !== undefined}
            onChange={({ target }) => set({ paging: target.checked ? { type: "offset", sizeFrom } : undefined })}
          >
            Paged
          </Checkbox>
        )}
        {queryFrom === undefined && (
          <Checkbox checked={session !== undefined} onChange={({ target }) => toggleSession(target.checked)}>
            Row-level security
          </Checkbox>
        )}
        <div className="flex w-32 items-center gap-1.5 whitespace-nowrap">
          Most rows
          <CheckedInput
            keepAs="maxRows"
            aria-label="Most rows"
            inputMode="numeric"
            placeholder={String(limits.sqlRows)}
            value={String(maxRows ?? "")}
            fault={(text) => (/^([1-9]\d{0,8})?$/.test(text) ? undefined : "From 1")}
            onChange={(text) => set({ maxRows: Number(text) || undefined })}
          />
        </div>
      </div>
      {session && (
        <div className="max-h-[45%] shrink-0 space-y-1 overflow-y-auto border-b px-4 py-2">
          <p className="text-muted text-xs">
            PostgreSQL's policies read these with current_setting(). They last for this one statement.
          </p>
          <PairList
            noun="Setting"
            pairs={session}
            onChange={(pairs) => set({ session: pairs as SqlHandler["session"] })}
          />
        </div>
      )}
      <div className="min-h-0 flex-1">
        {queryFrom === undefined ? (
          <CodeEditor label="Query" path={`/queries/${row.id}.sql`} value={query} onChange={setQuery} />
        ) : (
          <Empty title={`The statement comes from the input ${queryFrom}`}>
            It runs alone, in a read-only transaction. The model can read whatever the connection's user can.
          </Empty>
        )}
      </div>
      {queryFrom === undefined && (
        <p className="border-t px-4 py-1.5 text-muted text-xs">
          One statement. <span className="font-mono">:name</span> binds an input, and is NULL when that is left out.{" "}
          <span className="font-mono">:caller.email</span> is the caller's.
        </p>
      )}
      {browsing && (
        <DatabaseDialog
          connection={connection}
          onConnected={(variable) => set({ connection: variable })}
          onAdded={() => toast("Added to the list on the left")}
          onClose={() => setBrowsing(false)}
        />
      )}
    </div>
  );
}

import clsx from "clsx";
import { type ReactNode, useMemo, useState } from "react";
import type { OpenApiImport } from "@/components/api/types";
import { Button } from "@/components/ui/button";
import { DialogActions } from "@/components/ui/dialog";
import { Checkbox, Input, Select } from "@/components/ui/inputs";
import { Notice } from "@/components/ui/states";
import { propertiesOf } from "@/runtime/definition/arguments";
import type { HttpHandler, Tool } from "@/runtime/definition/types";

/** More tools than this are not picked to begin with, since each costs the model tokens in every conversation. */
const FEW = 30;
const MOST_SHOWN = 200;

interface OperationPickerProps {
  imported: OpenApiImport;
  /** How many more items the server can take. */
  room: number;
  /** For a newer description: the tools to leave out, and the inputs that the draft already takes from a secret. */
  update?: { present: string[]; isBound(input: string): boolean };
  onAdd(tools: Tool[], boundInputs: string[]): void;
}

/** Inputs that most operations have, as an account's id is, which the model may have no way to know. */
function commonInputs(tools: Tool[]): string[] {
  const counts = new Map<string, number>();
  for (const name of tools.flatMap((tool) => Object.keys(propertiesOf(tool.inputSchema))))
    counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts]
    .filter(([, count]) => count > 1 && count > tools.length / 2)
    .map(([name]) => name)
    .slice(0, 6);
}

export function OperationPicker({
  imported: { definition, tags, warnings },
  room,
  update,
  onAdd,
}: OperationPickerProps): ReactNode {
  const present = update?.present;
  const rows = useMemo(
    () =>
      (definition.tools ?? [])
        .map((tool, index) => {
          const { handler, name, description, inputSchema, annotations } = tool;
          const line = `${(handler as HttpHandler).method} ${(handler as HttpHandler).url.replace(/\{\{args\.(.*?)\}\}/g, "{$1}")}`;
          return {
            tool,
            line,
            tags: tags[index] ?? [],
            characters: JSON.stringify({ name, description, inputSchema, annotations }).length,
            text: `${tool.name} ${line} ${tool.description}`.toLowerCase(),
          };
        })
        .filter(({ tool }) => !present?.includes(tool.name)),
    [definition, tags, present],
  );
  const common = useMemo(() => commonInputs(definition.tools ?? []), [definition]);
  const [picked, setPicked] = useState(() => new Set(rows.length <= FEW && !update ? rows : []));
  const [[search, tag], setFilter] = useState(["", ""]);
  const [bound, setBound] = useState(() => common.filter((input) => update?.isBound(input)));
  const matching = rows.filter((row) => row.text.includes(search.toLowerCase()) && (!tag || row.tags.includes(tag)));
  const pick = (some: typeof rows, on: boolean): void =>
    setPicked(new Set(rows.filter((row) => (some.includes(row) ? on : picked.has(row)))));
  const tokens = Math.round([...picked].reduce((sum, row) => sum + row.characters, 0) / 4);
  const names = new Set([...picked].map((row) => row.tool.name));
  const notes = warnings.filter((warning) => {
    const subject = /^([\w-]+) \([A-Z]+ /.exec(warning)?.[1];
    return subject === undefined || names.has(subject);
  });
  const button = (
    <Button
      variant="primary"
      disabled={(picked.size === 0 && !update) || picked.size > room}
      onClick={() =>
        onAdd(
          [...picked].map((row) => row.tool),
          bound,
        )
      }
    >
      {update ? "Update tools" : "Add tools"}
    </Button>
  );
  if (rows.length === 0) return <DialogActions>{button}</DialogActions>;
  return (
    <>
      {update && <h3 className="-mb-2 font-medium text-muted text-xs">Operations that this server does not have</h3>}
      <div className="flex items-center gap-2">
        <Input
          type="search"
          aria-label="Search operations"
          placeholder="Search…"
          value={search}
          onChange={({ target }) => setFilter([target.value, tag])}
        />
        <Select
          aria-label="Tag"
          className="w-44 shrink-0"
          value={tag}
          onChange={({ target }) => setFilter([search, target.value])}
        >
          <option value="">All tags</option>
          {[...new Set(tags.flat())].sort().map((each) => (
            <option key={each}>{each}</option>
          ))}
        </Select>
        <Checkbox
          checked={matching.length > 0 && matching.every((row) => picked.has(row))}
          onChange={({ target }) => pick(matching, target.checked)}
        >
          All {matching.length}
        </Checkbox>
      </div>
      <ul
        aria-label="Operations"
        className={clsx("divide-y overflow-y-auto rounded-lg border", rows.length > 8 && "h-64")}
      >
        {matching.slice(0, MOST_SHOWN).map((row) => (
          <li key={row.tool.name} title={row.tool.description}>
            <Checkbox
              className="w-full px-3 font-mono text-xs"
              checked={picked.has(row)}
              onChange={({ target }) => pick([row], target.checked)}
            >
              <span className="min-w-0 flex-1 truncate">{row.tool.name}</span>
              <span className="min-w-0 flex-1 truncate text-muted">{row.line}</span>
            </Checkbox>
          </li>
        ))}
        {matching.length > MOST_SHOWN && (
          <li className="px-3 py-1 text-muted">{matching.length - MOST_SHOWN} more. Search to see them.</li>
        )}
      </ul>
      {common.length > 0 && (
        <div className="flex flex-wrap items-center gap-x-4">
          <span className="text-muted">Take from a secret, not from the model:</span>
          {common.map((name) => (
            <Checkbox
              key={name}
              checked={bound.includes(name)}
              onChange={({ target }) =>
                setBound(target.checked ? [...bound, name] : bound.filter((each) => each !== name))
              }
            >
              {name}
            </Checkbox>
          ))}
        </div>
      )}
      {notes.length > 0 && (
        <details open={notes.length <= 3} className="text-warn text-xs">
          <summary>Not carried over: {notes.length}</summary>
          <pre className="max-h-32 overflow-y-auto whitespace-pre-wrap font-sans">{notes.join("\n")}</pre>
        </details>
      )}
      {picked.size > room && <Notice tone="bad">This server has room for {room} more items.</Notice>}
      <DialogActions>
        <p role="status" className="flex-1 self-center text-muted">
          {picked.size} of {rows.length} picked · about {tokens.toLocaleString("en")} tokens
        </p>
        {button}
      </DialogActions>
    </>
  );
}

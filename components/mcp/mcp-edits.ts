import type { ListedItem, McpUpdate } from "@/components/api/types";
import { type Edit, newRowId, withEdits } from "@/components/draft/edits";
import { merge } from "@/components/draft/merge";
import { freeAddress } from "@/components/draft/names";
import { deleteRow } from "@/components/items/item-edits";
import { freeName } from "@/runtime/definition/names";
import { MCP_ORIGIN } from "@/runtime/definition/origin";
import type { Row } from "@/runtime/definition/rows";
import { type Definition, itemsOf, type Resource, type Tool } from "@/runtime/definition/types";

/** The names of the draft's APIs that are MCP servers. */
export function mcpApisOf(definition: Definition): string[] {
  const used = new Set(itemsOf(definition).map(({ item: { handler } }) => handler.type === "mcp" && handler.api));
  return Object.entries(definition.apis ?? {}).flatMap(([name, api]) =>
    used.has(name) || MCP_ORIGIN in api ? [name] : [],
  );
}

export const rowNamed = (rows: Row[], list: string, name: string): Row | undefined =>
  rows.find((row) => row.kind === list && (row.body as Tool).name === name);

/** A tool names its view by a URI, which may be another server's here. */
function withOwnView(tool: Tool, api: string, rows: Row[]): Tool {
  let text = JSON.stringify(tool._meta);
  for (const { kind, body } of text ? rows : []) {
    if (kind === "resources" && body.handler.type === "mcp" && body.handler.api === api && body.uri)
      text = text.replaceAll(JSON.stringify(body.handler.resource), () => JSON.stringify(body.uri));
  }
  return text ? { ...tool, _meta: JSON.parse(text) } : tool;
}

/** An item whose name or address is taken gets its API's name into that. */
export function additions(rows: Row[], api: string, picked: ListedItem[]): Edit[] {
  const all = [...rows];
  const added = picked.map(({ list, item }) => {
    const taken = all.flatMap((row) =>
      row.kind === list ? [row.body.name, ...((row.body as Tool).aliases ?? [])] : [],
    );
    const prefix = api.replace(/\W+/g, "_");
    const name = taken.includes(item.name) ? freeName(`${prefix}_${item.name}`.slice(0, 120), taken) : item.name;
    const address = list === "resources" && freeAddress(all, item as Resource, prefix);
    const row = { id: newRowId(), kind: list, revision: 0, body: { ...item, name, ...address } } as Row;
    all.push(row);
    return row;
  });
  return added.map((row) => (row.kind === "tools" ? { ...row, body: withOwnView(row.body, api, all) } : row));
}

/** `compared` are the rows that the update was worked out for. What someone has edited in them since then stays. */
export function updates(rows: Row[], compared: Row[], { changed, removed }: McpUpdate, deleting: boolean): Edit[] {
  const now = (old: Row | undefined): Row | undefined => rows.find(({ id }) => id === old?.id);
  const edits = changed.flatMap(({ list, item }): Edit[] => {
    const base = rowNamed(compared, list, item.name);
    const row = now(base);
    return row ? [{ ...row, body: merge(base?.body, row.body, item, "mine").value } as Edit] : [];
  });
  const gone = deleting ? removed.flatMap(({ list, name }) => now(rowNamed(compared, list, name)) ?? []) : [];
  return [...edits, ...gone.flatMap((row) => deleteRow(withEdits(rows, edits), row))];
}

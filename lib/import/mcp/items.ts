// Makes items of what an MCP server lists, and compares them with those that a draft has.

import { mapInSlices } from "@/lib/base/slices";
import { merge } from "@/lib/import/updates/merge";
import { withOrigin } from "@/lib/import/updates/origin";
import { validateDefinition } from "@/runtime/check/validate";
import { isObject, type JsonObject } from "@/runtime/definition/json";
import { limits } from "@/runtime/definition/limits";
import { freeName } from "@/runtime/definition/names";
import {
  type Definition,
  FORMAT,
  ITEM_NOUNS,
  type Item,
  type ItemList,
  itemsOf,
  type McpHandler,
  type Tool,
} from "@/runtime/definition/types";
import { targetOf } from "@/runtime/handlers/mcp/kind";

export interface Listed {
  list: ItemList;
  item: Item;
}

/** What the other server's changes mean for the draft's items. */
export interface McpUpdate {
  /** Each is as it would become. `kept` points to the fields that both sides changed, which stay the author's. */
  changed: (Listed & { kept: string[] })[];
  /** The other server no longer lists these. */
  removed: { list: ItemList; name: string }[];
}

const SHARED = ["title", "description", "icons", "_meta"];
const SOURCES: [key: string, list: ItemList, fields: string[]][] = [
  ["tools", "tools", ["inputSchema", "outputSchema", "annotations"]],
  ["resources", "resources", ["uri", "mimeType", "size", "annotations"]],
  ["resourceTemplates", "resources", ["uriTemplate", "mimeType", "annotations"]],
  ["prompts", "prompts", ["arguments"]],
];
const NESTED = {
  arguments: ["name", "title", "description", "required"],
  icons: ["src", "mimeType", "sizes", "theme"],
};

/** Servers written in Python often send null for what they leave out. */
const picked = (entry: unknown, keys: string[]): JsonObject =>
  Object.fromEntries(keys.flatMap((key) => ((Object(entry)[key] ?? null) === null ? [] : [[key, Object(entry)[key]]])));

const keyOf = ({ list, item }: Listed): string => `${list} ${targetOf(item.handler as McpHandler)}`;

/** It gives the reason instead, for an entry that cannot be used. */
function itemFor(entry: unknown, list: ItemList, fields: string[], api: string, taken: string[]): Item | string {
  const [{ name, uri, uriTemplate, execution }, noun] = [Object(entry), ITEM_NOUNS[list]];
  const target = list === "resources" ? (uri ?? uriTemplate) : name;
  if (typeof name !== "string" || typeof target !== "string")
    return `A ${noun} has no name or address, and was left out.`;
  const leftOut = (why: string): string => `The ${noun} ${name.slice(0, 128)} was left out. ${why}`;
  if (execution?.taskSupport === "required") return leftOut("It runs only as a task.");
  const plain = name.replace(list === "tools" ? /[^\w.-]+/g : /[\p{Cc}\p{Cs}]+/gu, "_").slice(0, 120);
  const body = picked(entry, [...SHARED, ...fields]);
  for (const [key, members] of Object.entries(NESTED))
    if (Array.isArray(body[key])) body[key] = body[key].map((each) => picked(each, members));
  const item = { name: freeName(plain, taken), ...body, handler: { type: "mcp", api, [noun]: target } } as Item;
  const verdict = validateDefinition({ format: FORMAT, name: "a", [list]: [item] });
  if (!verdict.ok)
    return leftOut(`${verdict.issues[0]?.path.replace(/^\/\w+\/0\/?/, "")}: ${verdict.issues[0]?.message}`);
  taken.push(item.name);
  return withOrigin(item, target);
}

export async function itemsIn(listing: JsonObject, api: string): Promise<{ items: Listed[]; warnings: string[] }> {
  const [items, warnings]: [Map<string, Listed>, string[]] = [new Map(), []];
  const taken: Record<ItemList, string[]> = { tools: [], resources: [], prompts: [] };
  for (const [key, list, fields] of SOURCES) {
    const [entries, fault] = [Array.isArray(listing[key]) ? listing[key] : [], Object(listing.faults)[key]];
    if (fault !== undefined) warnings.push(`It could not list its ${list}: ${String(fault).slice(0, 500)}`);
    if (entries.length > limits.items)
      warnings.push(`It has ${entries.length.toLocaleString("en")} ${list}, and only the first 2,000 are offered.`);
    await mapInSlices(entries.slice(0, limits.items), (entry) => {
      const item = itemFor(entry, list, fields, api, taken[list]);
      if (typeof item === "string") warnings.push(item);
      else if (!items.has(keyOf({ list, item }))) items.set(keyOf({ list, item }), { list, item });
    });
  }
  return { items: [...items.values()], warnings };
}

/** Gives the items that the draft lacks and, if it has any of this API's, how those would change. */
export async function compare(
  draft: Definition,
  api: string,
  listing: JsonObject,
  offered: Listed[],
): Promise<{ items: Listed[]; update?: McpUpdate }> {
  const mine = itemsOf(draft).filter(({ item: { handler } }) => handler.type === "mcp" && handler.api === api);
  if (mine.length === 0) return { items: offered };
  const [theirs, have] = [new Map(offered.map((each) => [keyOf(each), each.item])), new Set(mine.map(keyOf))];
  // What was only left out, or is in a list that failed, is not gone.
  const isGone = ({ list, item }: Listed): boolean =>
    SOURCES.filter((source) => source[1] === list).every(([key]) => {
      const target = targetOf(item.handler as McpHandler);
      const isIt = (entry: unknown): boolean =>
        isObject(entry) && (list === "resources" ? (entry.uri ?? entry.uriTemplate) : entry.name) === target;
      return Object(listing.faults)[key] === undefined && ![listing[key]].flat().some(isIt);
    });
  const changed = await mapInSlices(mine, ({ list, item }) => {
    const newer = theirs.get(keyOf({ list, item })) as Tool | undefined;
    return (newer ? merge(item as Tool, newer, draft.files) : []).map(({ tool, kept }) => {
      // Their schema describes the result before it is trimmed.
      const isTrimmed = Boolean((item.handler as McpHandler).select);
      return { list, item: isTrimmed ? { ...tool, outputSchema: (item as Tool).outputSchema } : tool, kept };
    });
  });
  const gone = await mapInSlices(mine, (each) =>
    !theirs.has(keyOf(each)) && isGone(each) ? [{ list: each.list, name: each.item.name }] : [],
  );
  return {
    items: offered.filter((each) => !have.has(keyOf(each))),
    update: { changed: changed.flat(), removed: gone.flat() },
  };
}

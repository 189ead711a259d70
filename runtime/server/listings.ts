import type { Implementation } from "@modelcontextprotocol/server";
import type { JsonObject } from "../definition/json";
import { listedInputs, listedOutputs, pagingOf } from "../definition/listed-schemas";
import { type Definition, type Item, onlyListed, type Resource, type Tool } from "../definition/types";
import type { CallInfo } from "./call";
import { serverInfo } from "./identity";

/** The fields that clients see. The rest of an item, `x-*` keys included, is the author's own. */
const LISTED = new Set([
  ...["name", "title", "description", "icons", "annotations", "_meta"],
  ...["inputSchema", "outputSchema", "uri", "uriTemplate", "mimeType", "size", "arguments"],
]);

const withoutExtensions = (entry: object): JsonObject =>
  Object.fromEntries(Object.entries(entry).filter(([key]) => !key.startsWith("x-")));

function listed(item: Item): JsonObject {
  const entry = Object.fromEntries(Object.entries(item).filter(([key]) => LISTED.has(key)));
  if ("arguments" in item) entry.arguments = item.arguments?.map(withoutExtensions);
  if (item.icons) entry.icons = item.icons.map(withoutExtensions);
  return entry;
}

export const mayUse = ({ tools }: CallInfo, tool: Pick<Tool, "name" | "aliases"> | undefined): boolean =>
  !tools || (tool !== undefined && [tool.name, ...(tool.aliases ?? [])].some((name) => tools.includes(name)));

export type ListKey = "tools" | "resources" | "resourceTemplates" | "prompts";

/** What a server says of itself. It keeps no handler and runs nothing that an author wrote, so the studio may hold one. */
export class Listings {
  readonly serverInfo: Implementation;
  readonly instructions: string | undefined;
  readonly cache: Definition["cache"];
  readonly #lists: Record<ListKey, JsonObject[]>;
  /** They are in the order of the list of tools. */
  readonly #toolNames: Pick<Tool, "name" | "aliases">[];

  /** `faults` holds a draft's broken items. They are listed by name alone, since one bad entry fails a whole list. */
  constructor(definition: Definition, faults: ReadonlyMap<Item, string> = new Map()) {
    const { tools = [], resources = [], prompts = [] } = onlyListed(definition);
    this.serverInfo = serverInfo(definition);
    this.instructions = definition.instructions;
    this.cache = definition.cache;
    this.#toolNames = tools.map(({ name, aliases }) => ({ name, aliases }));
    const entry = (item: Item): JsonObject => {
      const { name, description, uri, uriTemplate } = item as Resource;
      return faults.has(item) ? { name, description, uri, uriTemplate } : listed(item);
    };
    this.#lists = {
      tools: tools.map((tool) => {
        const fields = entry(tool);
        const hasInputs = tool.inputSchema || tool.handler.type === "sql" || pagingOf(tool);
        if (faults.has(tool) || !hasInputs) return { ...fields, inputSchema: { type: "object", properties: {} } };
        return {
          ...fields,
          inputSchema: listedInputs(tool),
          ...(tool.outputSchema && { outputSchema: listedOutputs(tool) }),
        };
      }),
      resources: resources.filter(({ uri }) => uri !== undefined).map(entry),
      resourceTemplates: resources.filter(({ uri }) => uri === undefined).map(entry),
      prompts: prompts.map(entry),
    };
  }

  /** How long all of it is as JSON. */
  get characters(): number {
    return JSON.stringify([this.serverInfo, this.instructions, this.#lists]).length;
  }

  /** Gives the entries that this caller may see. */
  list(key: ListKey, info: CallInfo): JsonObject[] {
    if (key !== "tools" || !info.tools) return this.#lists[key];
    return this.#lists.tools.filter((_entry, index) => mayUse(info, this.#toolNames[index]));
  }
}

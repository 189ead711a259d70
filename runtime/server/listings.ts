import type { Implementation, ServerCapabilities } from "@modelcontextprotocol/server";
import type { JsonObject } from "../definition/json";
import { listedInputs, listedOutputs, pagingOf } from "../definition/listed-schemas";
import {
  type Definition,
  type Item,
  onlyListed,
  type Resource,
  type ServedDefinition,
  type SkillEntry,
} from "../definition/types";
import { staysListed } from "../search/search-tools";
import { type Audience, audienceOf, audienceOfTool, mayUse } from "./audience";
import type { CallInfo } from "./call";
import { capabilitiesOf, serverInfo } from "./identity";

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

export type ListKey = "tools" | "resources" | "resourceTemplates" | "prompts";

/** What a server says of itself. It keeps no handler and runs nothing that an author wrote, so the studio may hold one. */
export class Listings {
  readonly serverInfo: Implementation;
  readonly capabilities: ServerCapabilities;
  readonly instructions: string | undefined;
  readonly cache: Definition["cache"];
  readonly skills: SkillEntry[] | undefined;
  /** It has the tool that polls for tasks. */
  readonly checksTasks: boolean;
  readonly #lists: Record<ListKey, JsonObject[]>;
  /** They are in the order of each list. */
  readonly #audiences: Record<ListKey, Audience[]>;
  readonly #hasGroups: boolean;

  /** `faults` holds a draft's broken items. They are listed by name alone, since one bad entry fails a whole list. */
  constructor(definition: ServedDefinition, faults: ReadonlyMap<Item, string> = new Map()) {
    const { tools: usable = [], resources = [], prompts = [] } = onlyListed(definition);
    const tools = usable.filter((tool) => staysListed(tool, definition));
    this.serverInfo = serverInfo(definition);
    this.capabilities = capabilitiesOf(definition);
    this.instructions = definition.instructions;
    this.cache = definition.cache;
    this.skills = definition.skillEntries;
    this.checksTasks = definition.tools?.some(({ comesWith }) => comesWith) === true;
    const [fixed, templates] = [
      resources.filter(({ uri, unlisted }) => uri !== undefined && !unlisted),
      resources.filter(({ uri }) => uri === undefined),
    ];
    this.#audiences = {
      tools: tools.map(audienceOfTool),
      resources: fixed.map(audienceOf),
      resourceTemplates: templates.map(audienceOf),
      prompts: prompts.map(audienceOf),
    };
    this.#hasGroups = [...tools, ...resources, ...prompts].some(({ groups }) => groups);
    const entry = (item: Item): JsonObject => {
      const { name, description, uri, uriTemplate } = item as Resource;
      return faults.has(item) ? { name, description, uri, uriTemplate } : listed(item);
    };
    this.#lists = {
      tools: tools.map((tool) => {
        const fields = entry(tool);
        if (tool.task?.poll) delete fields.outputSchema;
        const hasInputs = tool.inputSchema || tool.handler.type === "sql" || pagingOf(tool);
        if (faults.has(tool) || !hasInputs) return { ...fields, inputSchema: { type: "object", properties: {} } };
        return {
          ...fields,
          inputSchema: listedInputs(tool),
          ...(fields.outputSchema !== undefined && { outputSchema: listedOutputs(tool) }),
        };
      }),
      resources: fixed.map(entry),
      resourceTemplates: templates.map(entry),
      prompts: prompts.map(entry),
    };
  }

  /** How long all of it is as JSON. */
  get characters(): number {
    return JSON.stringify([this.serverInfo, this.instructions, this.#lists, this.skills]).length;
  }

  /** Whether what this caller is listed could be given to any other. */
  areShared({ tools }: CallInfo): boolean {
    return !tools && !this.#hasGroups;
  }

  /** Gives the entries that this caller may see. */
  list(key: ListKey, info: CallInfo): JsonObject[] {
    if (this.areShared(info)) return this.#lists[key];
    return this.#lists[key].filter((_entry, index) => mayUse(info, this.#audiences[key][index] as Audience));
  }
}

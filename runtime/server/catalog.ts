import { argumentSchema } from "../definition/arguments";
import type { JsonObject } from "../definition/json";
import { limits } from "../definition/limits";
import type { Definition, Item, Prompt, Resource, Tool } from "../definition/types";
import { UriTemplate, type UriValues } from "../definition/uri-template";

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

/** A definition's items, indexed once, so that a call costs the same with one tool as with a thousand. */
export class Catalog {
  readonly tools: Map<string, Tool>;
  readonly prompts: Map<string, Prompt>;
  /** By URI or URI template, as it is written. */
  readonly byAddress: Map<string | undefined, Resource>;
  readonly lists: Record<"tools" | "resources" | "resourceTemplates" | "prompts", JsonObject[]>;
  readonly #resources = new Map<string, Resource>();
  readonly #templates: [UriTemplate, Resource][] = [];

  /** `faults` holds a draft's broken items. They are listed by name alone, since one bad entry fails a whole list. */
  constructor({ tools = [], resources = [], prompts = [] }: Definition, faults: ReadonlyMap<Item, string>) {
    // A tool's own name wins over another's alias.
    const aliased = tools.flatMap((tool) => (tool.aliases ?? []).map((alias) => [alias, tool] as const));
    this.tools = new Map([...aliased, ...tools.map((tool) => [tool.name, tool] as const)]);
    this.prompts = new Map(prompts.map((prompt) => [prompt.name, prompt]));
    this.byAddress = new Map(resources.map((resource) => [resource.uri ?? resource.uriTemplate, resource]));
    for (const resource of resources) {
      if (resource.uri !== undefined) this.#resources.set(normalised(resource.uri), resource);
      else this.#addTemplate(resource);
    }
    const entry = (item: Item): JsonObject => {
      const { name, description, uri, uriTemplate } = item as Resource;
      return faults.has(item) ? { name, description, uri, uriTemplate } : listed(item);
    };
    this.lists = {
      tools: tools.map((tool) => {
        const fields = entry(tool);
        const implied =
          tool.handler.type === "sql" && !faults.has(tool) ? argumentSchema(tool) : { type: "object", properties: {} };
        return { ...fields, inputSchema: fields.inputSchema ?? implied };
      }),
      resources: resources.filter(({ uri }) => uri !== undefined).map(entry),
      resourceTemplates: resources.filter(({ uri }) => uri === undefined).map(entry),
      prompts: prompts.map(entry),
    };
  }

  #addTemplate(resource: Resource): void {
    try {
      this.#templates.push([new UriTemplate(resource.uriTemplate as string), resource]);
    } catch {
      // Only a draft can hold a broken template. It matches nothing, and shows as a problem.
    }
  }

  /** A fixed URI wins over templates, and an earlier template over a later one. */
  findResource(uri: string): { resource: Resource; args: UriValues } | undefined {
    if (uri.length > limits.uriLength) return undefined;
    const resource = this.#resources.get(normalised(uri));
    if (resource) return { resource, args: {} };
    for (const [template, resource] of this.#templates) {
      const args = template.match(uri);
      if (args) return { resource, args };
    }
    return undefined;
  }
}

/** Clients often pass a URI through their own parser, which encodes spaces and may add a slash. */
function normalised(uri: string): string {
  return URL.canParse(uri) ? new URL(uri).href : uri;
}

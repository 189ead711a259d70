import { limits } from "../definition/limits";
import type { Definition, Prompt, Resource, Tool } from "../definition/types";
import { UriTemplate, type UriValues } from "../definition/uri-template";

/** A definition's items, indexed once, so that a call costs the same with one tool as with a thousand. */
export class Catalog {
  readonly tools: Map<string, Tool>;
  readonly prompts: Map<string, Prompt>;
  /** By URI or URI template, as it is written. */
  readonly byAddress: Map<string | undefined, Resource>;
  readonly #resources = new Map<string, Resource>();
  readonly #templates: [UriTemplate, Resource][] = [];
  readonly #hidesResources: boolean;

  constructor({ tools = [], resources = [], prompts = [] }: Definition) {
    // A tool's own name wins over another's alias.
    const aliased = tools.flatMap((tool) => (tool.aliases ?? []).map((alias) => [alias, tool] as const));
    this.tools = new Map([...aliased, ...tools.map((tool) => [tool.name, tool] as const)]);
    this.prompts = new Map(prompts.map((prompt) => [prompt.name, prompt]));
    this.byAddress = new Map(resources.map((resource) => [resource.uri ?? resource.uriTemplate, resource]));
    this.#hidesResources = resources.some(({ hidden }) => hidden);
    for (const resource of resources) {
      if (resource.uri !== undefined) this.#resources.set(normalised(resource.uri), resource);
      else this.#addTemplate(resource);
    }
  }

  #addTemplate(resource: Resource): void {
    try {
      this.#templates.push([new UriTemplate(resource.uriTemplate as string), resource]);
    } catch {
      // Only a draft can hold a broken template. It matches nothing, and shows as a problem.
    }
  }

  /** Most servers hide no resource, and are spared a second search. */
  findHidden(uri: string): Resource | undefined {
    return this.#hidesResources ? this.findResource(uri)?.resource : undefined;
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

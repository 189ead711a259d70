import MiniSearch from "minisearch";
import type { JsonObject } from "../definition/json";
import { listedInputs } from "../definition/listed-schemas";
import { OPENAPI_ORIGIN } from "../definition/origin";
import { type Definition, isListed, type Tool } from "../definition/types";
import { isReadOnly, SEARCH_TOOLS } from "./search-tools";

const MOST_FOUND = 5;

const FILLERS = new Set("a an and all are by can for from i in is it me my of on or that the this to with".split(" "));
/** What an HTTP method does, in the words that people use for it. */
const VERBS: Record<string, string> = {
  GET: "get list show find read retrieve",
  POST: "create add make update change",
  PUT: "update change set replace",
  PATCH: "update change edit",
  DELETE: "delete remove",
};

const wordsOf = (text: string): string[] =>
  text
    .replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu, " ")
    // Chinese and Japanese have no spaces, so each of their characters counts as a word.
    .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, " $& ")
    .split(/[^\p{L}\p{M}\p{N}]+/u);

/** An English plural counts as its singular. */
function termOf(word: string): string | null {
  const term = word.toLowerCase();
  return FILLERS.has(term)
    ? null
    : term
        .replace(/(?<=..)ies$/, "y")
        .replace(/(?<=x|[cs]h|ss)es?$/, "")
        .replace(/(?<=..[^s])s$/, "");
}

function fieldsOf(tool: Tool, id: number): JsonObject {
  const { name, aliases = [], title = "", description, handler } = tool;
  const { tags } = Object((tool as unknown as JsonObject)[OPENAPI_ORIGIN]);
  const isHttp = handler.type === "http";
  return {
    id,
    name: [name, ...aliases, title].join(" "),
    description,
    // A host, a query or a variable is the author's own, and a search must not let a caller probe it.
    path: isHttp ? handler.url?.replace(/\{+[^}]*\}+|^\w+:\/\/[^/]*|\?.*/g, " ") : undefined,
    verbs: isHttp ? VERBS[handler.method?.toUpperCase()] : undefined,
    tags: Array.isArray(tags) ? tags.join(" ") : undefined,
  };
}

const emptyIndex = (): MiniSearch =>
  new MiniSearch({ fields: ["name", "description", "path", "verbs", "tags"], tokenize: wordsOf, processTerm: termOf });

/** Finds a server's tools by their words. The index is made at the first search. */
export class ToolIndex {
  readonly #tools: Tool[];
  #index: MiniSearch | undefined;

  constructor({ tools = [] }: Definition) {
    this.#tools = tools.filter((tool) => isListed(tool) && !tool.comesWith && !SEARCH_TOOLS.includes(tool.name));
  }

  /** Makes the index in small steps, for a process that has other work. */
  async prepare(): Promise<this> {
    this.#index = emptyIndex();
    await this.#index.addAllAsync(this.#tools.map(fieldsOf));
    return this;
  }

  /** The best first, and a tool that is asked for by its name before all. */
  search(query: string, isOpen: (tool: Tool) => boolean): JsonObject[] {
    if (!this.#index) {
      this.#index = emptyIndex();
      this.#index.addAll(this.#tools.map(fieldsOf));
    }
    const found = this.#index.search(query, {
      boost: { name: 2, path: 2 },
      prefix: (term) => term.length > 3,
      fuzzy: (term) => (term.length > 5 ? 1 : false),
    });
    const named = this.#tools.filter(({ name, aliases = [] }) => [name, ...aliases].includes(query.trim()));
    return [...new Set([...named, ...found.map(({ id }) => this.#tools[id] as Tool)])]
      .filter(isOpen)
      .slice(0, MOST_FOUND)
      .map((tool) => ({
        name: tool.name,
        description: tool.description ?? "",
        inputSchema: listedInputs(tool),
        readOnly: isReadOnly(tool),
      }));
  }
}

import { createHash } from "node:crypto";
import type { JsonObject } from "@/runtime/definition/json";
import { listedInputs } from "@/runtime/definition/listed-schemas";
import { type Definition, isListed, type Tool } from "@/runtime/definition/types";
import { CALL_TOOL, innerCall, READ_TOOL, SEARCH_TOOL, searchTools, staysListed } from "@/runtime/search/search-tools";

/** A call as an eval expects it. */
export interface Choice {
  tool: string;
  arguments: JsonObject;
}

/** What a host would give a model of a server. */
export interface Offer {
  instructions: string | undefined;
  /** They are by the names that providers are given. */
  tools: Map<string, Tool>;
}

/** All providers take these names, which are fewer than the protocol allows. */
const PLAIN_NAME = /^[A-Za-z_][\w-]{0,63}$/;

/** It depends on the name alone, so that a conversation keeps its meaning while the draft changes. */
function providersName(name: string): string {
  if (PLAIN_NAME.test(name)) return name;
  const stem = name.replaceAll(".", "_").replace(/^(?=[\d-])/, "_");
  return `${stem.slice(0, 57)}_${createHash("sha256").update(name).digest("hex").slice(0, 6)}`;
}

/** A tool may be meant for its server's views alone. */
function isForModels(tool: Tool): boolean {
  const { visibility } = Object(tool._meta?.ui);
  return isListed(tool) && (!Array.isArray(visibility) || visibility.includes("model"));
}

export const toolsForModels = ({ tools = [] }: Definition): Tool[] => tools.filter(isForModels);

/** With `groups`, it is what someone in only those is offered. */
export function offerOf(definition: Definition, groups?: string[]): Offer {
  const isOpen = (tool: Tool): boolean => !groups || !tool.groups || tool.groups.some((each) => groups.includes(each));
  const own = toolsForModels(definition).filter((tool) => staysListed(tool, definition) && isOpen(tool));
  const tools = [...own, ...searchTools(definition)];
  return {
    instructions: definition.instructions,
    tools: new Map(tools.map((tool) => [providersName(tool.name), tool])),
  };
}

export const inputsOf = (tool: Tool): JsonObject => ({ properties: {}, ...listedInputs(tool), type: "object" });

/** A search is no choice yet, and a call of call_tool is a choice of the tool that it names. */
export function choiceOf({ toolSearch }: Definition, name: string, args: JsonObject): Choice | undefined {
  if (toolSearch && name === SEARCH_TOOL) return undefined;
  const inner = toolSearch && [CALL_TOOL, READ_TOOL].includes(name) && innerCall({ name, arguments: args });
  return inner ? { tool: inner.name, arguments: inner.arguments } : { tool: name, arguments: args };
}

/** It changes whenever something does that a model chooses by. */
export function fingerprintOf(definition: Definition, ...more: unknown[]): string {
  const hash = createHash("sha256").update(JSON.stringify([definition.instructions, definition.toolSearch, more]));
  for (const tool of toolsForModels(definition))
    hash.update(JSON.stringify([tool.name, tool.description, inputsOf(tool), staysListed(tool, definition)]));
  return hash.digest("hex");
}

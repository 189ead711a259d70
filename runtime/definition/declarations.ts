import { argumentSchema } from "./arguments";
import { docComment, schemaType } from "./schema-type";
import type { Definition, Item, Tool } from "./types";

function table(name: string, rows: string[]): string {
  return `export interface ${name} {\n${rows.map((row) => `  ${row};\n`).join("")}}\n`;
}

/** An editor asks again at each pause in typing, when all items but one are the objects that they were. */
const argsRows = new WeakMap<Item, string>();

function argsRow(item: Item): string {
  const row = argsRows.get(item) ?? `${JSON.stringify(item.name)}: ${schemaType(argumentSchema(item), "input")}`;
  argsRows.set(item, row);
  return row;
}

const resultRow = (tool: Tool): string =>
  `${JSON.stringify(tool.name)}: ${tool.outputSchema ? schemaType(tool.outputSchema, "output") : "unknown"}`;

/** The module that handlers import as "mortise". `authoring` is the path from it to authoring.ts. */
export function declarations(definition: Definition, authoring: string): string {
  const { env = [], tools = [], resources = [], prompts = [] } = definition;
  const variables = env.map(({ name, description, optional, default: fallback }) => {
    return `${docComment(description)}${name}${optional && fallback === undefined ? "?" : ""}: string`;
  });
  return `// Generated from the server's definition. Edits here are overwritten.
import type * as authoring from ${JSON.stringify(authoring)};

export type Json = authoring.Json;
export type Context = authoring.Context<Env>;

/** Suggests values for an argument. "value" is what has been typed, and "arguments" holds the others so far. */
export type Completer = authoring.Handler<{ value: string; arguments: Record<string, string> }, Env, string[]>;

/** The handler of the tool with this name. */
export type Tool<Name extends keyof ToolArgs> = authoring.Handler<ToolArgs[Name], Env, ToolResults[Name]>;
/** The handler of the resource or resource template with this name. */
export type Resource<Name extends keyof ResourceArgs> = authoring.Handler<ResourceArgs[Name], Env, unknown>;
/** The handler of the prompt with this name. */
export type Prompt<Name extends keyof PromptArgs> = authoring.Handler<PromptArgs[Name], Env, authoring.PromptReturn>;

${[
  table("Env", variables),
  table("ToolArgs", tools.map(argsRow)),
  table("ToolResults", tools.map(resultRow)),
  table("ResourceArgs", resources.map(argsRow)),
  table("PromptArgs", prompts.map(argsRow)),
].join("\n")}`;
}

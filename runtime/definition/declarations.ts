import { argumentSchema } from "./arguments";
import { listedInputs, pagingOf } from "./listed-schemas";
import { docComment, schemaType } from "./schema-type";
import type { Definition, Item, Tool } from "./types";

function table(name: string, rows: string[]): string {
  return `export interface ${name} {\n${rows.map((row) => `  ${row};\n`).join("")}}\n`;
}

/** An editor asks again at each pause in typing, when all items but one are the objects that they were. */
const known = new WeakMap<Item, { args: string; call?: string }>();

function rowsOf(item: Item): { args: string; call?: string } {
  const rows = known.get(item) ?? {
    args: `${JSON.stringify(item.name)}: ${schemaType(argumentSchema(item), "input")}`,
  };
  known.set(item, rows);
  return rows;
}

const argsRow = (item: Item): string => rowsOf(item).args;

const resultType = (tool: Tool, otherwise: string): string =>
  tool.outputSchema ? schemaType(tool.outputSchema, "output") : otherwise;

const resultRow = (tool: Tool): string => `${JSON.stringify(tool.name)}: ${resultType(tool, "unknown")}`;

/** A caller may leave out an input that has a default, so these arguments are typed as an output is. */
function callRow(tool: Tool): string {
  const rows = rowsOf(tool);
  if (rows.call) return rows.call;
  const result = resultType(tool, tool.handler.type === "sql" ? "authoring.SqlResult" : "any");
  const value = pagingOf(tool) ? `authoring.Page<${result}>` : result;
  rows.call = `${JSON.stringify(tool.name)}: { args: ${schemaType(listedInputs(tool), "output")}; value: ${value} }`;
  return rows.call;
}

/** The module that handlers import as "mortise". `authoring` is the path from it to authoring.ts. */
export function declarations(definition: Definition, authoring: string): string {
  const { env = [], tools = [], resources = [], prompts = [] } = definition;
  const variables = env.map(({ name, description, optional, default: fallback }) => {
    return `${docComment(description)}${name}${optional && fallback === undefined ? "?" : ""}: string`;
  });
  return `// Generated from the server's definition. Edits here are overwritten.
import type * as authoring from ${JSON.stringify(authoring)};

export type Json = authoring.Json;
export type Context = authoring.Context<Env, Calls>;

/** Suggests values for an argument. "value" is what has been typed, and "arguments" holds the others so far. */
export type Completer = authoring.Handler<{ value: string; arguments: Record<string, string> }, Env, string[], Calls>;

/** The handler of the tool with this name. */
export type Tool<Name extends keyof ToolArgs> = authoring.Handler<ToolArgs[Name], Env, ToolResults[Name], Calls>;
/** The view of the tool with this name: a React component. */
export type View<Name extends keyof Calls> = (props: authoring.ViewProps<Calls[Name]["args"], Calls[Name]["value"], Calls>) => any;
/** The handler of the resource or resource template with this name. */
export type Resource<Name extends keyof ResourceArgs> = authoring.Handler<ResourceArgs[Name], Env, unknown, Calls>;
/** The handler of the prompt with this name. */
export type Prompt<Name extends keyof PromptArgs> = authoring.Handler<PromptArgs[Name], Env, authoring.PromptReturn, Calls>;

${[
  table("Env", variables),
  table("ToolArgs", tools.map(argsRow)),
  table("ToolResults", tools.map(resultRow)),
  table("Calls", tools.filter(({ disabled }) => !disabled).map(callRow)),
  table("ResourceArgs", resources.map(argsRow)),
  table("PromptArgs", prompts.map(argsRow)),
].join("\n")}`;
}

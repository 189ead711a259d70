// A tool's schemas as its callers meet them, which paging and fixed inputs make different from what its author wrote.

import { argumentSchema, propertiesOf, requiredOf } from "./arguments";
import { isObject, own } from "./json";
import type { HttpHandler, Item, JsonSchema, SqlHandler, Tool } from "./types";

/** Keywords under this one are checked and not listed, because some hosts refuse a tool that has them. */
export const UNLISTED = "x-unlisted";

export const CURSOR = "cursor";

const CURSOR_SCHEMA = { type: "string", description: "For the next page: the nextCursor of the last result" };

export const pagingOf = ({ handler }: Item): (HttpHandler | SqlHandler)["paging"] =>
  "paging" in handler ? handler.paging : undefined;

/** The inputs that feed the key which chooses a page. The cursor takes their place. */
export function pagingInputs({ handler }: Item): string[] {
  if (handler.type !== "http" || handler.paging?.query === undefined) return [];
  const { paging, url, query, body } = handler;
  const key = paging.query as string;
  const inBody = "in" in paging && paging.in === "body";
  const fields = inBody ? body : query;
  const inUrl = inBody ? [] : url.split(/[?&]/).filter((pair, index) => index > 0 && pair.startsWith(`${key}=`));
  return [isObject(fields) ? own(fields, key) : undefined, ...inUrl].flatMap((template) =>
    typeof template === "string"
      ? Array.from(template.matchAll(/\{\{[\s&{#^]*args\.([^.{}\s]+)/g), ([, name]) => name as string)
      : [],
  );
}

/** The inputs that callers neither see nor give. */
export const withheldInputs = (item: Item): string[] => [
  ...Object.keys((item as Tool).fixed ?? {}),
  ...pagingInputs(item),
];

function rewritten(schema: JsonSchema, change: (part: JsonSchema) => JsonSchema): JsonSchema {
  return JSON.parse(JSON.stringify(schema), (_key, value) => (isObject(value) ? change(value) : value));
}

function changeUnlisted(schema: JsonSchema, enforce: boolean): JsonSchema {
  if (!JSON.stringify(schema).includes(`"${UNLISTED}"`)) return schema;
  return rewritten(schema, ({ [UNLISTED]: keywords, ...rest }) =>
    enforce && isObject(keywords) ? { ...rest, ...keywords } : rest,
  );
}

function callersInputs(item: Item): JsonSchema {
  const [schema, withheld, isPaged] = [argumentSchema(item), withheldInputs(item), pagingOf(item)];
  if (withheld.length === 0 && !isPaged) return schema;
  const kept = Object.entries(propertiesOf(schema)).filter(([name]) => !withheld.includes(name));
  const required = requiredOf(schema).filter((name) => !withheld.includes(name));
  const { required: _, ...rest } = schema;
  return {
    ...rest,
    properties: { ...Object.fromEntries(kept), ...(isPaged && { [CURSOR]: CURSOR_SCHEMA }) },
    ...(required.length > 0 && { required }),
  };
}

/** The schema that callers are shown. */
export const listedInputs = (item: Item): JsonSchema => changeUnlisted(callersInputs(item), false);

/** The schema that their arguments are held to. */
export const checkedInputs = (item: Item): JsonSchema => changeUnlisted(callersInputs(item), true);

/** A paged tool's own output schema describes `result`. A polled tool lists none, since it may answer with an id. */
export function listedOutputs(tool: Tool): JsonSchema | undefined {
  if (tool.task?.poll) return undefined;
  if (!tool.outputSchema || !pagingOf(tool)) return tool.outputSchema;
  const { $schema, ...result } = rewritten(tool.outputSchema, (part) =>
    /^#(\/|$)/.test(String(part.$ref)) ? { ...part, $ref: `#/properties/result${String(part.$ref).slice(1)}` } : part,
  );
  const properties = { result, nextCursor: { type: "string" } };
  return { ...($schema !== undefined && { $schema }), type: "object", properties, required: ["result"] };
}

/** What a tool costs in `tools/list`. */
export const listedTool = (tool: Tool): Partial<Tool> => ({
  name: tool.name,
  title: tool.title,
  description: tool.description,
  inputSchema: listedInputs(tool),
  outputSchema: listedOutputs(tool),
  annotations: tool.annotations,
});

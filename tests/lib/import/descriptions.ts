// Small API descriptions, and the requests that their tools would send. Nothing is sent.

import { convertOpenApi } from "@/lib/import/openapi/convert";
import { checkedInputs } from "@/runtime/definition/listed-schemas";
import { schemaFault } from "@/runtime/definition/schema-check";
import { buildRequest, filledParts } from "@/runtime/handlers/http/request";

export const string = { type: "string" };
export const object = (properties, more) => ({ type: "object", properties, ...more });
export const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
export const body = (schema, type = "application/json", media = {}, required = true) => ({
  requestBody: { required, content: { [type]: { schema, ...media } } },
});
export const query = (name, schema = string, more = {}) => ({ name, in: "query", schema, ...more });
export const convert = (text, options) => JSON.parse(JSON.stringify(convertOpenApi(Buffer.from(text), options)));
export const imported = (paths, more, options) =>
  convert(JSON.stringify({ openapi: "3.0.3", servers: [{ url: "https://example.com/v1" }], paths, ...more }), options);

/** The first tool of an import. A variable with no default has its own name in lower case as its value. */
export function firstTool({ definition, warnings }) {
  const [[tool], { api }] = [definition.tools, definition.apis];
  const env = Object.fromEntries(definition.env.map((each) => [each.name, each.default ?? each.name.toLowerCase()]));
  const fault = (args) => schemaFault(checkedInputs(tool), args);
  const send = (args) => buildRequest(filledParts(tool.handler, api, { args, env }), api, { args, env });
  return {
    definition,
    warnings,
    tool,
    api,
    env,
    inputSchema: tool.inputSchema,
    inputs: tool.inputSchema.properties,
    fault,
    send,
  };
}

export const one = (operation, schemas, path = "/a") =>
  firstTool(imported({ [path]: { post: operation } }, { components: { schemas } }));

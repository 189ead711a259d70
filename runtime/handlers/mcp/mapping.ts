// How an item's arguments become a request to the other server, and its answer becomes the item's result.

import jmespath from "jmespath";
import { parseTemplate } from "url-template";
import { listsItsFields, propertiesOf } from "../../definition/arguments";
import type { McpResult } from "../../definition/authoring";
import { isObject, type JsonObject } from "../../definition/json";
import { asData, observe } from "../../definition/saved-test";
import type { Definition, Item, JsonSchema, McpHandler, Prompt, Resource, Tool } from "../../definition/types";
import { CallFailure } from "../../server/failure";
import { ExactResult } from "../../server/results";
import type { McpRequest } from "./driver";

/** The same members, under the other server's names. */
function underTheirNames({ inputs = {} }: McpHandler, members: [string, unknown][]): JsonObject {
  const theirs = new Map(Object.entries(inputs).map(([their, ours]) => [ours, their]));
  const kept = members.filter(([name]) => theirs.has(name) || !Object.hasOwn(inputs, name));
  return Object.fromEntries(kept.map(([name, value]) => [theirs.get(name) ?? name, value]));
}

/** An input that the author has removed must not get through. */
function declaredIn(item: Item): string[] | undefined {
  const { inputSchema, fixed = {} } = item as Tool;
  if (listsItsFields(inputSchema)) return Object.keys({ ...propertiesOf(inputSchema), ...fixed });
  return (item as Prompt).arguments?.map(({ name }) => name);
}

const expanded = (template: string, values: JsonObject): string =>
  template.includes("{") ? parseTemplate(template).expand(values as never) : template;

export function requestFor(handler: McpHandler, args: JsonObject, item: Item, uri?: string): McpRequest {
  const [{ tool, resource, prompt, lists }, declared] = [handler, declaredIn(item)];
  const values = underTheirNames(
    handler,
    Object.entries(args).filter(([name]) => declared?.includes(name) ?? true),
  );
  if (lists) return { method: "list", params: {} };
  // Filling a template again would change how the URI is escaped.
  const isSame = resource === (item as Resource).uriTemplate && !handler.inputs;
  if (resource !== undefined)
    return { method: "resources/read", params: { uri: (isSame && uri) || expanded(resource, values) } };
  return {
    method: tool === undefined ? "prompts/get" : "tools/call",
    params: { name: tool ?? prompt, arguments: values },
  };
}

export const theirInputs = (handler: McpHandler, item: Item): JsonSchema => ({
  type: "object",
  properties: underTheirNames(handler, Object.entries(propertiesOf((item as Tool).inputSchema))),
});

/** How long an answer may be kept, and whose it is, are for this server to say. */
function ownResult({ ttlMs: _ttl, cacheScope: _scope, resultType: _type, _meta, ...result }: JsonObject): JsonObject {
  const meta = Object.entries(isObject(_meta) ? _meta : {}).filter(
    ([key]) => !key.startsWith("io.modelcontextprotocol/"),
  );
  return meta.length > 0 ? { ...result, _meta: Object.fromEntries(meta) } : result;
}

/** The URI that this server has for one of the other's resources. */
export function addressOf({ resources = [] }: Definition, api: string, theirs: string): string {
  const found = resources.find(
    ({ handler }) => handler.type === "mcp" && handler.api === api && handler.resource === theirs,
  );
  return found?.uri ?? theirs;
}

/** Gives what a code handler would return for that result. */
export function valueFor(result: JsonObject, handler: McpHandler, ownUri: (theirs: string) => string): unknown {
  if (handler.lists) return JSON.stringify(result);
  if (handler.select && !result.isError) {
    const data = asData(observe(result).value);
    // Otherwise the fields that the author left out would get through.
    if (typeof data !== "object" || data === result.content)
      throw new CallFailure("invalid_result", `${handler.tool} gave no JSON, so no fields can be chosen from it.`);
    return jmespath.search(data, handler.select);
  }
  const own = ownResult(result);
  const readdressed = (part: JsonObject): JsonObject =>
    typeof part.uri === "string" ? { ...part, uri: ownUri(part.uri) } : part;
  if (Array.isArray(own.contents)) own.contents = own.contents.map(readdressed);
  if (Array.isArray(own.content))
    own.content = own.content.map((block) =>
      block.type === "resource" ? { ...block, resource: readdressed(block.resource) } : readdressed(block),
    );
  return new ExactResult(own as McpResult);
}

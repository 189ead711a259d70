import { isObject, type JsonObject, own, pointerSegments } from "./json";
import { parameterNames } from "./sql";
import type { Item, JsonSchema, Prompt, Resource, Tool } from "./types";
import { UriTemplate, type UriVariable } from "./uri-template";

/** Follows a reference of the form `#/…`. Any other reference gives undefined. */
export function resolveLocalRef(root: JsonSchema, ref: string): unknown {
  if (ref !== "#" && !ref.startsWith("#/")) return undefined;
  try {
    return pointerSegments(decodeURIComponent(ref.slice(1))).reduce<unknown>(
      (value, key) => (typeof value === "object" && value !== null ? own(value as JsonObject, key) : undefined),
      root,
    );
  } catch {
    return undefined;
  }
}

export function propertiesOf(schema: unknown): JsonObject {
  return isObject(schema) && isObject(schema.properties) ? schema.properties : {};
}

export function requiredOf(schema: unknown): string[] {
  return isObject(schema) && Array.isArray(schema.required) ? schema.required : [];
}

function variablesOf(uriTemplate: string): UriVariable[] {
  try {
    return new UriTemplate(uriTemplate).variables;
  } catch {
    return []; // Reported as a problem.
  }
}

function objectSchema(members: { name: string; schema: JsonSchema; required?: boolean }[]): JsonSchema {
  return {
    type: "object",
    properties: Object.fromEntries(members.map(({ name, schema }) => [name, schema])),
    required: members.filter(({ required }) => required).map(({ name }) => name),
  };
}

/** What an item's `args` look like, as one schema: a tool's inputs or else its query's parameters, a template's variables or a prompt's arguments. */
export function argumentSchema(item: Item): JsonSchema {
  const { inputSchema, uri, uriTemplate, arguments: promptArguments = [] } = item as Partial<Tool & Resource & Prompt>;
  if (inputSchema) return inputSchema;
  if (item.handler.type === "sql" && uriTemplate === undefined && uri === undefined) {
    const { query, queryFrom } = item.handler;
    const names = queryFrom === undefined ? parameterNames(query) : [queryFrom];
    return objectSchema(names.map((name) => ({ name, schema: { type: "string" }, required: name === queryFrom })));
  }
  if (uriTemplate !== undefined) {
    return objectSchema(
      variablesOf(uriTemplate).map(({ name, list, optional }) => ({
        name,
        schema: list ? { type: "array", items: { type: "string" } } : { type: "string" },
        required: !optional,
      })),
    );
  }
  return objectSchema(
    promptArguments.map(({ name, description, required }) => ({
      name,
      schema: { type: "string", ...(description && { description }) },
      required,
    })),
  );
}

/** Whether a schema's `properties` are all the fields that its author means it to have. */
export function listsItsFields(schema: unknown): boolean {
  if (!isObject(schema) || !isObject(schema.properties)) return false;
  return !["$ref", "allOf", "anyOf", "oneOf", "patternProperties", "additionalProperties"].some((key) => schema[key]);
}

import { propertiesOf, requiredOf } from "@/runtime/definition/arguments";
import { isObject, type JsonObject } from "@/runtime/definition/json";
import type { JsonSchema } from "@/runtime/definition/types";

export interface Property {
  name: string;
  schema: unknown;
  required: boolean;
}

/** The kinds that the form offers, each with the keywords that say it. */
export const KINDS = {
  text: { type: "string" },
  number: { type: "number" },
  integer: { type: "integer" },
  "yes / no": { type: "boolean" },
  choice: { type: "string", enum: [] },
  "list of text": { type: "array", items: { type: "string" } },
  "list of numbers": { type: "array", items: { type: "number" } },
  object: { type: "object" },
} satisfies Record<string, JsonObject>;

export type Kind = keyof typeof KINDS;

/** Undefined for a schema that only the JSON view can edit. */
export function kindOf(schema: unknown): Kind | undefined {
  if (!isObject(schema)) return undefined;
  const { type, items, enum: choices } = schema;
  if (choices !== undefined) {
    return type === "string" &&
      Array.isArray(choices) &&
      choices.every((each) => typeof each === "string" && !each.includes(","))
      ? "choice"
      : undefined;
  }
  if (type === "array") {
    const itemKind = kindOf(items);
    return itemKind === "text" ? "list of text" : itemKind === "number" ? "list of numbers" : undefined;
  }
  return (Object.keys(KINDS) as Kind[]).find((kind) => KINDS[kind].type === type);
}

/** Keeps the keywords that it does not know. The default goes, since it had the old type. */
export function withKind(schema: unknown, kind: Kind): JsonObject {
  const { type: _type, enum: _enum, items: _items, default: _default, ...rest } = isObject(schema) ? schema : {};
  return { ...KINDS[kind], ...rest };
}

export function readProperties(schema: JsonSchema | undefined): Property[] {
  const required = requiredOf(schema);
  return Object.entries(propertiesOf(schema)).map(([name, each]) => ({
    name,
    schema: each,
    required: required.includes(name),
  }));
}

/** Every other keyword of the schema stays as it is, and where it is. */
export function writeProperties(schema: JsonSchema | undefined, properties: Property[]): JsonSchema {
  const undescribed = requiredOf(schema).filter((name) => !Object.hasOwn(propertiesOf(schema), name));
  const required = [...properties.filter((each) => each.required).map(({ name }) => name), ...undescribed];
  return {
    ...(schema ?? { type: "object" }),
    properties: Object.fromEntries(properties.map((each) => [each.name, each.schema])),
    required: required.length > 0 ? [...new Set(required)] : undefined,
  };
}

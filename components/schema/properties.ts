import { propertiesOf, requiredOf } from "@/runtime/definition/arguments";
import { FILE_SCHEMA, isFileSchema } from "@/runtime/definition/file-input";
import { isObject, type JsonObject } from "@/runtime/definition/json";
import { UNLISTED } from "@/runtime/definition/listed-schemas";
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
  list: { type: "array", items: { type: "string" } },
  object: { type: "object", properties: {} },
  file: FILE_SCHEMA,
} satisfies Record<string, JsonObject>;

export type Kind = keyof typeof KINDS;

const NUMBER_KEYWORDS = ["minimum", "maximum"];
/** What the form edits for each kind. These go when the kind changes, since it could no longer show them. */
const KEYWORDS: Record<Kind, string[]> = {
  text: ["format", "pattern", "minLength", "maxLength"],
  number: NUMBER_KEYWORDS,
  integer: NUMBER_KEYWORDS,
  "yes / no": [],
  choice: ["enum"],
  list: ["items", "minItems", "maxItems"],
  object: ["properties", "required"],
  file: ["properties", "required"],
};

export const isNullable = ({ type }: JsonObject): boolean => Array.isArray(type) && type.includes("null");

/** Undefined for a schema that only the JSON view can edit. */
export function kindOf(schema: unknown): Kind | undefined {
  if (!isObject(schema)) return undefined;
  const [type, ...others] = [schema.type].flat().filter((each) => each !== "null");
  if (others.length > 0 || Array.isArray(schema.items)) return undefined;
  if (type === "object" && isFileSchema(schema)) return "file";
  if (schema.enum === undefined) return (Object.keys(KINDS) as Kind[]).find((kind) => KINDS[kind].type === type);
  const isPlain = (each: unknown): boolean =>
    each === null || (typeof each === "string" && /^[^\s,]([^,]*[^\s,])?$/.test(each));
  return type === "string" && Array.isArray(schema.enum) && schema.enum.every(isPlain) ? "choice" : undefined;
}

/** A choice has to list null too, or its type would allow what its values do not. */
export function withNullable(schema: JsonObject, nullable: boolean): JsonObject {
  const types = [schema.type].flat().filter((each) => each !== "null");
  const choices = Array.isArray(schema.enum) && {
    enum: [...schema.enum.filter((each) => each !== null), ...(nullable ? [null] : [])],
  };
  return { ...schema, type: nullable ? [...types, "null"] : types[0], ...choices };
}

/** Keeps the keywords that it does not know. The default goes, since it had the old type. */
export function withKind(given: unknown, kind: Kind): JsonObject {
  const schema = isObject(given) ? given : {};
  const old = kindOf(schema);
  const dropped = [
    "type",
    "enum",
    "default",
    UNLISTED,
    ...(old
      ? KEYWORDS[old].filter((keyword) => !KEYWORDS[kind].includes(keyword) || old === "file" || kind === "file")
      : []),
  ];
  const rest = Object.fromEntries(Object.entries(schema).filter(([keyword]) => !dropped.includes(keyword)));
  return withNullable({ ...KINDS[kind], ...rest }, isNullable(schema));
}

/** The keywords of a schema that the form keeps but does not show. */
export function otherKeywords(schema: JsonObject): string[] {
  const kind = kindOf(schema);
  const shown = ["description", ...(kind ? ["type", "default", ...KEYWORDS[kind]] : [])];
  return Object.keys(schema).filter((keyword) => schema[keyword] !== undefined && !shown.includes(keyword));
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

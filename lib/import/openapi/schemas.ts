import { propertiesOf, requiredOf } from "@/runtime/definition/arguments";
import { isObject, type JsonObject } from "@/runtime/definition/json";
import { UNLISTED } from "@/runtime/definition/listed-schemas";
import { constraintsOf } from "./constraints";
import { fileInput, isBinary } from "./files";
import { withSubtypes } from "./subtypes";
import { listOf, objectOf, resolve, textOf } from "./values";

/** How much of a schema is written. */
export interface Detail {
  /** Below this many levels, an object or a list is left open. */
  depth: number;
  /** The most characters of a description. */
  words: number;
}

export interface Conversion {
  document: JsonObject;
  /** What is optional is cut first, since a call cannot be made without knowing what is required. */
  required: Detail;
  optional: Detail;
  /** Schemas that may still be written. Below zero, the attempt is too large and is thrown away. */
  budget: number;
  /** It is set inside a multipart body, where a binary value is a file. */
  takesFiles?: boolean;
  warn(message: string): void;
}

const TYPES = ["string", "number", "integer", "boolean", "array", "object", "null"];
const UNSUPPORTED = [
  "if",
  "not",
  "dependentRequired",
  "dependentSchemas",
  "prefixItems",
  "patternProperties",
  "contains",
];
/** The Gemini API refuses every format but date-time, so these go into the description. */
const DESCRIBED_FORMATS = ["date", "time", "email", "uuid"];

export function summarise(value: unknown, most: number): string | undefined {
  const text = textOf(value)
    .replace(/<\/?(p|a|code|strong|em|br|ul|li)\b[^<>]*>/g, "")
    .trim();
  return (text.length > most ? most > 0 && `${text.slice(0, most).replace(/\s+\S*$/, "")}…` : text) || undefined;
}

/** One schema with its references followed and its allOf merged. `open` holds the references that led here. */
export function flatten(
  given: unknown,
  conversion: Conversion,
  open: string[],
): { schema: JsonObject; open: string[] } {
  const found = merge(given, conversion, open);
  const merged = { ...found, schema: withEveryField(found.schema, conversion) };
  const ref = merged.open.at(-1);
  if (merged.schema.discriminator === undefined) return merged;
  const subtype = (target: string): JsonObject => merge({ $ref: target }, { ...conversion, warn() {} }, []).schema;
  const schema = withSubtypes(merged.schema, ref === open.at(-1) ? undefined : ref, conversion.document, subtype);
  return { ...merged, schema };
}

/** A field may be named only in a condition, or only as required. What an input cannot say is reported. */
function withEveryField(schema: JsonObject, conversion: Conversion): JsonObject {
  for (const keyword of UNSUPPORTED.filter((each) => schema[each] !== undefined))
    conversion.warn(`A rule written with "${keyword}" is not carried over.`);
  if (!isObject(schema.properties)) return schema;
  const branches = [schema.then, schema.else, ...Object.values(objectOf(schema.dependentSchemas))];
  const others = [
    ...requiredOf(schema).map((name) => [name, {}]),
    ...branches.flatMap((branch) =>
      Object.entries(propertiesOf(resolve(conversion.document, branch, conversion.warn))),
    ),
  ].filter(([name]) => !Object.hasOwn(schema.properties as object, name as string));
  return others.length === 0
    ? schema
    : { ...schema, properties: { ...schema.properties, ...Object.fromEntries(others) } };
}

function merge(given: unknown, conversion: Conversion, open: string[]): ReturnType<typeof flatten> {
  const ref = objectOf(given).$ref;
  if (typeof ref === "string" && open.includes(ref)) {
    conversion.warn(`${ref.split("/").at(-1)} refers to itself, and is cut to a plain object there.`);
    return { schema: { type: "object" }, open };
  }
  const { allOf, ...own } = resolve(conversion.document, given, conversion.warn);
  const inside = typeof ref === "string" ? [...open, ref] : open;
  if (!Array.isArray(allOf) || conversion.budget-- < 0) return { schema: own, open: inside };
  const flattened = allOf.map((part) => merge(part, conversion, inside));
  const parts = [...flattened.map((part) => part.schema), own];
  const properties: JsonObject = Object.create(null);
  for (const [name, property] of parts.flatMap((part) => Object.entries(propertiesOf(part))))
    properties[name] = name in properties ? { allOf: [properties[name], property] } : property;
  const isAlias = flattened.length === 1 && own.properties === undefined;
  const merged = {
    ...Object.assign({}, ...parts),
    // A subtype inherits its parent's fields, and not its parent's other subtypes.
    ...(!isAlias && { discriminator: own.discriminator }),
    required: parts.flatMap(requiredOf),
    ...(Object.keys(properties).length > 0 && { properties }),
  };
  return {
    schema: merged,
    open: isAlias ? (flattened[0]?.open ?? inside) : inside,
  };
}

/** The properties that a request may send. */
export function writableProperties(schema: JsonObject, conversion: Conversion): [string, unknown][] {
  return Object.entries(propertiesOf(schema)).filter(
    ([, property]) => merge(property, { ...conversion, warn() {} }, []).schema.readOnly !== true,
  );
}

export const detailFor = (required: boolean, { optional }: Conversion, { depth, words }: Detail): Detail =>
  required ? { depth, words } : { depth: Math.min(depth, optional.depth), words: Math.min(words, optional.words) };

/** An API's schema as an input that hosts accept. `about` is a parameter's own description, which replaces its schema's. */
export function convertSchema(
  given: unknown,
  conversion: Conversion,
  detail: Detail,
  opened: string[] = [],
  about?: unknown,
): JsonObject {
  if (conversion.budget-- < 0) return {};
  const [{ schema, open }, { depth, words }] = [flatten(given, conversion, opened), detail];
  if (conversion.takesFiles && isBinary(schema)) return fileInput(summarise(schema.description, words));
  const child = (value: unknown, levels = 1, required = true): JsonObject =>
    convertSchema(value, conversion, detailFor(required, conversion, { depth: depth - levels, words }), open);
  const constraints = constraintsOf(schema, conversion.warn);
  const implied = schema.properties ? "object" : schema.items ? "array" : [];
  const types = [schema.type ?? implied].flat().filter((type) => TYPES.includes(String(type)));
  const listed = schema.const === undefined ? listOf(schema.enum) : [schema.const];
  // YAML reads a bare 1 as a number, whatever type the schema gives.
  const choices =
    types.includes("string") && types.length === 1
      ? listed.map((value) => (value === null ? value : String(value)))
      : [...listed];
  if (types.includes("string") && listed.some((value) => typeof value === "number"))
    conversion.warn("A choice of texts is written with bare numbers, so one such as 1.0 is read as 1.");
  // The Gemini API refuses a choice of numbers, too.
  const numbers = choices.some((value) => typeof value === "number") ? choices.splice(0) : [];
  const remarks =
    words === 0
      ? []
      : [
          textOf(schema["x-remark"]),
          ...constraints.remarks,
          numbers.length > 0 && `One of ${numbers.slice(0, 30).join(", ")}.`,
          DESCRIBED_FORMATS.includes(String(schema.format)) && `Format: ${schema.format}.`,
        ];
  if (schema.nullable === true || schema["x-nullable"] === true) {
    if (types.length > 0) types.push("null");
    if (choices.length > 0) choices.push(null);
  }
  // A default is the API's to apply. As a keyword it would be filled in and sent, which a partial update must not do.
  const fallback =
    schema.default === undefined || words === 0 ? "" : `Default: ${JSON.stringify(schema.default).slice(0, 80)}.`;
  const unique = [...new Set(types)];
  const result: JsonObject = {
    type: unique.length > 1 ? unique : unique[0],
    description:
      [summarise(textOf(about) || schema.description, words), ...remarks, fallback].filter(Boolean).join(" ") ||
      undefined,
    ...(choices.length > 0 && (depth > 0 || choices.length <= 20) && { enum: [...new Set(choices)] }),
    ...constraints.keywords,
    ...(numbers.length > 0 && {
      [UNLISTED]: {
        ...objectOf(constraints.keywords[UNLISTED]),
        enum: [...numbers, ...choices, ...(types.includes("null") ? [null] : [])],
      },
    }),
  };
  const [properties, branches] = [writableProperties(schema, conversion), listOf(schema.anyOf ?? schema.oneOf)];
  if (depth <= 0 && (properties.length > 0 || branches.length > 0))
    conversion.warn("Deep objects are cut, to keep the schema small.");
  if (types.includes("array")) result.items = depth < 0 ? {} : child(schema.items);
  if (depth <= 0) return result;
  if (properties.length > 0) {
    result.properties = Object.fromEntries(
      properties.map(([name, property]) => [name, child(property, 1, requiredOf(schema).includes(name))]),
    );
    const required = properties.map(([name]) => name).filter((name) => requiredOf(schema).includes(name));
    if (required.length > 0) result.required = required;
  } else if (isObject(schema.additionalProperties)) result.additionalProperties = child(schema.additionalProperties);
  // anyOf even for oneOf, since branches that were cut can overlap.
  if (branches.length > 0) result.anyOf = branches.map((branch) => child(branch, 0.5));
  return result;
}

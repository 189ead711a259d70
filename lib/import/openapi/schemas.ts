import { patternFault } from "@/runtime/check/schema-faults";
import { propertiesOf, requiredOf } from "@/runtime/definition/arguments";
import { isObject, type JsonObject } from "@/runtime/definition/json";
import { listOf, objectOf, resolve, textOf } from "./document";

export interface Conversion {
  document: JsonObject;
  /** The most characters of a description. */
  words: number;
  /** Schemas that may still be written. Below zero, the attempt is too large and is thrown away. */
  budget: number;
  warn(message: string): void;
}

const TYPES = ["string", "number", "integer", "boolean", "array", "object", "null"];
/** The Gemini API refuses every format but date-time, so these go into the description. */
const DESCRIBED_FORMATS = ["date", "time", "email", "uuid"];
const COUNTS = ["minLength", "maxLength", "minItems", "maxItems"];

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
  const ref = objectOf(given).$ref;
  if (typeof ref === "string" && open.includes(ref)) {
    conversion.warn(`${ref.split("/").at(-1)} refers to itself, and is cut to a plain object there.`);
    return { schema: { type: "object" }, open };
  }
  const { allOf, ...own } = resolve(conversion.document, given, conversion.warn);
  const inside = typeof ref === "string" ? [...open, ref] : open;
  if (!Array.isArray(allOf) || conversion.budget-- < 0) return { schema: own, open: inside };
  const flattened = allOf.map((part) => flatten(part, conversion, inside));
  const parts = [...flattened.map((part) => part.schema), own];
  const properties: JsonObject = Object.create(null);
  for (const [name, property] of parts.flatMap((part) => Object.entries(propertiesOf(part))))
    properties[name] = name in properties ? { allOf: [properties[name], property] } : property;
  const merged = {
    ...Object.assign({}, ...parts),
    required: parts.flatMap(requiredOf),
    ...(Object.keys(properties).length > 0 && { properties }),
  };
  return {
    schema: merged,
    open: flattened.length === 1 && own.properties === undefined ? (flattened[0]?.open ?? inside) : inside,
  };
}

/** The properties that a request may send. */
export function writableProperties(schema: JsonObject, conversion: Conversion): [string, unknown][] {
  return Object.entries(propertiesOf(schema)).filter(
    ([, property]) => flatten(property, { ...conversion, warn() {} }, []).schema.readOnly !== true,
  );
}

function constraints(schema: JsonObject): JsonObject {
  const { format, pattern } = schema;
  return {
    ...(format === "date-time" && { format }),
    ...(typeof pattern === "string" && !patternFault(pattern) && { pattern }),
    ...Object.fromEntries(
      ["minimum", "maximum"]
        .filter((key) => /^-?\d[\d.e+-]*$/.test(String(schema[key])) && Number.isFinite(Number(schema[key])))
        .map((key) => [key, Number(schema[key])]),
    ),
    ...Object.fromEntries(
      COUNTS.filter((key) => Number.isInteger(schema[key]) && Number(schema[key]) >= 0).map((key) => [
        key,
        schema[key],
      ]),
    ),
  };
}

/** An API's schema as an input that hosts accept. Below `depth` levels, an object or a list is left open. */
export function convertSchema(
  given: unknown,
  conversion: Conversion,
  depth: number,
  opened: string[] = [],
): JsonObject {
  if (conversion.budget-- < 0) return {};
  const { schema, open } = flatten(given, conversion, opened);
  const child = (value: unknown, levels = 1): JsonObject => convertSchema(value, conversion, depth - levels, open);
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
    conversion.words === 0
      ? []
      : [
          numbers.length > 0 && `One of ${numbers.slice(0, 30).join(", ")}.`,
          DESCRIBED_FORMATS.includes(String(schema.format)) && `Format: ${schema.format}.`,
        ];
  if (schema.nullable === true || schema["x-nullable"] === true) {
    if (types.length > 0) types.push("null");
    if (choices.length > 0) choices.push(null);
  }
  // A default is the API's to apply. As a keyword it would be filled in and sent, which a partial update must not do.
  const fallback =
    schema.default === undefined || conversion.words === 0
      ? ""
      : `Default: ${JSON.stringify(schema.default).slice(0, 80)}.`;
  const unique = [...new Set(types)];
  const result: JsonObject = {
    type: unique.length > 1 ? unique : unique[0],
    description:
      [summarise(schema.description, conversion.words), ...remarks, fallback].filter(Boolean).join(" ") || undefined,
    ...(choices.length > 0 && (depth > 0 || choices.length <= 20) && { enum: [...new Set(choices)] }),
    ...constraints(schema),
  };
  const [properties, branches] = [writableProperties(schema, conversion), listOf(schema.anyOf ?? schema.oneOf)];
  if (depth <= 0 && (properties.length > 0 || branches.length > 0))
    conversion.warn("Deep objects are cut, to keep the schema small.");
  if (types.includes("array")) result.items = depth < 0 ? {} : child(schema.items);
  if (depth <= 0) return result;
  if (properties.length > 0) {
    result.properties = Object.fromEntries(properties.map(([name, property]) => [name, child(property)]));
    const required = properties.map(([name]) => name).filter((name) => requiredOf(schema).includes(name));
    if (required.length > 0) result.required = required;
  } else if (isObject(schema.additionalProperties)) result.additionalProperties = child(schema.additionalProperties);
  // anyOf even for oneOf, since branches that were cut can overlap.
  if (branches.length > 0) result.anyOf = branches.map((branch) => child(branch, 0.5));
  return result;
}

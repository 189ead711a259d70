import { Ajv } from "ajv";
import { Ajv2019 } from "ajv/dist/2019.js";
import { Ajv2020 } from "ajv/dist/2020.js";
import { listsItsFields, propertiesOf, requiredOf, resolveLocalRef } from "../definition/arguments";
import { type Issue, isObject, isSameJson, type JsonObject, own, pointer, pointerSegments } from "../definition/json";
import type { JsonSchema } from "../definition/types";

// Ajv runs only the standard meta-schemas here. An author's schema is data to it, and is never compiled.
const OPTIONS = { strict: false, allErrors: true, validateFormats: false };
const DIALECTS: [RegExp, Ajv][] = [
  [/^https?:\/\/json-schema\.org\/draft\/2020-12\/schema#?$/, new Ajv2020(OPTIONS)],
  [/^https?:\/\/json-schema\.org\/draft\/2019-09\/schema#?$/, new Ajv2019(OPTIONS)],
  [/^https?:\/\/json-schema\.org\/draft-0[67]\/schema#?$/, new Ajv(OPTIONS)],
];

const HOLD_SCHEMAS = [
  ...["items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "propertyNames"],
  ...["additionalProperties", "unevaluatedProperties", "allOf", "anyOf", "oneOf", "not", "if", "then", "else"],
];
const NAME_SCHEMAS = ["properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"];

export function* subschemas(schema: unknown, path: string): Generator<[JsonObject, string]> {
  if (Array.isArray(schema))
    for (const [index, entry] of schema.entries()) yield* subschemas(entry, `${path}/${index}`);
  if (!isObject(schema)) return;
  yield [schema, path];
  for (const [keyword, held] of Object.entries(schema)) {
    if (HOLD_SCHEMAS.includes(keyword)) yield* subschemas(held, `${path}/${keyword}`);
    if (!NAME_SCHEMAS.includes(keyword) || !isObject(held)) continue;
    for (const [name, entry] of Object.entries(held)) yield* subschemas(entry, path + pointer(keyword, name));
  }
}

/** The field that a path within a schema leads to, as "address.city" in quotes. */
export function fieldAt(path: string): string {
  const segments = pointerSegments(path);
  const name = segments.filter((_segment, index) => segments[index - 1] === "properties").join(".");
  return name ? `"${name}"` : "the schema";
}

const RANGES = [
  ["minimum", "maximum"],
  ["minLength", "maxLength"],
  ["minItems", "maxItems"],
] as const;

/** Why a schema would refuse its own default. Its pattern is not tried, since that would run what the author wrote. */
function defaultFault(schema: JsonObject): string | undefined {
  const {
    default: value,
    type,
    minimum,
    maximum,
    minLength,
    maxLength,
  } = schema as JsonObject & Record<`m${string}`, number>;
  const choices = schema.const === undefined ? schema.enum : [schema.const];
  // Many API descriptions write null for "no default".
  if (value === undefined || value === null) return undefined;
  if (Array.isArray(choices) && !choices.some((choice) => isSameJson(choice, value)))
    return "is not one of its choices";
  const types = [Array.isArray(value) ? "array" : typeof value, Number.isInteger(value) && "integer"];
  if (type !== undefined && ![type].flat().some((each) => types.includes(each as string))) return "has another type";
  if (typeof value === "number" && (value < Number(minimum) || value > Number(maximum))) return "is outside its range";
  const length = typeof value === "string" ? [...value].length : Number.NaN;
  return length < Number(minLength) || length > Number(maxLength) ? "is too short or too long" : undefined;
}

/** What is valid in a schema, and yet cannot be what its author means. */
export function* unmeantValues(root: JsonSchema): Generator<Issue> {
  for (const [schema, path] of subschemas(root, "")) {
    const fault = defaultFault(schema);
    if (RANGES.some(([least, most]) => (schema[least] as number) > (schema[most] as number)))
      yield { path, message: `Nothing fits ${fieldAt(path)}: its lower limit is above its upper one.` };
    else if (fault) yield { path: `${path}/default`, message: `The default of ${fieldAt(path)} ${fault}.` };
    // A branch of allOf or of a condition may require what another part of the schema describes.
    if (!listsItsFields(schema) || /\/(allOf|anyOf|oneOf|not|if|then|else|dependentSchemas)(\/|$)/.test(path)) continue;
    for (const name of requiredOf(schema).filter((each) => own(propertiesOf(schema), each) === undefined))
      yield { path: `${path}/required`, message: `"${name}" is required, and is not one of the inputs.` };
  }
}

/** Constructing a regular expression parses it and runs nothing. */
export function patternFault(pattern: string): string | undefined {
  try {
    new RegExp(pattern, "u");
    return undefined;
  } catch (error) {
    return `${(error as Error).message}.`;
  }
}

function* unusableParts(root: JsonSchema): Generator<Issue> {
  const all = [...subschemas(root, "")];
  const targets = new Set(all.flatMap(([{ $anchor, $id }]) => [$anchor && `#${$anchor}`, $id]));
  for (const [schema, path] of all) {
    const { $ref, pattern, patternProperties } = schema;
    if (typeof $ref === "string" && !targets.has($ref) && resolveLocalRef(root, $ref) === undefined) {
      yield {
        path: `${path}/$ref`,
        message: `${$ref} is not in this schema. References to files or URLs are not followed.`,
      };
    }
    if (Array.isArray(schema.enum) && schema.enum.length === 0) {
      yield { path: `${path}/enum`, message: `The choice ${fieldAt(path)} needs at least one value to choose.` };
    }
    if ("$dynamicRef" in schema)
      yield { path: `${path}/$dynamicRef`, message: "$dynamicRef is not supported. Use $ref." };
    const fault = typeof pattern === "string" && patternFault(pattern);
    if (fault) yield { path: `${path}/pattern`, message: fault };
    for (const key of isObject(patternProperties) ? Object.keys(patternProperties) : []) {
      const message = patternFault(key);
      if (message) yield { path: path + pointer("patternProperties", key), message };
    }
  }
}

/** The runtime's validator accepts a broken schema silently, so schemas are checked here. Paths are within the schema. */
export function schemaFaults(schema: JsonSchema, side: "input" | "output"): Issue[] {
  const { $schema, ...rest } = schema;
  const ajv = DIALECTS.find(([uri]) => $schema === undefined || uri.test(String($schema)))?.[1];
  if (!ajv)
    return [{ path: "/$schema", message: "Use JSON Schema 2020-12, 2019-09 or draft-07, or leave $schema out." }];
  const issues = new Map<string, Issue>();
  if (side === "input" && schema.type !== "object") {
    issues.set("/type", { path: "/type", message: 'An input schema needs "type": "object" at its root.' });
  }
  ajv.validateSchema(rest);
  for (const { instancePath: path, message, params } of ajv.errors ?? []) {
    const choices = Array.isArray(params.allowedValues) ? `: ${params.allowedValues.join(", ")}` : "";
    if (!issues.has(path)) issues.set(path, { path, message: `In the ${side} schema, ${path} ${message}${choices}.` });
  }
  return [...issues.values(), ...unusableParts(schema)];
}

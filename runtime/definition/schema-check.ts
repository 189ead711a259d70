import { type OutputUnit, type Schema, type SchemaDraft, Validator } from "@cfworker/json-schema";
import { propertiesOf, resolveLocalRef } from "./arguments";
import { isObject, own, pointerSegments } from "./json";
import type { JsonSchema } from "./types";

// By object and never by $id, so two schemas that share one cannot be confused.
const validators = new WeakMap<JsonSchema, Validator>();

function draftOf({ $schema }: JsonSchema): SchemaDraft {
  if (/draft-0[67]/.test(String($schema))) return "7";
  return /2019-09/.test(String($schema)) ? "2019-09" : "2020-12";
}

/** Keywords whose error only says that an error follows. */
const WRAPPERS = new Set(["properties", "items", "prefixItems", "allOf", "$ref", "false"]);

function describe(errors: OutputUnit[]): string {
  const failed = new Set(errors.filter(({ keyword }) => keyword === "properties").map(({ error }) => error));
  const lines = errors.flatMap(({ keyword, instanceLocation, error }) => {
    const extra = keyword === "additionalProperties" ? /^Property "(.*)" does not/.exec(error)?.[1] : undefined;
    // The validator also calls a declared property "additional" when it failed its own schema.
    if (WRAPPERS.has(keyword) || failed.has(`Property "${extra}" does not match schema.`)) return [];
    const where = pointerSegments(decodeURI(instanceLocation.slice(1))).join(".");
    const what = (extra === undefined ? error : `"${extra}" is not an accepted property.`)
      .replace(/^Instance does not have required property (".*")\.$/, "$1 is required.")
      .replace(/^Instance type (".*") is invalid\. Expected (.*)\.$/, "Expected $2, not $1.")
      .replace(/^Instance does not match any of/, "Must be one of")
      .replace(/^Instance /, "The value ");
    return [where ? `${where}: ${what}` : what];
  });
  return [...new Set(lines)].slice(0, 20).join(" ") || (errors[0]?.error ?? "");
}

/** The validator tests for a property with `in`, which would find "constructor" in every ordinary object. */
function withoutPrototypes(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutPrototypes);
  if (!isObject(value)) return value;
  const copy = Object.create(null);
  for (const key in value) copy[key] = withoutPrototypes(value[key]);
  return copy;
}

/** Says what is wrong with a JSON value, or returns undefined. */
export function schemaFault(schema: JsonSchema, value: unknown): string | undefined {
  let validator = validators.get(schema);
  if (!validator) {
    // A copy, because the validator writes into the schema that it is given.
    validator = new Validator(structuredClone(schema) as Schema, draftOf(schema), false);
    validators.set(schema, validator);
  }
  const { valid, errors } = validator.validate(withoutPrototypes(value));
  return valid ? undefined : describe(errors);
}

/** Fills in defaults in place, wherever it is certain which schema applies: not below anyOf, oneOf or if. */
export function fillDefaults(root: JsonSchema, value: unknown, schema: unknown = root, hops = 0): void {
  if (!isObject(schema) || typeof value !== "object" || value === null || hops > 32) return;
  if (typeof schema.$ref === "string") fillDefaults(root, value, resolveLocalRef(root, schema.$ref), hops + 1);
  if (Array.isArray(schema.allOf)) for (const part of schema.allOf) fillDefaults(root, value, part, hops + 1);
  if (!isObject(value)) {
    if (!schema.prefixItems) for (const entry of value as unknown[]) fillDefaults(root, entry, schema.items, hops);
    return;
  }
  for (const [name, property] of Object.entries(propertiesOf(schema))) {
    if (name === "__proto__" || !isObject(property)) continue;
    const given = Object.hasOwn(value, name);
    if (!given && property.default !== undefined) value[name] = structuredClone(property.default);
    // A recursive schema with defaults would never end, so only given values renew the allowance.
    fillDefaults(root, own(value, name), property, given ? 0 : hops + 8);
  }
}

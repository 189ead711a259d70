import { propertiesOf } from "@/runtime/definition/arguments";
import { isObject, type JsonObject, own } from "@/runtime/definition/json";
import type { JsonSchema } from "@/runtime/definition/types";

const MOMENT = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;

// A whole number in a sample says little, since a price can be one, so every number is a "number".
const typeOf = (value: unknown): string => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

/** One schema that all of these values fit. A member that every one of the objects has is required. */
function schemaFor(values: unknown[]): JsonSchema {
  const types = [...new Set(values.map(typeOf))].sort((a, b) => Number(a === "null") - Number(b === "null"));
  // Nothing but null tells nothing of what else may come.
  if (types.every((type) => type === "null")) return {};
  const [objects, lists, texts] = [
    values.filter(isObject),
    values.filter(Array.isArray),
    values.filter((value) => typeof value === "string"),
  ];
  const names = [...new Set(objects.flatMap(Object.keys))];
  const having = (name: string): JsonObject[] => objects.filter((each) => Object.hasOwn(each, name));
  const required = names.filter((name) => having(name).length === objects.length);
  return {
    type: types.length === 1 ? types[0] : types,
    ...(texts.length > 0 &&
      texts.every((text) => MOMENT.test(text) && !Number.isNaN(Date.parse(text))) && { format: "date-time" }),
    ...(lists.length > 0 && { items: schemaFor(lists.flat()) }),
    ...(objects.length > 0 && {
      properties: Object.fromEntries(names.map((name) => [name, schemaFor(having(name).map((each) => each[name]))])),
    }),
    ...(required.length > 0 && { required }),
  };
}

/** Adds what a sample shows to a schema. Whatever the schema already says stays as it is. */
export function inferSchema(sample: unknown, existing?: JsonSchema): JsonSchema {
  return extend(existing, schemaFor([sample])) as JsonSchema;
}

function extend(existing: unknown, inferred: unknown): unknown {
  if (!isObject(existing) || !isObject(inferred)) return existing ?? inferred;
  const known = propertiesOf(existing);
  if (existing.type === "array" && inferred.items)
    return { ...existing, items: extend(existing.items, inferred.items) };
  if (existing.type !== "object" || !inferred.properties) return existing;
  const found = Object.entries(propertiesOf(inferred)).map(([name, schema]) => [
    name,
    extend(own(known, name), schema),
  ]);
  const required = Object.keys(known).length === 0 &&
    existing.required === undefined && { required: inferred.required };
  return { ...existing, properties: { ...known, ...Object.fromEntries(found) }, ...required };
}

import { propertiesOf } from "@/runtime/definition/arguments";
import { isSameJson, type JsonObject, pointer } from "@/runtime/definition/json";
import { listOf, objectOf, textOf } from "./values";

const refTo = (name: string): string => (name.startsWith("#") ? name : `#${pointer("components", "schemas", name)}`);

/** The schemas that extend this one, however indirectly, each by the value of the discriminator that chooses it. */
function subtypesOf(
  document: JsonObject,
  ref: string | undefined,
  mapping: JsonObject,
): [value: string, ref: string][] {
  const named = Object.entries(objectOf(objectOf(document.components).schemas));
  const family = new Map<string | undefined, string>([[ref, ""]]);
  for (const parent of ref === undefined ? [] : family.keys()) {
    for (const [name, schema] of named) {
      const { allOf, "x-discriminator-value": value } = objectOf(schema);
      if (listOf(allOf).some((part) => objectOf(part).$ref === parent) && !family.has(refTo(name)))
        family.set(refTo(name), textOf(value) || name);
    }
  }
  const mapped = Object.entries(mapping).map(([value, target]): [string, string] => [value, refTo(String(target))]);
  const unmapped = [...family].slice(1).filter(([each]) => !mapped.some(([, target]) => target === each));
  return [...mapped, ...unmapped.map(([each, value]): [string, string] => [value, each as string])];
}

/**
 * A schema with a discriminator stands for any of its subtypes. Hosts refuse a choice at the root of a tool's inputs, so the
 * subtypes' fields are added as optional ones, each with a remark on when it applies.
 */
export function withSubtypes(
  schema: JsonObject,
  ref: string | undefined,
  document: JsonObject,
  flatten: (ref: string) => JsonObject,
): JsonObject {
  const { discriminator } = schema;
  const key = textOf(discriminator) || textOf(objectOf(discriminator).propertyName);
  if (!key || schema.oneOf || schema.anyOf) return schema;
  const subtypes = subtypesOf(document, ref, objectOf(objectOf(discriminator).mapping));
  const properties = new Map(Object.entries(propertiesOf(schema)));
  const added = new Map<string, { values: string[]; schemas: unknown[] }>();
  for (const [value, target] of subtypes) {
    for (const [name, property] of Object.entries(propertiesOf(flatten(target))).filter(
      ([each]) => !properties.has(each),
    )) {
      const { values = [], schemas = [] } = added.get(name) ?? {};
      const isNew = !schemas.some((each) => isSameJson(each, property));
      added.set(name, { values: [...values, value], schemas: isNew ? [...schemas, property] : schemas });
    }
  }
  for (const [name, { values, schemas }] of added) {
    const merged = schemas.length > 1 ? { anyOf: schemas } : objectOf(schemas[0]);
    properties.set(name, { ...merged, "x-remark": `Only where ${key} is ${values.join(" or ")}.` });
  }
  const remark = subtypes.length > 0 && {
    "x-remark": `Such as ${subtypes
      .slice(0, 30)
      .map(([value]) => value)
      .join(", ")}.`,
  };
  properties.set(key, { ...objectOf(properties.get(key) ?? { type: "string" }), ...remark });
  return { ...schema, properties: Object.fromEntries(properties) };
}

import { propertiesOf, requiredOf, resolveLocalRef } from "@/runtime/definition/arguments";
import { isObject, type JsonObject } from "@/runtime/definition/json";

/** One of the shapes that a schema allows, with references followed and unions taken apart. No `type` means any. */
export type Variant = JsonObject & { type?: string; enum?: unknown[] };

/** Unions multiply, and the author's schema must not keep the studio busy. */
const MOST_STEPS = 2_000;
const MOST_VARIANTS = 500;

function typeOfValue(value: unknown): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return Number.isInteger(value) ? "integer" : typeof value;
}

export const typeFits = (type: string | undefined, within: string | undefined): boolean =>
  within === undefined || type === within || (type === "integer" && within === "number");

const merged = (a: JsonObject, b: JsonObject): JsonObject => ({
  ...a,
  ...b,
  properties: { ...propertiesOf(a), ...propertiesOf(b) },
  required: [...requiredOf(a), ...requiredOf(b)],
});

function byType(schema: JsonObject): Variant[] {
  const choices = schema.const === undefined ? schema.enum : [schema.const];
  const types = schema.type === undefined ? [undefined] : [schema.type].flat().map(String);
  if (!Array.isArray(choices)) return types.map((type) => ({ ...schema, type, enum: undefined }));
  return [...new Set(choices.map(typeOfValue))]
    .filter((type) => types.some((within) => typeFits(type, within)))
    .map((type) => ({ ...schema, type, enum: choices.filter((choice) => typeOfValue(choice) === type) }));
}

export function variantsOf(start: unknown, root: JsonObject): Variant[] {
  let steps = 0;
  const expand = (schema: unknown, depth: number): JsonObject[] => {
    if (schema === false) return [];
    if (!isObject(schema) || depth > 20 || ++steps > MOST_STEPS) return [{}];
    const { $ref, allOf, anyOf, oneOf, ...rest } = schema;
    const all = [typeof $ref === "string" ? [resolveLocalRef(root, $ref)] : [], Array.isArray(allOf) ? allOf : []];
    const unions = [...all.flat().map((part) => [part]), ...[anyOf, oneOf].filter(Array.isArray)];
    return unions.reduce<JsonObject[]>(
      (shapes, union) => {
        const options = union.flatMap((option) => expand(option, depth + 1)).slice(0, MOST_VARIANTS);
        return shapes.flatMap((shape) => options.map((option) => merged(shape, option))).slice(0, MOST_VARIANTS);
      },
      [rest],
    );
  };
  return expand(start, 0).flatMap(byType);
}

import { patternFault } from "@/runtime/check/schema-faults";
import type { JsonObject } from "@/runtime/definition/json";
import { UNLISTED } from "@/runtime/definition/listed-schemas";

const COUNTS = ["minLength", "maxLength", "minItems", "maxItems"];

const numberIn = (value: unknown): number | undefined =>
  /^-?\d[\d.e+-]*$/.test(String(value)) && Number.isFinite(Number(value)) ? Number(value) : undefined;

const isCount = (value: unknown): boolean => Number.isInteger(value) && Number(value) >= 0;

/** A schema's limits as keywords that hosts accept. The others are checked without being listed, and told in remarks. */
export function constraintsOf(
  schema: JsonObject,
  warn: (message: string) => void,
): { keywords: JsonObject; remarks: string[] } {
  const { format, pattern, type } = schema;
  const keywords: JsonObject = format === "date-time" ? { format } : {};
  const [unlisted, remarks]: [JsonObject, string[]] = [{}, []];
  const hide = (keyword: string, value: unknown, remark: string): void => {
    unlisted[keyword] = value;
    remarks.push(remark);
  };
  if (typeof pattern === "string" && patternFault(pattern))
    warn(`JavaScript cannot read the pattern ${pattern}, so it is not checked.`);
  else if (typeof pattern === "string") keywords.pattern = pattern;
  for (const [key, exclusiveKey, sign, word] of [
    ["minimum", "exclusiveMinimum", 1, "More"],
    ["maximum", "exclusiveMaximum", -1, "Less"],
  ] as const) {
    const plain = numberIn(schema[key]);
    // OpenAPI 3.0 has a flag beside the limit, and 3.1 a limit of its own.
    const exclusive = schema[exclusiveKey] === true ? plain : numberIn(schema[exclusiveKey]);
    if (exclusive === undefined || (plain !== undefined && sign * plain > sign * exclusive)) {
      if (plain !== undefined) keywords[key] = plain;
    } else if ([type].flat().includes("integer")) {
      keywords[key] = sign * (Math.floor(sign * exclusive) + 1) || 0;
    } else {
      keywords[key] = exclusive;
      hide(exclusiveKey, exclusive, `${word} than ${exclusive}.`);
    }
  }
  for (const key of COUNTS) if (isCount(schema[key])) keywords[key] = schema[key];
  const step = numberIn(schema.multipleOf) ?? 0;
  if (step > 0) hide("multipleOf", step, `A multiple of ${step}.`);
  if (schema.uniqueItems === true) hide("uniqueItems", true, "No entry twice.");
  if (isCount(schema.minProperties))
    hide("minProperties", schema.minProperties, `At least ${schema.minProperties} fields.`);
  if (isCount(schema.maxProperties))
    hide("maxProperties", schema.maxProperties, `At most ${schema.maxProperties} fields.`);
  return { keywords: remarks.length > 0 ? { ...keywords, [UNLISTED]: unlisted } : keywords, remarks };
}

import { propertiesOf, requiredOf } from "../definition/arguments";
import { isObject, type JsonObject } from "../definition/json";

export interface Finding {
  message: string;
  /** The keywords to set in that schema. Undefined removes one. */
  fix?: { label: string; keywords: JsonObject };
}

/** `name` is the input that the schema belongs to, in quotes. `isProperty` is false inside it, as for a list's entries. */
type Rule = (schema: JsonObject, name: string, isProperty: boolean) => Finding | false;

const typeOf = (value: unknown): string => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

const untyped: Rule = (schema, name, isProperty) => {
  if (!isProperty || ["type", "$ref", "anyOf", "oneOf", "allOf"].some((keyword) => keyword in schema)) return false;
  const values = "const" in schema ? [schema.const] : Array.isArray(schema.enum) ? schema.enum : [];
  const [type, ...others] = new Set(values.map(typeOf));
  return {
    message: `${name} has no type, so Claude Code sends its value as text: 8 as "8".`,
    ...(type && others.length === 0 && { fix: { label: "Give it its values' type", keywords: { type } } }),
  };
};

const itemless: Rule = ({ type, items }, name) =>
  [type].flat().includes("array") &&
  items === undefined && {
    message: `VS Code refuses a list with no "items", as ${name} is.`,
    fix: { label: "Allow any entry", keywords: { items: {} } },
  };

const constant: Rule = (schema, name) =>
  "const" in schema && {
    message: `The Gemini API refuses "const", which ${name} has.`,
    ...(typeof schema.const === "string" &&
      !schema.enum && {
        fix: { label: "Make it a choice of one", keywords: { const: undefined, enum: [schema.const] } },
      }),
  };

const exclusive: Rule = ({ type, exclusiveMinimum: bound, minimum }, name) =>
  typeof bound === "number" && {
    message: `The Gemini API refuses "exclusiveMinimum", which ${name} has.`,
    ...(type === "integer" &&
      minimum === undefined && {
        fix: {
          label: `Make the minimum ${Math.floor(bound) + 1}`,
          keywords: { exclusiveMinimum: undefined, minimum: Math.floor(bound) + 1 },
        },
      }),
  };

const numericChoice: Rule = ({ enum: values, minimum, maximum }, name) => {
  if (!Array.isArray(values) || !values.some((value) => typeof value === "number")) return false;
  const sorted = values.toSorted((a, b) => a - b);
  const isRange =
    minimum === undefined &&
    maximum === undefined &&
    sorted.every((value, index) => Number.isInteger(value) && value === sorted[0] + index);
  return {
    message: `The Gemini API refuses a choice of numbers, as ${name} is.`,
    ...(isRange && {
      fix: {
        label: "Make it a range",
        keywords: { enum: undefined, type: "integer", minimum: sorted[0], maximum: sorted.at(-1) },
      },
    }),
  };
};

const format: Rule = ({ format: given }, name) =>
  typeof given === "string" &&
  !/^(date-time|enum|int32|int64|float|double)$/.test(given) && {
    message: `The Gemini API refuses most formats, such as "${given}" of ${name}.`,
  };

/** What hosts refuse or get wrong anywhere in an input schema. */
export const SCHEMA_RULES: Rule[] = [untyped, itemless, constant, exclusive, numericChoice, format];

/** Strict mode is a caller's choice, so it is checked only in a schema whose root is closed, as that mode wants. */
export const strictRule: Rule = (schema, name) => {
  if (!isObject(schema.properties)) return false;
  const optional = Object.keys(propertiesOf(schema)).find((key) => !requiredOf(schema).includes(key));
  if (optional) return { message: `OpenAI's strict mode wants every input required, and "${optional}" is not.` };
  return (
    schema.additionalProperties !== false && {
      message: `OpenAI's strict mode wants "additionalProperties": false in ${name} too.`,
    }
  );
};

import { propertiesOf, requiredOf, resolveLocalRef } from "./arguments";
import { isObject, type JsonObject } from "./json";
import type { JsonSchema } from "./types";

interface Walk {
  root: JsonSchema;
  /** Inputs have their defaults filled in, so a property with one is never absent. */
  defaultsFilled: boolean;
  /** References being expanded. A cycle becomes `unknown`. */
  open: string[];
  /** Shared by the whole walk, because references can make a small schema expand without bound. */
  budget: { nodes: number };
}

const SCALARS: Record<string, string> = {
  string: "string",
  number: "number",
  integer: "number",
  boolean: "boolean",
  null: "null",
};

export function docComment(text: unknown): string {
  return typeof text === "string" && text.trim() ? `/** ${text.replaceAll("*/", "*\\/")} */ ` : "";
}

const joined = (types: string[], operator: string): string =>
  types.length > 1 ? `(${types.join(` ${operator} `)})` : (types[0] ?? "unknown");

function objectType(schema: JsonObject, walk: Walk, isRoot: boolean): string {
  const required = requiredOf(schema);
  const members = Object.entries(propertiesOf(schema)).map(([name, property]) => {
    const details = isObject(property) ? property : {};
    const present = required.includes(name) || (walk.defaultsFilled && details.default !== undefined);
    return `${docComment(details.description)}${JSON.stringify(name)}${present ? "" : "?"}: ${typeOf(property, walk)}`;
  });
  const extra = schema.additionalProperties;
  if (extra === true || isObject(extra) || isObject(schema.patternProperties)) {
    members.push(`[key: string]: ${members.length === 0 ? typeOf(extra, walk) : "unknown"}`);
  } else if (members.length === 0) {
    // `args` with no inputs stays closed, so that reading one is underlined.
    return isRoot && walk.defaultsFilled ? "Record<never, never>" : "Record<string, unknown>";
  }
  return `{ ${members.join("; ")} }`;
}

function typeOf(schema: unknown, walk: Walk): string {
  if (schema === false) return "never";
  if (!isObject(schema) || walk.budget.nodes-- <= 0) return "unknown";
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (Array.isArray(schema.enum)) {
    return joined(
      schema.enum.map((value) => JSON.stringify(value)),
      "|",
    );
  }
  const parts: string[] = [];
  const { $ref } = schema;
  if (typeof $ref === "string" && !walk.open.includes($ref)) {
    parts.push(typeOf(resolveLocalRef(walk.root, $ref), { ...walk, open: [...walk.open, $ref] }));
  }
  const types = [schema.type ?? (schema.properties ? "object" : [])].flat().map((type): string => {
    if (type === "object") return objectType(schema, walk, schema === walk.root);
    if (type === "array") return `Array<${typeOf(schema.prefixItems ? true : schema.items, walk)}>`;
    return typeof type === "string" && Object.hasOwn(SCALARS, type) ? (SCALARS[type] as string) : "unknown";
  });
  if (types.length > 0) parts.push(joined(types, "|"));
  if (Array.isArray(schema.allOf)) parts.push(...schema.allOf.map((part) => typeOf(part, walk)));
  for (const choices of [schema.anyOf, schema.oneOf]) {
    if (!Array.isArray(choices)) continue;
    // Defaults are not filled in below a choice, since which branch applies is not known.
    const branches = choices.map((choice) => typeOf(choice, { ...walk, defaultsFilled: false }));
    parts.push(joined(branches, "|"));
  }
  return joined(parts, "&");
}

/**
 * A JSON Schema as a TypeScript type. It runs in the browser at each keystroke, so it is synchronous and accepts
 * half-written schemas, which the libraries for this job do not.
 */
export function schemaType(schema: JsonSchema, side: "input" | "output"): string {
  return typeOf(schema, { root: schema, defaultsFilled: side === "input", open: [], budget: { nodes: 5_000 } });
}

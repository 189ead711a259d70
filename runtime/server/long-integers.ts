import { propertiesOf } from "../definition/arguments";
import { isObject, type JsonObject, own } from "../definition/json";
import { schemaFault } from "../definition/schema-check";
import type { JsonSchema } from "../definition/types";

/**
 * Checks the arguments of an `http` or `sql` tool. Those give a whole number past 2^53 as a string, so they take such an
 * id back as one. As a number it has lost digits on the way here, and would name another record.
 */
export function argumentFault(schema: JsonSchema, args: JsonObject): string | undefined {
  const checked = { ...args };
  for (const [name, value] of Object.entries(args)) {
    const property = own(propertiesOf(schema), name);
    const types = isObject(property) ? [property.type].flat() : [];
    if (!types.includes("integer") || !/^-?\d{16,}$/.test(String(value)) || Number.isSafeInteger(Number(value)))
      continue;
    if (typeof value === "number") return `"${name}" is too large for a JSON number. Send its digits as a string.`;
    if (typeof value === "string" && !types.includes("string")) checked[name] = Number(value);
  }
  return schemaFault(schema, checked);
}

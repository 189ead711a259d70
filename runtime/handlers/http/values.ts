import { isObject, own } from "../../definition/json";
import { compiled, type TemplateScope } from "../../definition/template";
import type { ArrayStyle, ArrayStyles } from "../../definition/types";

export type Pair = [key: string, text: string];

export const isBinary = (value: unknown): boolean =>
  value instanceof Blob || value instanceof ArrayBuffer || ArrayBuffer.isView(value);

/** Leaves out what is undefined, and each nested object whose members were all left out. */
export function prune(value: unknown, text: (text: string) => unknown = (same) => same, nested = false): unknown {
  if (typeof value === "string") return text(value);
  if (Array.isArray(value))
    return value.map((entry) => prune(entry, text, true)).filter((entry) => entry !== undefined);
  if (!isObject(value) || isBinary(value) || value instanceof FormData || value instanceof URLSearchParams)
    return value;
  if (typeof value.toJSON === "function") return value.toJSON();
  const members = Object.entries(value);
  const kept = members
    .map(([key, member]) => [key, prune(member, text, true)])
    .filter(([, member]) => member !== undefined);
  return nested && members.length > 0 && kept.length === 0 ? undefined : Object.fromEntries(kept);
}

/** Fills in the strings of a JSON value. A string that is one placeholder keeps its value's type, or is left out. */
export function fill(value: unknown, scope: TemplateScope): unknown {
  return prune(value, (template) => compiled(template).value(scope));
}

export const asText = (value: unknown): string =>
  typeof value === "object" ? (value === null ? "" : JSON.stringify(value)) : String(value);

const SEPARATORS: Partial<Record<ArrayStyle, string>> = { comma: ",", space: " ", pipe: "|" };

function pairsOf(key: string, value: unknown, style: ArrayStyle): Pair[] {
  if (isObject(value))
    return Object.entries(value).flatMap(([name, member]) => pairsOf(`${key}[${name}]`, member, style));
  if (!Array.isArray(value)) return [[key, asText(value)]];
  const separator = SEPARATORS[style];
  // Objects in a list need their index, or their members could not be told apart.
  const indexed = style === "indexed" || value.some((entry) => typeof entry === "object" && entry !== null);
  if (separator && !indexed) return value.length > 0 ? [[key, value.map(asText).join(separator)]] : [];
  return value.flatMap((entry, index) => pairsOf(indexed ? `${key}[${index}]` : key, entry, style));
}

/** An object as the fields of a query or a form. */
export function toPairs(fields: object, styles: ArrayStyles = "repeat"): Pair[] {
  return Object.entries(fields).flatMap(([key, value]) =>
    pairsOf(key, value, typeof styles === "string" ? styles : (own(styles, key) ?? "repeat")),
  );
}

/** A lone surrogate, which encodeURIComponent would throw on, becomes U+FFFD. */
export const encode = (text: string): string => encodeURIComponent(text.replace(/\p{Cs}/gu, "\uFFFD"));

/** Commas stay as they are, since some servers split a list before they decode it. */
export function encodePairs(pairs: Pair[]): string {
  return pairs.map(([key, value]) => `${encode(key)}=${encode(value).replaceAll("%2C", ",")}`).join("&");
}

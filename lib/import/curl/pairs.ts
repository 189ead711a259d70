// The `key=value` pairs of a query or a form. What cannot be decoded and encoded again without a change stays as it is.

import type { JsonObject } from "@/runtime/definition/json";
import { InputError } from "@/runtime/definition/text";
import { encode } from "@/runtime/handlers/http/values";
import { type CurlCommand, cut, type Pair } from "./command";
import { isCredential } from "./credentials";
import type { Place, ToolBuilder } from "./tool-builder";

/** Undefined for a bare word, or for bytes that are not UTF-8. */
function decodePair(raw: string): Pair | undefined {
  try {
    const pair = cut(raw, "=").map((text) => decodeURIComponent(text.replaceAll("+", " "))) as Pair;
    return raw.indexOf("=") > 0 ? pair : undefined;
  } catch {
    return undefined;
  }
}

/** The pairs, if an object of them keeps their order. One has each key once, and puts whole numbers first. */
export function decodePairs(text: string): Pair[] | undefined {
  const pairs = text.split("&").map(decodePair);
  return pairs.every((pair) => pair !== undefined) && keepsOrder(pairs) ? pairs : undefined;
}

export function keepsOrder(pairs: [string, unknown][]): boolean {
  const keys = pairs.map(([key]) => key).filter((key, index, all) => key !== all[index - 1]);
  return Object.keys(Object.fromEntries(pairs)).join("\n") === keys.join("\n");
}

export function fieldsOf(pairs: Pair[], place: Place, builder: ToolBuilder): JsonObject {
  const grouped = new Map<string, string[]>();
  for (const [key, value] of pairs) grouped.set(key, [...(grouped.get(key) ?? []), value]);
  return Object.fromEntries(
    [...grouped].map(([key, all]) => [key, builder.value(place, key, all.length > 1 ? all : all[0])]),
  );
}

/** A query as a part of the URL's template, in which each pair keeps its place. */
export function queryTemplate(text: string, builder: ToolBuilder, warnings: string[]): string {
  const templates = text.split("&").map((raw) => {
    const pair = decodePair(raw);
    if (!pair && raw.includes("=") && isCredential(...cut(raw, "="), "query"))
      warnings.push(
        `${cut(raw, "=")[0]} looks like a credential, but is not UTF-8, and so stays in the URL as plain text.`,
      );
    const value = pair && String(builder.value("query", ...pair));
    const isPlaceholder = value !== undefined && /^\{\{[^{}]+\}\}$/.test(value);
    return isPlaceholder ? `${builder.literal(cut(raw, "=")[0])}=${value}` : builder.literal(raw);
  });
  return templates.join("&");
}

/** A shell variable's mark is left as it is. */
const encoded = (text: string): string => text.replace(/[^\uE000\uE001]+/gu, encode);

/** The values of these options as curl would put them on the wire. */
export function encodedData({ options }: CurlCommand, names: RegExp): string[] {
  return options
    .filter(([name]) => names.test(name))
    .map(([name, value]) => {
      const encodes = name === "data-urlencode" || name === "url-query";
      if (name === "url-query" && value.startsWith("+")) return value.slice(1);
      if (name !== "data-raw" && (encodes ? !value.includes("=") && value.includes("@") : value.startsWith("@")))
        throw new InputError(
          `The command sends the file ${value.replace(/^.*?@/, "")}. Put its contents in the command instead.`,
        );
      if (!encodes) return value;
      const [key, text] = value.includes("=") ? cut(value, "=") : ["", value];
      return (key && `${key}=`) + encoded(text);
    });
}

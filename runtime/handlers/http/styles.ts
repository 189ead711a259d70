// How OpenAPI writes a value into a path, a query, a header or a form.

import type { Style } from "../../definition/authoring";
import { isObject } from "../../definition/json";
import { asText, encode, type Pair, toPairs } from "./values";

type Escape = (text: string) => string;

export const asItIs: Escape = (text) => text;

const DELIMITERS: Record<string, string> = { spaceDelimited: " ", pipeDelimited: "|", tabDelimited: "\t" };

export const isMediaType = (style: Style | undefined): boolean => style?.includes("/") === true;

export const asMediaType = (value: unknown, type: string): string =>
  /json/i.test(type) ? JSON.stringify(value) : asText(value);

const entriesOf = (value: object): [string, unknown][] => Object.entries(value).filter(([, each]) => each !== null);

/** A list's entries, or an object's keys and values in turn, with the style's delimiter between them. */
function joined(value: unknown, style: Style, escaped: Escape): string {
  const pieces = isObject(value) ? entriesOf(value).flat() : [value].flat();
  const delimiter = DELIMITERS[style];
  return pieces.map((piece) => escaped(asText(piece))).join(delimiter ? escaped(delimiter) : ",");
}

/** An object's members under their own keys, or each of a list's entries under `name`. */
const exploded = (name: string, value: unknown): Pair[] =>
  isObject(value) ? toPairs(Object.fromEntries(entriesOf(value))) : [value].flat().map((each) => [name, asText(each)]);

/** A value as a part of a path, or as a header. */
export function styledText(name: string, value: unknown, style: Style, escaped: Escape): string {
  if (isMediaType(style)) return escaped(asMediaType(value, style));
  const matrix = (key: string, text: string): string => `;${escaped(key)}${text === "" ? "" : `=${text}`}`;
  if (style === "matrix") return matrix(name, joined(value, style, escaped));
  if (!style.endsWith("*")) return (style === "label" ? "." : "") + joined(value, style, escaped);
  const pairs = exploded(name, value);
  if (style === "matrix*") return pairs.map(([key, text]) => matrix(key, escaped(text))).join("");
  const pieces = pairs.map(([key, text]) => (isObject(value) ? `${escaped(key)}=` : "") + escaped(text));
  return style === "label*" ? `.${pieces.join(".")}` : pieces.join(",");
}

/** These keep their meaning in a query: none of them ends a value or stands for a space. */
const encodeLess: Escape = (text) => encode(text).replace(/%(3A|2F|3F|40|24|2C|5B|5D)/g, decodeURIComponent);

/** A value as fields of a query, a form or a cookie. Null, and a list with nothing in it, give none. */
export function styledPairs(name: string, value: unknown, style: Style, escaped: Escape): Pair[] {
  if (value === null) return [];
  if (isMediaType(style)) return [[escaped(name), escaped(asMediaType(value, style))]];
  if (style === "deepObject" || style === "reserved" || style.endsWith("*")) {
    const pairs =
      style === "deepObject"
        ? toPairs({ [name]: isObject(value) ? Object.fromEntries(entriesOf(value)) : value }, "indexed")
        : exploded(name, value);
    const escapedValue = style === "reserved" && escaped === encode ? encodeLess : escaped;
    return pairs.map(([key, text]) => [escaped(key), escapedValue(text)]);
  }
  const isEmpty = typeof value === "object" && Object.keys(value).length === 0;
  return isEmpty ? [] : [[escaped(name), joined(value, style, escaped)]];
}

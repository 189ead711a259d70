// A description is anyone's file, so each value in it is read as whatever it turns out to be.

import { resolveLocalRef } from "@/runtime/definition/arguments";
import { isObject, type JsonObject } from "@/runtime/definition/json";

export const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const textOf = (value: unknown): string => (typeof value === "string" ? value.trim() : "");

export const unaccented = (text: string): string => text.normalize("NFKD").replace(/\p{M}/gu, "");

/** The text as a template that gives it back. */
export const literal = (text: string): string => text.replaceAll("{{", "\\{{");

/** Follows references inside the document. One to a file or a URL is reported and never fetched. */
export function resolve(document: JsonObject, value: unknown, warn: (message: string) => void): JsonObject {
  let found = objectOf(value);
  for (let hops = 0; typeof found.$ref === "string" && hops < 20; hops++) {
    const { $ref, ...siblings } = found;
    const target = resolveLocalRef(document, $ref);
    if (target === undefined) warn(`The reference ${$ref} is not in this file, and was not followed.`);
    found = { ...objectOf(target), ...siblings };
  }
  return found;
}

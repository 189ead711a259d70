import { isDeepStrictEqual } from "node:util";
import { isObject, own } from "../definition/json";
import { asData, type Observed, type SavedTest } from "../definition/saved-test";

/** A text includes its pieces, an object some of its members, and a list some of its entries. */
export function includes(actual: unknown, part: unknown): boolean {
  if (typeof part === "string")
    return part !== "" && (typeof actual === "string" ? actual : (JSON.stringify(actual) ?? "")).includes(part);
  if (Array.isArray(part))
    return Array.isArray(actual) && part.every((entry) => actual.some((each) => hasMember(each, entry)));
  if (isObject(part))
    return isObject(actual) && Object.entries(part).every(([key, member]) => hasMember(own(actual, key), member));
  return actual === part;
}

/** Inside an object or a list, a text must match whole. */
const hasMember = (actual: unknown, part: unknown): boolean =>
  typeof part === "string" ? actual === part : includes(actual, part);

/** Two texts must match to the letter. */
const isSame = (actual: unknown, expected: unknown): boolean =>
  typeof actual === typeof expected
    ? isDeepStrictEqual(actual, expected)
    : isDeepStrictEqual(asData(actual), asData(expected));

/** How a call's end differs from what its test expects, if it does. */
export function mismatch(
  { error = false, equals, includes: part }: NonNullable<SavedTest["expect"]>,
  actual: Observed,
): string | undefined {
  if (actual.error !== error)
    return error ? "It succeeded, and an error was expected." : `It failed: ${String(actual.value).slice(0, 500)}`;
  if (equals !== undefined && !isSame(actual.value, equals)) return "The result differs from the expected one.";
  return part !== undefined && !includes(typeof part === "string" ? actual.value : asData(actual.value), part)
    ? "The result does not include what was expected."
    : undefined;
}

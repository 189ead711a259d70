import type { Style } from "../../definition/authoring";
import { isObject, own } from "../../definition/json";
import type { ArrayStyles } from "../../definition/types";
import { CallFailure } from "../../server/failure";
import { styledPairs } from "./styles";
import { encode, encodePairs, toPairs } from "./values";

export interface FieldRules {
  styles: Record<string, Style> | undefined;
  arrays?: ArrayStyles;
  /** Keys that the request has from elsewhere. */
  taken?: string[];
}

/** An exploded object's members become keys of the request, so a caller could otherwise override one of the author's. */
export function refuseClashes(fields: object, { styles, taken = [] }: FieldRules): void {
  for (const [name, value] of Object.entries(fields)) {
    if (!isObject(value) || !/\*$|^reserved$/.test(own(styles, name) ?? "")) continue;
    const others = [...taken, ...Object.keys(fields).filter((key) => key !== name)];
    const clash = Object.keys(value).find((key) => others.includes(key.replace(/\[.*/, "")) || others.includes(key));
    if (clash !== undefined)
      throw new CallFailure(
        "invalid_arguments",
        `${name} cannot have the member "${clash}", which the request sets itself.`,
      );
  }
}

/** An object as the percent-encoded `key=value` pairs of a query, a form or a Cookie header. */
export function encodeFields(fields: object, rules: FieldRules, separator = "&"): string {
  refuseClashes(fields, rules);
  return Object.entries(fields)
    .flatMap(([name, value]) => {
      const style = own(rules.styles, name);
      if (style) return styledPairs(name, value, style, encode).map((pair) => pair.join("="));
      return toPairs({ [name]: value }, rules.arrays).map((pair) => encodePairs([pair]));
    })
    .join(separator);
}

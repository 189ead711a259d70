import * as z from "zod";
import { HOST_HINT, parseAllowedHost } from "./hosts";
import { type Issue, pointer } from "./json";
import type { NameRule } from "./names";
import { ARRAY_STYLES } from "./types";

export function ruled(fault: NameRule): z.ZodString {
  return z.string().superRefine((value, context) => {
    const message = fault(value);
    if (message) context.addIssue({ code: "custom", message });
  });
}

export const allowedHost = ruled((host) => (parseAllowedHost(host) ? undefined : HOST_HINT));

export const text = z.string().optional();
export const flag = z.boolean().optional();
export const free = z.record(z.string(), z.unknown());
const arrayStyle = z.enum(ARRAY_STYLES);
export const arrays = z.union([arrayStyle, z.record(z.string(), arrayStyle)]).optional();
const STYLE = /^((simple|label|matrix|form)\*?|(space|pipe|tab)Delimited|deepObject|reserved|[\w.+-]+\/[\x20-\x7e]+)$/;
const byKey = z
  .record(z.string(), z.string().regex(STYLE, 'Give one of OpenAPI\'s styles, such as "form*", or a media type.'))
  .optional();
export const styles = z
  .strictObject({ path: byKey, query: byKey, headers: byKey, cookies: byKey, body: byKey })
  .optional();

/** Checks a value against a zod shape, and words the faults for people. Keys that start with "x-" are free. */
export function shapeIssues(shape: z.ZodType, input: unknown): Issue[] {
  const result = shape.safeParse(input, { reportInput: true });
  return (result.error?.issues ?? []).flatMap((issue): Issue[] => {
    if (issue.code === "unrecognized_keys") {
      return issue.keys
        .filter((key) => !key.startsWith("x-"))
        .map((key) => ({ path: pointer(...issue.path, key), message: `Unknown key "${key}".` }));
    }
    const message =
      issue.input === undefined
        ? "This is required."
        : issue.message.replace(/^Invalid input: e/, "E").replace("Expected record", "Expected object");
    return [{ path: pointer(...issue.path), message }];
  });
}

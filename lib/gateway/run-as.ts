import * as z from "zod";
import { StudioError } from "@/lib/base/errors";
import type { Caller } from "@/runtime/definition/authoring";
import { ruled } from "@/runtime/definition/field-shapes";
import { groupNameFault } from "@/runtime/definition/names";

export const RUN_AS_HEADER = "mortise-run-as";

const shape = z.strictObject({
  email: z.email({ pattern: z.regexes.unicodeEmail }).optional(),
  groups: z.array(ruled(groupNameFault)).default([]),
});

/** An editor under another email and groups. The id stays theirs, so the log names them and only their own values are used. */
export function runningAs({ type, id, name }: Caller, header: string): Caller {
  try {
    const { email, groups } = shape.parse(JSON.parse(decodeURIComponent(header)));
    return { type, id, name, groups, ...(email && { email: email.toLowerCase() }) };
  } catch {
    throw new StudioError(
      "bad_request",
      'Run as needs an email and groups. Its header is JSON such as {"email": "a@example.com", "groups": []}, which may be percent-encoded.',
    );
  }
}

import * as z from "zod";
import { passwordShape } from "@/lib/auth/password-shape";
import { ROLES } from "@/lib/auth/roles";
import { ruled } from "@/runtime/definition/field-shapes";
import { labelFault, serverNameFault } from "@/runtime/definition/names";
import { ROW_KINDS } from "@/runtime/definition/rows";

// Parts of request bodies that several routes share.

export const label = ruled(labelFault);
export const role = z.enum(ROLES);
export { groups } from "@/lib/settings/settings-shape";
export const email = z.email("Enter an email address such as you@example.com.");
export const password = passwordShape;
export const newAccount = z.strictObject({
  token: z.string(),
  name: label,
  email,
  password,
});
export const newName = z.strictObject({ name: ruled(serverNameFault) });
const time = z.iso
  .datetime({ offset: true, error: "Give a time such as 2026-01-31T09:00:00Z." })
  .transform((text) => Math.max(0, Date.parse(text)));
export const callFilter = {
  name: z.string().optional(),
  item: z.string().optional(),
  from: time.optional(),
  to: time.optional(),
  outcome: z.string().optional(),
  endpoint: z.string().optional(),
  caller: z.string().optional(),
};
export const draftRow = { id: z.string().regex(/^[\w-]{1,64}$/), kind: z.enum(ROW_KINDS), body: z.unknown() };

/** Which of a server's definitions asks for a personal value, and the terms that were shown for it. */
export const asking = z.object({
  endpoint: z
    .string()
    .regex(/^(live|draft|v[1-9]\d{0,8})$/, 'An endpoint is "live", "draft" or one like "v3".')
    .optional(),
  terms: z.string().max(64).optional(),
});

import * as z from "zod";
import { ROLES } from "@/lib/auth/roles";
import { labelFault } from "@/runtime/definition/names";
import { ruled } from "@/runtime/definition/shape";

// Parts of request bodies that several routes share.

export const label = ruled(labelFault);
export const role = z.enum(ROLES);
export const password = z.string().min(8, "Use 8 characters or more.").max(128, "Use 128 characters at most.");
export const newAccount = z.strictObject({
  token: z.string(),
  name: label,
  email: z.email("Enter an email address such as you@example.com."),
  password,
});
export const callFilter = {
  name: z.string().optional(),
  outcome: z.string().optional(),
  endpoint: z.string().optional(),
  caller: z.string().optional(),
};

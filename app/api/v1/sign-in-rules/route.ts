import * as z from "zod";
import { readBody } from "@/lib/api/body";
import { route } from "@/lib/api/route";
import { groups, label } from "@/lib/api/shapes";
import { ssoOf } from "@/lib/api/single-sign-on";

const AGE = "A sign-in lasts from 1 hour to a year (8760 hours).";

const domain = z
  .string()
  .transform((text) => text.trim().replace(/^@/, "").toLowerCase())
  .pipe(z.string().regex(z.regexes.domain, "A domain is the end of an email address, such as example.com."));

const body = z
  .strictObject({
    domains: z.array(domain).max(1_000),
    groups,
    roles: z.strictObject({ viewer: groups.default([]), editor: groups.default([]), admin: groups.default([]) }),
    passwords: z.boolean(),
    maxAgeHours: z.number(AGE).min(1, AGE).max(8_760, AGE),
    trustEmails: z.boolean(),
    groupsClaim: label.or(z.literal("")),
  })
  .partial();

export const GET = route(async ({ studio }) => ssoOf(studio).rules(), "administer");

export const PATCH = route(
  async ({ request, studio, person }) => ssoOf(studio).changeRules(person, body.parse(await readBody(request, body))),
  "administer",
);

import * as z from "zod";
import { ROLES, type Role } from "@/lib/auth/roles";
import type { SignInRules } from "@/lib/auth/sign-in-rules";
import { isObject, type JsonObject, own } from "@/runtime/definition/json";
import { Refusal } from "./refusals";

/** A person as the provider describes them. */
export interface Profile {
  /** The issuer and the subject, which is all that they are known by. */
  identity: string;
  name: string;
  email: string;
  emailVerified: boolean;
  /** It is absent if nothing shows that the company controls their account. */
  domain: string | undefined;
  groups: string[];
}

export const identityOf = (issuer: string, { sub }: JsonObject): string => `${issuer} ${sub}`;

export function readProfile(issuer: string, claims: JsonObject, { groupsClaim, trustEmails }: SignInRules): Profile {
  const email = z.email({ pattern: z.regexes.unicodeEmail }).safeParse(claims.email).data?.toLowerCase();
  if (!email) throw new Refusal("no_email");
  // Entra leaves a pointer in place of a long list.
  if (isObject(claims._claim_names) && groupsClaim in claims._claim_names) throw new Refusal("too_many_groups");
  const emailVerified = String(claims.email_verified ?? trustEmails) === "true";
  // Anyone can keep a private Google account under a work address. Only the company's own accounts have `hd`.
  const isPrivate = issuer === "https://accounts.google.com" && typeof claims.hd !== "string";
  const name = typeof claims.name === "string" ? claims.name.replace(/[\p{Cc}\p{Cs}]/gu, " ").trim() : "";
  return {
    identity: identityOf(issuer, claims),
    name: [...(name || email)].slice(0, 128).join(""),
    email,
    emailVerified,
    domain: emailVerified && !isPrivate ? email.split("@").at(-1) : undefined,
    groups: [...new Set([own(claims, groupsClaim)].flat().filter((each) => typeof each === "string"))],
  };
}

const isIn = ({ groups }: Profile, wanted: string[]): boolean => wanted.some((group) => groups.includes(group));

export function refusalOf(profile: Profile, { domains, groups, roles }: SignInRules): Refusal | undefined {
  if (domains.includes(profile.domain ?? "") || isIn(profile, [...groups, ...Object.values(roles).flat()]))
    return undefined;
  const wouldFit = !profile.emailVerified && domains.some((domain) => profile.email.endsWith(`@${domain}`));
  return new Refusal(wouldFit ? "unverified_email" : "not_allowed");
}

/** The highest role that their groups give. One that no group gives was given by hand, and is kept. */
export function roleOf(profile: Profile, { roles }: SignInRules, present: Role): Role {
  const holds = (role: Role): boolean =>
    role === "member" || (roles[role].length > 0 ? isIn(profile, roles[role]) : role === present);
  return ROLES.findLast(holds) as Role;
}

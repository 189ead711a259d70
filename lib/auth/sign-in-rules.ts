import type { Queries } from "@/lib/db/database";
import type { Role } from "./roles";

/** What the admin has said about single sign-on. None of it counts while that is off. */
export interface SignInRules {
  /** Someone may sign in with a verified email in one of these domains, or from one of these groups or those in `roles`. */
  domains: string[];
  groups: string[];
  /** The groups that give each role. A role that has none is given by hand. */
  roles: Record<Exclude<Role, "member">, string[]>;
  passwords: boolean;
  /** The studio sets it while passwords are off. */
  passwordsOffAt?: string;
  /** How long a sign-in at the provider lasts. */
  maxAgeHours: number;
  /** Every email from the provider counts as verified, for one that does not send `email_verified`. */
  trustEmails: boolean;
  /** If it is empty, admins set people's groups. */
  groupsClaim: string;
}

const SETTING = "signInRules";

const DEFAULTS: SignInRules = {
  domains: [],
  groups: [],
  roles: { viewer: [], editor: [], admin: [] },
  passwords: true,
  maxAgeHours: 7 * 24,
  trustEmails: false,
  groupsClaim: "groups",
};

export async function readRules({ settings }: Queries): Promise<SignInRules> {
  return { ...DEFAULTS, ...JSON.parse((await settings.get(SETTING)) ?? "{}") };
}

export async function changeRules(queries: Queries, change: Partial<SignInRules>): Promise<SignInRules> {
  const rules = { ...(await readRules(queries)), ...change };
  rules.passwordsOffAt = rules.passwords ? undefined : (rules.passwordsOffAt ?? new Date().toISOString());
  await queries.settings.set(SETTING, JSON.stringify(rules));
  return rules;
}

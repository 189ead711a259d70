import type { Caller } from "@/runtime/definition/authoring";

/** Each may do all that those before it may. */
export const ROLES = ["member", "viewer", "editor", "admin"] as const;
export type Role = (typeof ROLES)[number];

export interface Person {
  id: string;
  name: string;
  role: Role;
  groups: string[];
  /** It is absent unless an admin or the provider has vouched for it. */
  verifiedEmail?: string;
}

interface PersonRow {
  id: string;
  name: string;
  email: string;
  emailVerified: boolean;
  role?: string | null;
  groups?: string | null;
}

export const toPerson = ({ id, name, role, groups, email, emailVerified }: PersonRow): Person => ({
  id,
  name,
  role: ROLES.find((known) => known === role) ?? "member",
  groups: JSON.parse(groups ?? "[]"),
  ...(emailVerified && { verifiedEmail: email }),
});

export const callerOf = ({ id, name, groups, verifiedEmail }: Person): Caller => ({
  type: "user",
  id,
  name,
  groups,
  ...(verifiedEmail && { email: verifiedEmail }),
});

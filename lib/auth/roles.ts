import { StudioError } from "@/lib/base/errors";

/** Each may do all that those before it may. */
export const ROLES = ["member", "viewer", "editor", "admin"] as const;
export type Role = (typeof ROLES)[number];

export interface Person {
  id: string;
  name: string;
  role: Role;
}

export const hasRole = (person: Person, least: Role): boolean => ROLES.indexOf(person.role) >= ROLES.indexOf(least);

export function requireRole(person: Person, least: Role, action = "This"): void {
  if (!hasRole(person, least))
    throw new StudioError("forbidden", `${action} needs the ${least} role, and yours is ${person.role}.`);
}

export const toPerson = ({ id, name, role }: { id: string; name: string; role?: string | null }): Person => ({
  id,
  name,
  role: ROLES.find((known) => known === role) ?? "member",
});

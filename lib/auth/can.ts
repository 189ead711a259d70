import { StudioError } from "@/lib/base/errors";
import type { ServerRecord } from "@/lib/db/servers";
import { type Person, ROLES, type Role } from "./roles";

/** The least role for each action. "call" is a call to a server's live URL with OAuth. */
const LEAST = {
  "use-account": "member",
  call: "member",
  read: "viewer",
  edit: "editor",
  administer: "admin",
} as const satisfies Record<string, Role>;

export type Action = keyof typeof LEAST;

type Guarded = Pick<ServerRecord, "name" | "members" | "groups" | "editors">;

function isAdmitted({ id, groups: theirs }: Person, { members, groups }: Guarded): boolean {
  if (members === null && groups === null) return true;
  return Boolean(members?.includes(id) || groups?.some((group) => theirs.includes(group)));
}

function refusal(person: Person, action: Action, server: Guarded | undefined, what: string): string | undefined {
  const { id, name, role } = person;
  if (ROLES.indexOf(role) < ROLES.indexOf(LEAST[action]))
    return `${what} needs the ${LEAST[action]} role, and yours is ${role}.`;
  if (!server) return undefined;
  if (action === "call")
    return isAdmitted(person, server) ? undefined : `${name} is not among the people that this server admits.`;
  if (role === "admin" || (server.editors?.includes(id) ?? true)) return undefined;
  return `The server "${server.name}" is limited to some editors. One of them, or an admin, can add you.`;
}

/** Decides for routes, pages and the gateway, and so for the command line, which uses the routes. */
export const can = (person: Person, action: Action, server?: Guarded): boolean =>
  refusal(person, action, server, "") === undefined;

/** Throws the reason, unless they can. `what` begins its sentence. */
export function demand(person: Person, action: Action, server?: Guarded, what = "This"): void {
  const reason = refusal(person, action, server, what);
  if (reason) throw new StudioError("forbidden", reason);
}

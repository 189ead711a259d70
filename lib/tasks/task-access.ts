import { ADMIN_TOKEN_PERSON } from "@/lib/auth/auth";
import { can } from "@/lib/auth/can";
import type { Grants } from "@/lib/auth/grants";
import { toPerson } from "@/lib/auth/roles";
import type { Standing } from "@/lib/auth/standing";
import type { Database } from "@/lib/db/database";
import { namesOf } from "@/lib/db/servers";
import type { ServerState } from "@/lib/hosting/server-cache";
import type { Task } from "@/runtime/tasks/task";

export interface AccessParts {
  db: Database;
  grants: Grants;
  standing: Standing;
}

const REVOKED = "Its caller no longer has access to this server.";

/** Asks of a task's caller what the gateway would ask of a new call. The answer is why they are refused, if they are. */
export async function taskRefusal(parts: AccessParts, state: ServerState, task: Task): Promise<string | undefined> {
  if (task.endpoint === "live" && state.server.paused) return "The server was paused.";
  return (await isAdmitted(parts, state, task)) ? undefined : REVOKED;
}

async function isAdmitted(
  { db, grants, standing }: AccessParts,
  { server, keys }: ServerState,
  { caller, endpoint, admitted }: Task,
): Promise<boolean> {
  if (caller.type === "anonymous") return server.access === "public";
  if (caller.type === "key")
    return [...keys.values()].some((key) => key.caller.id === caller.id && key.expiresAt > Date.now());
  if (caller.id === ADMIN_TOKEN_PERSON.id) return true;
  const user = await db.users.find({ id: caller.id });
  if (!user || (await standing.fault(user))) return false;
  const person = toPerson(user);
  if (endpoint !== "live") return can(person, "edit", server);
  if (admitted.groups?.some((group) => person.groups.includes(group)) === false) return false;
  const hasGrant = (await grants.list(person)).some((grant) => namesOf(server).includes(grant.server));
  return hasGrant && server.access !== "key" && can(person, "call", server);
}

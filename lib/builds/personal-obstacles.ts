import type { ServerRecord } from "@/lib/db/servers";
import { clientSecretFault } from "@/lib/secrets/terms";
import type { StoredEnv } from "@/lib/settings/env-values";
import { type Issue, pointer } from "@/runtime/definition/json";
import type { Definition } from "@/runtime/definition/types";

/** What keeps people from connecting, on this server and with these values. */
export function personalObstacles(
  { env: variables = [] }: Definition,
  { access }: ServerRecord,
  env: StoredEnv,
): Issue[] {
  return variables.flatMap(({ name, personal }, index) => {
    const messages = [
      personal &&
        access !== "oauth" &&
        `${name} is personal, and nobody can call as a person until "Who can call" lets people sign in.`,
      personal?.oauth && clientSecretFault(personal.oauth, env),
    ];
    return messages.flatMap((message) => (message ? [{ path: pointer("env", index), message }] : []));
  });
}

import type { ServerRecord } from "@/lib/db/servers";
import { clientSecretFault } from "@/lib/secrets/terms";
import type { StoredEnv } from "@/lib/settings/env-values";
import { type Issue, pointer } from "@/runtime/definition/json";
import { describeLock, hostOf, normalLock } from "@/runtime/definition/locks";
import { type Definition, givenOAuth, itemsOf, type Lock, withoutDisabled } from "@/runtime/definition/types";
import { sentPlaces } from "@/runtime/references/sent-places";

/** Says where the definition sends a locked variable that its lock does not allow, if anywhere. */
function lockFault(definition: Definition, name: string, given: Lock, env: StoredEnv): string | undefined {
  const [lock, served] = [normalLock(given), withoutDisabled(definition)];
  const strays = sentPlaces(served, name, (each) => env.get(each)?.value).flatMap(({ place, origin }) => {
    if (URL.canParse(origin) && !lock.hosts.includes(hostOf(new URL(origin).origin))) return [`to ${hostOf(origin)}`];
    if (place.query !== undefined) return place.query === lock.query ? [] : [`in the query key ${place.query}`];
    return place.header?.toLowerCase() === lock.header ? [] : [`in the ${place.header} header`];
  });
  const isInPathOrBody = itemsOf(served).some(
    ({ item: { handler } }) =>
      handler.type === "http" &&
      JSON.stringify([handler.url.split("?")[0], handler.path, handler.body]).includes(`{{env.${name}}}`),
  );
  const stray = strays[0] ?? (isInPathOrBody && "in a path or a body");
  return stray
    ? `${name} is locked to ${describeLock(lock)}, so a request that sends it ${stray} will fail.`
    : undefined;
}

/** What keeps people from connecting, or a locked value from being sent, on this server and with these values. */
export function personalObstacles(definition: Definition, { access }: ServerRecord, env: StoredEnv): Issue[] {
  return (definition.env ?? []).flatMap(({ name, personal }, index) => {
    const lock = personal ?? env.get(name)?.locked?.lock;
    const oauth = givenOAuth(personal);
    const messages = [
      lock && lockFault(definition, name, lock, env),
      personal &&
        access !== "oauth" &&
        `${name} is personal, and nobody can call as a person until "Who can call" lets people sign in.`,
      oauth && clientSecretFault(oauth, env),
    ];
    return messages.flatMap((message) => (message ? [{ path: pointer("env", index), message }] : []));
  });
}

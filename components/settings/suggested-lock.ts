import type { EnvValueView } from "@/components/api/types";
import { own } from "@/runtime/definition/json";
import { hostOf } from "@/runtime/definition/locks";
import type { Definition, EnvVariable, Lock } from "@/runtime/definition/types";
import { sentPlaces } from "@/runtime/references/sent-places";

/** An importer sets this on a secret, so that its first value is offered a lock. */
export const TO_LOCK = "x-lock";

export const wantsLock = (variable: EnvVariable | undefined): boolean =>
  own(variable as Record<string, unknown> | undefined, TO_LOCK) === true;

/** The lock that fits what the definition does with a variable. There is none if it goes to a path, a body or two places. */
export function suggestedLock(definition: Definition, name: string, values: EnvValueView[] = []): Lock | undefined {
  const { apis = {}, env: _env, tests: _tests, ...rest } = definition;
  const found = sentPlaces(definition, name, (each) => values.find((one) => one.name === each && !one.side)?.value);
  const mentions = JSON.stringify([apis, rest]).split(new RegExp(`env\\.${name}\\b`)).length - 1;
  const places = new Set(found.map(({ place }) => JSON.stringify(place).toLowerCase()));
  if (places.size !== 1 || mentions > found.length || !found.every(({ origin }) => URL.canParse(origin)))
    return undefined;
  return { hosts: [...new Set(found.map(({ origin }) => hostOf(new URL(origin).origin)))], ...found[0]?.place };
}

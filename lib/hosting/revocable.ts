// What a sandbox is given that an admin or an editor can take back. Each is a label, such as "value TOKEN".

import { grantedHosts } from "@/lib/base/network-policy";
import type { ServerRecord } from "@/lib/db/servers";
import type { Side, StoredEnv } from "@/lib/settings/env-values";
import type { Definition } from "@/runtime/definition/types";

/** With a definition, it leaves out the values and hosts which that does not ask for, and so never gets. */
export function revocableOf(server: ServerRecord, env: StoredEnv, side: Side, definition?: Definition): string[] {
  const { privateNetwork, approvedHosts, paused } = server;
  const reachable = (approved: string[]): number =>
    grantedHosts(definition?.allowedHosts ?? [], { privateNetwork, approvedHosts: approved }).length;
  const usesHost = (host: string): boolean =>
    !definition || reachable(approvedHosts.filter((other) => other !== host)) < reachable(approvedHosts);
  const usesValue = (name: string): boolean => !definition || (definition.env ?? []).some((each) => each.name === name);
  return [
    ...(privateNetwork ? ["private network", ...approvedHosts.filter(usesHost).map((host) => `host ${host}`)] : []),
    // A sandbox that was given a value must not keep it once it is locked.
    ...[...env].flatMap(([name, { locked }]) =>
      usesValue(name) ? [`value ${name} ${JSON.stringify(locked?.lock)}`] : [],
    ),
    ...(side === "live" && !paused ? ["running"] : []),
  ];
}

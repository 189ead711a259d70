import { randomBytes } from "node:crypto";
import type { ServerRecord } from "@/lib/db/servers";
import type { VersionContent } from "@/lib/db/versions";
import type { StoredEnv } from "@/lib/servers/env-values";
import { resolveEnv } from "@/runtime/definition/env";
import type { Load } from "@/runtime/entries/sandbox/messages";
import type { NetworkSettings } from "./network-policy";

/** Everything needed to start one sandbox. */
export interface SandboxSpec {
  load: Load;
  sourceMap: string;
  network: NetworkSettings;
  timeoutMs: number;
}

export function sandboxSpec(
  { privateNetwork, approvedHosts, timeoutMs }: ServerRecord,
  { definition: whole, code, sourceMap, faults }: VersionContent & Pick<Load, "faults">,
  stored: StoredEnv,
  /** Derived for this server and side. One that only checks whether it can start serves no call, and needs none. */
  stateKey: Buffer = randomBytes(32),
): SandboxSpec {
  const { files: _files, tests: _tests, ...definition } = whole;
  const { values: env } = resolveEnv(definition, (name) => stored.get(name)?.value);
  const secrets = (definition.env ?? []).flatMap(({ name, secret }) => {
    const entry = stored.get(name);
    return entry && (secret || entry.secret) ? [entry.value] : [];
  });
  return {
    load: { definition, code, env, secrets, faults, stateKey: stateKey.toString("base64") },
    sourceMap,
    network: { privateNetwork, approvedHosts },
    timeoutMs,
  };
}

import { randomBytes } from "node:crypto";
import type { NetworkSettings } from "@/lib/base/network-policy";
import type { ServerRecord } from "@/lib/db/servers";
import type { VersionContent } from "@/lib/db/versions";
import { readDrivers } from "@/lib/sandbox/drivers";
import type { SandboxSpec } from "@/lib/sandbox/spec";
import type { StoredEnv } from "@/lib/settings/env-values";
import { dialectOf } from "@/runtime/definition/database-url";
import { resolveEnv } from "@/runtime/definition/env";
import { own } from "@/runtime/definition/json";
import { connectionsOf, mayCallSql } from "@/runtime/definition/types";
import type { Load } from "@/runtime/entries/sandbox/messages";

export function sandboxSpec(
  { privateNetwork, approvedHosts, timeoutMs }: NetworkSettings & Pick<ServerRecord, "timeoutMs">,
  {
    definition: whole,
    code,
    sourceMap,
    faults,
  }: Pick<VersionContent, "definition" | "code" | "sourceMap"> & Pick<Load, "faults">,
  stored: StoredEnv,
  /** The key is derived for this server and side. A sandbox that only tries a version serves no call, and needs none. */
  stateKey: Buffer = randomBytes(32),
): SandboxSpec {
  const { files: _files, tests: _tests, ...definition } = whole;
  const { values: env } = resolveEnv(definition, (name) => stored.get(name)?.value);
  const secrets = (definition.env ?? []).flatMap(({ name, secret }) => {
    const entry = stored.get(name);
    return entry && (secret || entry.secret) ? [entry.value] : [];
  });
  const connections = mayCallSql(code) ? Object.keys(env) : connectionsOf(definition);
  const drivers = readDrivers(connections.flatMap((name) => dialectOf(own(env, name) ?? "") ?? []));
  return {
    load: { definition, code, drivers, env, secrets, faults, stateKey: stateKey.toString("base64") },
    sourceMap,
    network: { privateNetwork, approvedHosts },
    timeoutMs,
  };
}

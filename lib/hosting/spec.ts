import { randomBytes } from "node:crypto";
import { grantedHosts, type NetworkSettings } from "@/lib/base/network-policy";
import type { ServerRecord } from "@/lib/db/servers";
import type { VersionContent } from "@/lib/db/versions";
import { readDrivers } from "@/lib/sandbox/drivers";
import type { Credential } from "@/lib/sandbox/relayed-requests";
import type { SandboxSpec } from "@/lib/sandbox/spec";
import { LockedSender, type Reach } from "@/lib/secrets/locked-sender";
import type { StoredEnv } from "@/lib/settings/env-values";
import { servedDefinition } from "@/runtime/bundle/served-definition";
import { dialectOf } from "@/runtime/definition/database-url";
import { resolveEnv, withSharedEnv } from "@/runtime/definition/env";
import { own } from "@/runtime/definition/json";
import { connectionsOf, mayCallSql, wrapsMcp } from "@/runtime/definition/types";
import { mayUseCaller } from "@/runtime/definition/uses-caller";
import type { Load } from "@/runtime/entries/sandbox/messages";

/** It is a function of its own, so that what it makes keeps no bundle alive. */
const senderFor =
  (locked: Map<string, Credential>, reach: Reach): SandboxSpec["openSender"] =>
  (own) =>
    new LockedSender(locked, reach, own);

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
  const definition = servedDefinition(whole);
  const shared = withSharedEnv(definition);
  const { values: env } = resolveEnv(shared, (name) => stored.get(name)?.value);
  const [secrets, locked] = [[] as string[], new Map<string, Credential>()];
  for (const { name, secret } of shared.env ?? []) {
    const { value, secret: wasSecret, locked: real } = stored.get(name) ?? {};
    if (value !== undefined && (secret || wasSecret)) secrets.push(value);
    if (value && real) locked.set(value, { name, lock: real.lock, value: async () => real.value });
  }
  const hasPersonal = shared.env?.length !== definition.env?.length;
  const hasLocks = hasPersonal || locked.size > 0;
  const network = { privateNetwork, approvedHosts };
  const connections = mayCallSql(code) ? Object.keys(env) : connectionsOf(definition);
  const [dialects, usesMcp] = [
    connections.flatMap((name) => dialectOf(own(env, name) ?? "") ?? []),
    wrapsMcp(definition),
  ];
  const drivers = readDrivers(usesMcp ? [...dialects, "mcp"] : dialects);
  return {
    load: { definition, code, drivers, env, secrets, faults, hasLocks, stateKey: stateKey.toString("base64") },
    sourceMap,
    network,
    timeoutMs,
    openSender:
      hasLocks || usesMcp
        ? senderFor(locked, { hosts: grantedHosts(definition.allowedHosts ?? [], network), privateNetwork, usesMcp })
        : undefined,
    actsAsCaller: hasPersonal || mayUseCaller(definition, code),
  };
}

import type { Person } from "@/lib/auth/roles";
import { callerOf } from "@/lib/auth/roles";
import { StudioError } from "@/lib/base/errors";
import type { NetworkSettings } from "@/lib/base/network-policy";
import { withPause } from "@/lib/base/slices";
import { directRequest } from "@/lib/hosting/direct-request";
import { sandboxSpec } from "@/lib/hosting/spec";
import type { SandboxPool } from "@/lib/sandbox/pool";
import type { PersonalAccess } from "@/lib/sandbox/relayed-requests";
import type { StoredEnv } from "@/lib/settings/env-values";
import { buildBundle } from "@/runtime/bundle/build";
import type { JsonObject } from "@/runtime/definition/json";
import { type Definition, FORMAT } from "@/runtime/definition/types";

const PROBE_MS = 30_000;

export interface Probe {
  api: string;
  head: Pick<Definition, "apis" | "env" | "allowedHosts">;
  network: NetworkSettings;
  values: StoredEnv;
  person: Person;
  personal?: PersonalAccess;
}

/** The server's refusal, if it answered with one. */
export type Listing = JsonObject & { error?: { message: string; status?: number } };

/** Has a sandbox ask for all that a server lists, as the draft's handlers would reach it. */
export async function probe(
  sandboxes: SandboxPool,
  { api, head: { apis, env, allowedHosts }, network, values, person, personal }: Probe,
): Promise<Listing> {
  const tools = [{ name: "list", handler: { type: "mcp", api, lists: true } } as const];
  const definition: Definition = { format: FORMAT, name: "probe", apis, env, allowedHosts, tools };
  const spec = sandboxSpec(
    { ...network, timeoutMs: PROBE_MS },
    { definition, ...(await buildBundle(definition)) },
    values,
  );
  const { result, error } = await sandboxes.withTemporary("real", spec, (sandbox) =>
    directRequest(sandbox, "tools/call", { name: "list" }, PROBE_MS, { caller: callerOf(person), personal }),
  );
  const {
    isError,
    inputRequests,
    content: [said] = [],
  } = (result ?? {}) as JsonObject & { content?: { text: string }[] };
  // The only question is the runtime's own, which asks the person to connect again.
  if (inputRequests) return { error: { status: 401, message: "" } };
  if (isError || !said) throw new StudioError("cannot_connect", error?.message ?? String(said?.text));
  return withPause(() => JSON.parse(said.text));
}

import type { Address } from "@/lib/auth/address";
import { type Action, demand } from "@/lib/auth/can";
import type { Person } from "@/lib/auth/roles";
import type { Problems } from "@/lib/builds/problems";
import type { CallLog } from "@/lib/calls/call-log";
import type { ServerRecord } from "@/lib/db/servers";
import type { Drafts } from "@/lib/drafts/drafts";
import type { Servers } from "@/lib/drafts/servers";
import type { Hosting } from "@/lib/hosting/hosting";
import type { OpenApiImports } from "@/lib/import/openapi/import-openapi";
import type { Publishing } from "@/lib/releases/publishing";
import type { SavedTests } from "@/lib/releases/saved-tests";
import type { Versions } from "@/lib/releases/versions";
import type { EnvValues } from "@/lib/settings/env-values";

/** All that an agent can reach. Keys, settings and approvals are not among them. */
export interface Services {
  address: Address;
  servers: Servers;
  drafts: Drafts;
  envValues: Pick<EnvValues, "list">;
  versions: Pick<Versions, "content">;
  problems: Problems;
  hosting: Hosting;
  calls: CallLog;
  savedTests: SavedTests;
  publishing: Publishing;
  openApi: OpenApiImports;
}

export interface Agent extends Services {
  /** Their role is at most an editor's. */
  person: Person;
  /** The label of its token. */
  label: string;
}

export async function serverFor({ servers, person }: Agent, name: string, action: Action): Promise<ServerRecord> {
  const server = await servers.get(name);
  demand(person, action, server);
  return server;
}

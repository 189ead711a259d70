import type { Address } from "@/lib/auth/address";
import { admits } from "@/lib/auth/grants";
import type { Person } from "@/lib/auth/roles";
import { firstIdAt } from "@/lib/calls/entry";
import { SOUND_OUTCOMES } from "@/lib/db/calls";
import type { Database } from "@/lib/db/database";
import type { Access, ServerRecord } from "@/lib/db/servers";
import { StudioError } from "@/lib/errors";
import type { Changes } from "@/lib/studio/changes";
import { checkPrecondition, type Precondition } from "./precondition";

export type Settings = Pick<
  ServerRecord,
  "access" | "members" | "paused" | "allowedOrigins" | "logPayloads" | "privateNetwork" | "timeoutMs" | "callsPerMinute"
>;

export interface SettingsView extends Settings {
  /** While `privateNetwork` is on, a sandbox gets only these hosts. */
  approvedHosts: string[];
}

export interface ServerSummary {
  name: string;
  title?: string;
  description?: string;
  url: string;
  access: Access;
  paused: boolean;
  liveVersion: number | null;
  /** The draft has changed since the live version was made. */
  edited: boolean;
  /** In the last 24 hours. */
  calls: { count: number; failed: number; last?: string };
  tools: number;
  resources: number;
  prompts: number;
  updatedAt: string;
}

const DAY_MS = 24 * 3_600_000;

export const noSuchServer = (name: string): StudioError =>
  new StudioError("not_found", `There is no server named "${name}".`);

export class Servers {
  readonly #db: Database;
  readonly #changes: Changes;
  readonly #address: Address;

  constructor(db: Database, changes: Changes, address: Address) {
    this.#db = db;
    this.#changes = changes;
    this.#address = address;
  }

  async list(): Promise<ServerSummary[]> {
    const outlines = await this.#db.drafts.outlines();
    const published = new Map(
      (await this.#db.versions.draftRevisions()).map((each) => [`${each.serverId}/${each.number}`, each.draftRevision]),
    );
    const recent = await this.#recentCalls();
    return (await this.#db.servers.list()).map(({ id, name, access, paused, liveVersion, revision, updatedAt }) => {
      const state = {
        access,
        paused,
        liveVersion,
        edited: published.get(`${id}/${liveVersion}`) !== revision,
        calls: recent.get(id) ?? { count: 0, failed: 0 },
      };
      const { head, counts: { tools = 0, resources = 0, prompts = 0 } = {} } = outlines.get(id) ?? {};
      const about = { name, title: head?.title, description: head?.description, url: this.#address.endpoint(name) };
      return { ...about, ...state, tools, resources, prompts, updatedAt: updatedAt.toISOString() };
    });
  }

  async get(name: string): Promise<ServerRecord> {
    const server = await this.#db.servers.find({ name });
    if (!server) throw noSuchServer(name);
    return server;
  }

  /** The published servers that this person can sign in to. */
  async admitting(person: Person): Promise<{ name: string; url: string }[]> {
    const open = (await this.#db.servers.list()).filter(
      (server) => server.access === "oauth" && server.liveVersion !== null && admits(server, person),
    );
    return open.map(({ name }) => ({ name, url: this.#address.endpoint(name) }));
  }

  settings(server: ServerRecord): SettingsView {
    const {
      access,
      members,
      paused,
      allowedOrigins,
      logPayloads,
      privateNetwork,
      approvedHosts,
      timeoutMs,
      callsPerMinute,
    } = server;
    return {
      access,
      members,
      paused,
      allowedOrigins,
      logPayloads,
      privateNetwork,
      approvedHosts,
      timeoutMs,
      callsPerMinute,
    };
  }

  /** Setting `privateNetwork` to true, even when it is on already, approves the draft's hosts as they stand. */
  async changeSettings({ id }: ServerRecord, patch: Partial<Settings>): Promise<SettingsView> {
    const known = Object.fromEntries(Object.entries(patch).filter(([key]) => !key.startsWith("x-")));
    const updated = await this.#db.transaction(async ({ servers, drafts }) => {
      const hosts = patch.privateNetwork ? ((await drafts.head(id))?.allowedHosts ?? []) : [];
      return servers.update(id, { ...known, approvedHosts: patch.privateNetwork === undefined ? undefined : hosts });
    });
    this.#changes.announce(id, ["access", "members", "paused"].some((key) => key in patch) ? "access" : "config");
    return this.settings(updated);
  }

  async delete({ id, name }: ServerRecord, precondition: Precondition): Promise<void> {
    await this.#db.transaction(async ({ servers, oauth }) => {
      checkPrecondition(precondition, await servers.find({ id }));
      await servers.delete(id);
      // A token names its server by URL, and must not open a later one of the same name.
      await oauth.revoke({ server: name });
    });
    this.#changes.announce(id, "deleted");
  }

  async #recentCalls(): Promise<Map<string, ServerSummary["calls"]>> {
    const recent = new Map<string, Required<ServerSummary["calls"]>>();
    for (const { serverId, outcome, count, last } of await this.#db.calls.tally(firstIdAt(Date.now() - DAY_MS))) {
      const sum = recent.get(serverId) ?? { count: 0, failed: 0, last: "" };
      const failed = SOUND_OUTCOMES.includes(outcome) ? 0 : count;
      recent.set(serverId, {
        count: sum.count + count,
        failed: sum.failed + failed,
        last: [sum.last, last.toISOString()].sort()[1] as string,
      });
    }
    return recent;
  }
}

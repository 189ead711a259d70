import type { Address } from "@/lib/auth/address";
import { firstIdAt } from "@/lib/calls/entry";
import type { Database } from "@/lib/db/database";
import type { Access, ServerRecord } from "@/lib/db/servers";
import { StudioError } from "@/lib/errors";
import type { Changes } from "@/lib/studio/changes";
import { checkPrecondition, type Precondition } from "./precondition";

export interface Settings {
  access: Access;
  privateNetwork: boolean;
  timeoutMs: number;
  callsPerMinute: number;
}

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
    return (await this.#db.servers.list()).map(({ id, name, access, liveVersion, revision, updatedAt }) => {
      const state = {
        access,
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

  settings({ access, privateNetwork, approvedHosts, timeoutMs, callsPerMinute }: ServerRecord): SettingsView {
    return { access, privateNetwork, approvedHosts, timeoutMs, callsPerMinute };
  }

  /** Setting `privateNetwork` to true, even when it is on already, approves the draft's hosts as they stand. */
  async changeSettings({ id, access: before }: ServerRecord, patch: Partial<Settings>): Promise<SettingsView> {
    const { access, privateNetwork, timeoutMs, callsPerMinute } = patch;
    const updated = await this.#db.transaction(async ({ servers, drafts }) => {
      const hosts = privateNetwork ? ((await drafts.head(id))?.allowedHosts ?? []) : [];
      const approvedHosts = privateNetwork === undefined ? undefined : hosts;
      return servers.update(id, { access, privateNetwork, approvedHosts, timeoutMs, callsPerMinute });
    });
    this.#changes.announce(id, before === "public" && access === "key" ? "access" : "config");
    return this.settings(updated);
  }

  async delete({ id }: ServerRecord, precondition: Precondition): Promise<void> {
    await this.#db.transaction(async ({ servers }) => {
      checkPrecondition(precondition, await servers.find({ id }));
      await servers.delete(id);
    });
    this.#changes.announce(id, "deleted");
  }

  async #recentCalls(): Promise<Map<string, ServerSummary["calls"]>> {
    const recent = new Map<string, Required<ServerSummary["calls"]>>();
    for (const { serverId, outcome, count, last } of await this.#db.calls.tally(firstIdAt(Date.now() - DAY_MS))) {
      const sum = recent.get(serverId) ?? { count: 0, failed: 0, last: "" };
      const failed = ["ok", "asked", "declined", "cancelled"].includes(outcome) ? 0 : count;
      recent.set(serverId, {
        count: sum.count + count,
        failed: sum.failed + failed,
        last: [sum.last, last.toISOString()].sort()[1] as string,
      });
    }
    return recent;
  }
}

import type { Address } from "@/lib/auth/address";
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
  tools: number;
  resources: number;
  prompts: number;
  updatedAt: string;
}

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
    return (await this.#db.servers.list()).map(({ id, name, access, liveVersion, updatedAt }) => {
      const { head, counts: { tools = 0, resources = 0, prompts = 0 } = {} } = outlines.get(id) ?? {};
      const about = { name, title: head?.title, description: head?.description, url: this.#address.endpoint(name) };
      return { ...about, access, liveVersion, tools, resources, prompts, updatedAt: updatedAt.toISOString() };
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
}

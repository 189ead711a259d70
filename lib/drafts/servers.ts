import { setTimeout as sleep } from "node:timers/promises";
import type { Address } from "@/lib/auth/address";
import { type Actor, audit } from "@/lib/auth/audit";
import { can } from "@/lib/auth/can";
import type { Person } from "@/lib/auth/roles";
import type { Changes } from "@/lib/base/changes";
import { log } from "@/lib/base/log";
import { currentServer, noSuchServer } from "@/lib/db/current-server";
import type { Database } from "@/lib/db/database";
import { type Access, namesOf, type ServerRecord } from "@/lib/db/servers";
import { checkPrecondition, type Precondition } from "./precondition";
import type { UnpublishedChanges } from "./unpublished-changes";

export interface ServerSummary {
  name: string;
  title?: string;
  description?: string;
  url: string;
  access: Access;
  paused: boolean;
  liveVersion: number | null;
  /** The draft differs from the live version. */
  edited: boolean;
  /** In the last 24 hours. */
  calls: { count: number; failed: number; last?: string };
  /** The same for each hour, the oldest first. It is empty if there were no calls. */
  hourly: [count: number, failed: number][];
  /** The live tools that are failing now. */
  failing: string[];
  tools: number;
  resources: number;
  prompts: number;
  updatedAt: string;
}

/** The words are the live version's, since a member may not read the draft. */
export type UsableServer = Pick<ServerSummary, "name" | "title" | "description" | "url">;

const HOUR_MS = 3_600_000;
/** A long call log takes more time than this to delete, and is finished after the answer. */
const DELETE_WAIT_MS = 1_000;

export class Servers {
  readonly #db: Database;
  readonly #changes: Changes;
  readonly #address: Address;
  readonly #unpublished: UnpublishedChanges;

  constructor(db: Database, changes: Changes, address: Address, unpublished: UnpublishedChanges) {
    this.#unpublished = unpublished;
    this.#db = db;
    this.#changes = changes;
    this.#address = address;
  }

  /** Those that this person may read. */
  async list(person: Person): Promise<ServerSummary[]> {
    const outlines = await this.#db.drafts.outlines();
    const servers = (await this.#db.servers.list()).filter((server) => can(person, "read", server));
    const edited = await this.#unpublished.among(servers);
    const recent = await this.#recentCalls();
    const outages = await this.#db.alerts.openOutages();
    return servers.map(({ id, name, access, paused, liveVersion, updatedAt }) => {
      const state = {
        access,
        paused,
        liveVersion,
        edited: edited.has(id),
        ...(recent.get(id) ?? { calls: { count: 0, failed: 0 }, hourly: [] }),
        failing: outages.filter(({ serverId }) => serverId === id).map(({ tool }) => tool),
      };
      const { head, counts: { tools = 0, resources = 0, prompts = 0 } = {} } = outlines.get(id) ?? {};
      const about = { name, title: head?.title, description: head?.description, url: this.#address.endpoint(name) };
      return { ...about, ...state, tools, resources, prompts, updatedAt: updatedAt.toISOString() };
    });
  }

  find(name: string): Promise<ServerRecord | undefined> {
    return this.#db.servers.find({ name });
  }

  async get(name: string): Promise<ServerRecord> {
    const server = await this.find(name);
    if (!server) throw noSuchServer(name);
    return server;
  }

  /** The published servers that this person can sign in to. */
  async admitting(person: Person): Promise<UsableServer[]> {
    const open = (await this.#db.servers.list()).filter(
      (server) => server.access === "oauth" && server.liveVersion !== null && can(person, "call", server),
    );
    const usable: UsableServer[] = [];
    for (const { id, name, liveVersion } of open) {
      const { title, description } = (await this.#db.versions.source(id, liveVersion))?.definition ?? {};
      usable.push({ name, title, description, url: this.#address.endpoint(name) });
    }
    return usable;
  }

  async delete(server: ServerRecord, by: Actor, precondition: Precondition): Promise<void> {
    const { id, name } = server;
    await this.#db.transaction(async (queries) => {
      const current = await currentServer(queries, server);
      checkPrecondition(precondition, current);
      await queries.servers.delete(id);
      // A token names its server by URL, and must not open a later one of the same name.
      for (const each of namesOf(current)) await queries.oauth.revoke({ server: each });
      await audit(queries, by, "server.delete", name, name);
    });
    this.#changes.announce(id, "deleted");
    const deleting = this.#db.calls
      .deleteAll(id)
      .catch((error) =>
        log.warn({ err: error, server: name }, "A deleted server's calls are left for the next pruning"),
      );
    await Promise.race([deleting, sleep(DELETE_WAIT_MS, null, { ref: false })]);
  }

  async #recentCalls(): Promise<Map<string, Pick<ServerSummary, "calls" | "hourly">>> {
    const [from, recent] = [Date.now() - 24 * HOUR_MS, new Map<string, Pick<ServerSummary, "calls" | "hourly">>()];
    for (const { serverId, count, failed, last } of await this.#db.calls.tally(from)) {
      const { calls, hourly } = recent.get(serverId) ?? {
        calls: { count: 0, failed: 0, last: "" },
        hourly: Array(24).fill([0, 0]),
      };
      const hour = Math.min(23, Math.floor((last - from) / HOUR_MS));
      recent.set(serverId, {
        calls: {
          count: calls.count + count,
          failed: calls.failed + failed,
          last: [calls.last, new Date(last).toISOString()].sort()[1],
        },
        hourly: hourly.with(hour, [hourly[hour][0] + count, hourly[hour][1] + failed]),
      });
    }
    return recent;
  }
}

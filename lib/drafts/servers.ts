import { setTimeout as sleep } from "node:timers/promises";
import type { Address } from "@/lib/auth/address";
import { type Actor, audit } from "@/lib/auth/audit";
import { can } from "@/lib/auth/can";
import type { Person } from "@/lib/auth/roles";
import type { Changes } from "@/lib/base/changes";
import { firstIdAt } from "@/lib/base/ids";
import { log } from "@/lib/base/log";
import { SOUND_OUTCOMES } from "@/lib/db/calls";
import { currentServer, noSuchServer } from "@/lib/db/current-server";
import type { Database } from "@/lib/db/database";
import type { Access, ServerRecord } from "@/lib/db/servers";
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
  tools: number;
  resources: number;
  prompts: number;
  updatedAt: string;
}

/** The words are the live version's, since a member may not read the draft. */
export type UsableServer = Pick<ServerSummary, "name" | "title" | "description" | "url">;

const DAY_MS = 24 * 3_600_000;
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
    return servers.map(({ id, name, access, paused, liveVersion, updatedAt }) => {
      const state = {
        access,
        paused,
        liveVersion,
        edited: edited.has(id),
        calls: recent.get(id) ?? { count: 0, failed: 0 },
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
      checkPrecondition(precondition, await currentServer(queries, server));
      await queries.servers.delete(id);
      // A token names its server by URL, and must not open a later one of the same name.
      await queries.oauth.revoke({ server: name });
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

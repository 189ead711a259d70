import { createHash } from "node:crypto";
import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import { type EnvValues, maskFor, type Side, type StoredEnv } from "@/lib/servers/env-values";
import { noSuchServer } from "@/lib/servers/servers";
import type { Caller } from "@/runtime/definition/authoring";
import type { Mask } from "@/runtime/definition/mask";

export interface KnownKey {
  caller: Caller;
  tools: string[] | undefined;
  expiresAt: number;
  /** When its use was last written down. */
  notedAt: number;
}

/** All that the gateway needs to admit and route a call. */
export interface ServerState {
  /** Its `revision` may be old, since saving a draft does not drop this. */
  server: ServerRecord;
  /** By the hash of the key. */
  keys: Map<string, KnownKey>;
  env: Record<Side, StoredEnv>;
  mask: Mask;
  /** Changes with the settings and values that are fixed at a sandbox's start. */
  stamp: Record<Side, string>;
}

/** Keeps each server's state in memory until it changes, so that a warm call reads no database. */
export class ServerCache {
  readonly #db: Database;
  readonly #envValues: EnvValues;
  readonly #states = new Map<string, ServerState>();
  #drops = 0;

  constructor(db: Database, envValues: EnvValues) {
    this.#db = db;
    this.#envValues = envValues;
  }

  async get(name: string): Promise<ServerState> {
    const cached = this.#states.get(name);
    if (cached) return cached;
    const drops = this.#drops;
    const state = await this.#read(name);
    // Something changed during the read, and it may have been this server.
    if (drops !== this.#drops) return this.get(name);
    this.#states.set(name, state);
    return state;
  }

  drop(serverId: string): void {
    this.#drops++;
    for (const [name, { server }] of this.#states) if (server.id === serverId) this.#states.delete(name);
  }

  async #read(name: string): Promise<ServerState> {
    const server = await this.#db.servers.find({ name });
    if (!server) throw noSuchServer(name);
    const keys = await this.#db.keys.list(server.id);
    const [live, draft] = [
      await this.#envValues.open(server.id, "live"),
      await this.#envValues.open(server.id, "draft"),
    ];
    const stamp = (env: StoredEnv): string =>
      createHash("sha256")
        .update(JSON.stringify([server.privateNetwork, server.approvedHosts, [...env]]))
        .digest("base64");
    const known = keys.map(({ hash, id, label, tools, expiresAt, lastUsedAt }): [string, KnownKey] => [
      hash,
      {
        caller: { type: "key", id, name: label },
        tools: tools === null ? undefined : JSON.parse(tools),
        expiresAt: expiresAt?.getTime() ?? Number.POSITIVE_INFINITY,
        notedAt: Number(lastUsedAt),
      },
    ]);
    return {
      server,
      keys: new Map(known),
      env: { live, draft },
      mask: maskFor(live, draft),
      stamp: { live: stamp(live), draft: stamp(draft) },
    };
  }
}

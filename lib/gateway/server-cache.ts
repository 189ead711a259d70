import { createHash } from "node:crypto";
import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import { type EnvValues, maskFor, type StoredEnv } from "@/lib/servers/env-values";
import { noSuchServer } from "@/lib/servers/servers";
import type { Caller } from "@/runtime/definition/authoring";
import type { Mask } from "@/runtime/definition/mask";

/** All that the gateway needs to admit and route a call. */
export interface ServerState {
  /** Its `revision` may be old, since saving a draft does not drop this. */
  server: ServerRecord;
  /** By the hash of the key. */
  keys: Map<string, Caller>;
  env: StoredEnv;
  mask: Mask;
  /** Changes with the settings and values that are fixed at a sandbox's start. */
  stamp: string;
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
    const env = await this.#envValues.open(server.id);
    return {
      server,
      keys: new Map(keys.map(({ hash, id, label }) => [hash, { type: "key", id, name: label }])),
      env,
      mask: maskFor(env),
      stamp: createHash("sha256")
        .update(JSON.stringify([server.privateNetwork, server.approvedHosts, [...env]]))
        .digest("base64"),
    };
  }
}

import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Changes } from "@/lib/base/changes";
import { isStudioError } from "@/lib/base/errors";
import { noSuchServer } from "@/lib/db/current-server";
import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import { type EnvValues, maskFor, type Side, type StoredEnv } from "@/lib/settings/env-values";
import type { Caller } from "@/runtime/definition/authoring";
import type { Mask } from "@/runtime/definition/mask";
import { revocableOf } from "./revocable";

export interface KnownKey {
  caller: Caller;
  tools: string[] | undefined;
  expiresAt: number;
  /** When its use was last written down. */
  notedAt: number;
}

/** All that is needed to admit and run a call. */
export interface ServerState {
  /** Its `revision` may be old, since saving a draft does not drop this. */
  server: ServerRecord;
  /** The keys are found by their hashes. */
  keys: Map<string, KnownKey>;
  env: Record<Side, StoredEnv>;
  mask: Mask;
  /** It changes with the settings and values that are fixed at a sandbox's start. */
  stamp: Record<Side, string>;
  /** What a sandbox of each side is given that can be taken back. */
  revocable: Record<Side, string[]>;
  /** It is set once a change has made this state old. */
  outdated?: true;
}

/** Where replicas share the database, a state is read again at this age, so that a missed notice heals itself. */
const FRESH_MS = 3_000;
/** The longest that calls wait for that. While the database is away they go on with the state as it was. */
const RECHECK_WAIT_MS = 500;

interface Cached {
  state: ServerState;
  freshUntil: number;
  rechecking?: Promise<unknown>;
}

const runsAlike = (a: ServerState, b: ServerState): boolean =>
  a.stamp.live === b.stamp.live && a.stamp.draft === b.stamp.draft;

/** Keeps each server's state in memory until it changes, so that a warm call with a key reads no database. */
export class ServerCache {
  readonly #db: Database;
  readonly #envValues: EnvValues;
  readonly #changes: Changes;
  readonly #byName = new Map<string, Cached>();
  /** Calls that arrive while a state is read share that reading. */
  readonly #reading = new Map<string, Promise<ServerState>>();
  readonly #dropWatchers = new Set<Set<string>>();

  constructor(db: Database, envValues: EnvValues, changes: Changes) {
    this.#db = db;
    this.#envValues = envValues;
    this.#changes = changes;
  }

  /** Gives the state if that takes no waiting. */
  peek(name: string): ServerState | undefined {
    const cached = this.#byName.get(name);
    return cached && cached.freshUntil > performance.now() ? cached.state : undefined;
  }

  async get(name: string): Promise<ServerState> {
    const [fresh, cached] = [this.peek(name), this.#byName.get(name)];
    if (fresh) return fresh;
    if (cached) {
      cached.rechecking ??= this.#recheck(name, cached);
      await cached.rechecking;
      return this.get(name);
    }
    const reading = this.#reading.get(name) ?? this.#fill(name).finally(() => this.#reading.delete(name));
    this.#reading.set(name, reading);
    return reading;
  }

  async #fill(name: string): Promise<ServerState> {
    const dropped = new Set<string>();
    this.#dropWatchers.add(dropped);
    const state = await this.#read(name).finally(() => this.#dropWatchers.delete(dropped));
    // The server changed while it was being read.
    if (dropped.has(state.server.id)) return this.#fill(name);
    this.#byName.set(name, { state, freshUntil: this.#db.notices ? performance.now() + FRESH_MS : Infinity });
    return state;
  }

  drop(serverId: string): void {
    for (const dropped of this.#dropWatchers) dropped.add(serverId);
    for (const [name, { state }] of this.#byName) {
      if (state.server.id !== serverId) continue;
      state.outdated = true;
      this.#byName.delete(name);
    }
  }

  /** Each state is read again before it is next used. */
  expireAll(): void {
    for (const cached of this.#byName.values()) cached.freshUntil = 0;
  }

  async #recheck(name: string, cached: Cached): Promise<void> {
    const { id: serverId, liveVersion: replaced } = cached.state.server;
    const reading = this.#read(name).then(
      (state) => {
        if (this.#byName.get(name) !== cached) return;
        if (state.server.id !== serverId) this.#changes.tell({ serverId, what: "deleted" });
        else if (state.server.liveVersion !== replaced) this.#changes.tell({ serverId, what: "live", replaced });
        else if (!runsAlike(state, cached.state)) this.#changes.tell({ serverId, what: "config" });
        else cached.state = state;
      },
      (error) => {
        // Only a database that is away lets the old state stand.
        if (!isStudioError(error)) return;
        if (error.code === "not_found") this.#changes.tell({ serverId, what: "deleted" });
        else if (error.code !== "unavailable") this.drop(serverId);
      },
    );
    await Promise.race([reading, sleep(RECHECK_WAIT_MS, null, { ref: false })]);
    Object.assign(cached, { freshUntil: performance.now() + FRESH_MS, rechecking: undefined });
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
        .update(JSON.stringify([server.privateNetwork, server.approvedHosts, server.paused, [...env]]))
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
      revocable: { live: revocableOf(server, live, "live"), draft: revocableOf(server, draft, "draft") },
    };
  }
}

import { randomUUID } from "node:crypto";
import { type Actor, audit } from "@/lib/auth/audit";
import { hashToken, newToken } from "@/lib/auth/tokens";
import type { Changes } from "@/lib/base/changes";
import { StudioError } from "@/lib/base/errors";
import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";

export interface KeyView {
  id: string;
  label: string;
  /** The key's last four characters. */
  hint: string;
  createdAt: string;
  expiresAt?: string;
  /** To the minute. */
  lastUsedAt?: string;
  /** The only tools that it may list and call. */
  tools?: string[];
}

export interface NewKey {
  label: string;
  expiresAt?: string | null;
  tools?: string[] | null;
}

/** The keys that callers of a published server send. Only their hashes are stored. */
export class Keys {
  readonly #db: Database;
  readonly #changes: Changes;

  constructor(db: Database, changes: Changes) {
    this.#db = db;
    this.#changes = changes;
  }

  async list(server: ServerRecord): Promise<KeyView[]> {
    return (await this.#db.keys.list(server.id)).map(
      ({ id, label, hint, createdAt, expiresAt, lastUsedAt, tools }) => ({
        ...{ id, label, hint, createdAt: createdAt.toISOString() },
        expiresAt: expiresAt?.toISOString(),
        lastUsedAt: lastUsedAt?.toISOString(),
        tools: tools === null ? undefined : JSON.parse(tools),
      }),
    );
  }

  async create(
    server: ServerRecord,
    by: Actor,
    { label, expiresAt, tools }: NewKey,
  ): Promise<{ id: string; key: string }> {
    const [id, key] = [randomUUID(), newToken("mk_")];
    const limits = { expiresAt: expiresAt ? new Date(expiresAt) : null, tools: tools ? JSON.stringify(tools) : null };
    await this.#db.transaction(async (queries) => {
      await queries.keys.add({ id, serverId: server.id, label, hash: hashToken(key), hint: key.slice(-4), ...limits });
      await audit(queries, by, "key.create", label, server.name);
    });
    this.#changes.announce(server.id, "config");
    return { id, key };
  }

  async revoke(server: ServerRecord, by: Actor, id: string): Promise<void> {
    await this.#db.transaction(async (queries) => {
      const key = (await queries.keys.list(server.id)).find((each) => each.id === id);
      if (!key) throw new StudioError("not_found", "This server has no such key.");
      await queries.keys.delete(server.id, id);
      await audit(queries, by, "key.revoke", key.label, server.name);
    });
    this.#changes.announce(server.id, "access");
  }
}

import { randomUUID } from "node:crypto";
import { hashToken, newToken } from "@/lib/auth/tokens";
import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import { StudioError } from "@/lib/errors";
import type { Changes } from "@/lib/studio/changes";

export interface KeyView {
  id: string;
  label: string;
  /** The key's last four characters. */
  hint: string;
  createdAt: string;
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
    const keys = await this.#db.keys.list(server.id);
    return keys.map(({ id, label, hint, createdAt }) => ({ id, label, hint, createdAt: createdAt.toISOString() }));
  }

  async create(server: ServerRecord, label: string): Promise<{ id: string; key: string }> {
    const [id, key] = [randomUUID(), newToken("mk_")];
    await this.#db.keys.add({ id, serverId: server.id, label, hash: hashToken(key), hint: key.slice(-4) });
    this.#changes.announce(server.id, "config");
    return { id, key };
  }

  async revoke(server: ServerRecord, id: string): Promise<void> {
    if (!(await this.#db.keys.delete(server.id, id)))
      throw new StudioError("not_found", "This server has no such key.");
    this.#changes.announce(server.id, "access");
  }
}

import { LRUCache } from "lru-cache";
import type { StoredRow } from "@/lib/db/drafts";
import type { ServerRecord } from "@/lib/db/servers";
import { limits } from "@/runtime/definition/limits";

const IDLE_MS = 5 * 60_000;

/**
 * The rows of the drafts that are being worked on, so that a save or a build need not read thousands again. Every change
 * raises the server's revision, so rows that are found by it are current on any replica.
 */
export class RowCache {
  readonly #drafts = new LRUCache<string, { revision: number; rows: readonly StoredRow[] }>({
    max: 20,
    maxSize: limits.definitionBytes,
    sizeCalculation: ({ rows }) => rows.reduce((size, { body }) => size + body.length, 1),
    ttl: IDLE_MS,
    ttlAutopurge: true,
  });

  get({ id, revision }: ServerRecord): readonly StoredRow[] | undefined {
    const cached = this.#drafts.get(id);
    return cached?.revision === revision ? cached.rows : undefined;
  }

  /** Only once they are committed, since a revision that is rolled back is given out again. */
  set({ id, revision }: ServerRecord, rows: readonly StoredRow[]): void {
    this.#drafts.set(id, { revision, rows });
  }
}

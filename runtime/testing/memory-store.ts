import { Buffer } from "node:buffer";
import { randomUUID } from "node:crypto";
import { STORE_PAGE, type StoreBackend, type StoredEntry } from "../server/store";

/** An empty store that ends with its test. `missed` says that something was looked for in it before anything was put there. */
export function memoryStore(): StoreBackend & { missed: boolean } {
  const entries = new Map<string, StoredEntry>();
  const isFresh = ({ expiresAt }: StoredEntry): boolean => expiresAt === null || expiresAt > Date.now();
  const read = (key: string): StoredEntry | null => [entries.get(key)].find((entry) => entry && isFresh(entry)) ?? null;
  const compare = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));
  return {
    missed: false,
    async read(key) {
      this.missed ||= entries.size === 0;
      return read(key);
    },
    async write({ ifVersion, ...entry }) {
      if (ifVersion !== undefined && ifVersion !== (read(entry.key)?.version ?? null)) return false;
      entries.set(entry.key, { ...entry, version: randomUUID() });
      return true;
    },
    remove: async (key) => void entries.delete(key),
    async page(prefix, after) {
      this.missed ||= entries.size === 0;
      return [...entries.values()]
        .filter(
          (entry) =>
            isFresh(entry) && entry.key.startsWith(prefix) && (after === null || compare(entry.key, after) > 0),
        )
        .sort((a, b) => compare(a.key, b.key))
        .slice(0, STORE_PAGE + 1);
    },
  };
}

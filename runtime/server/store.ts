import { Buffer } from "node:buffer";
import type { Json, Store } from "../definition/authoring";
import { limits, mebibytes } from "../definition/limits";

export interface StoredEntry {
  key: string;
  /** JSON. */
  value: string;
  /** Changes with each write. */
  version: string;
  /** In milliseconds since 1970. */
  expiresAt: number | null;
}

export interface StoreWrite extends Omit<StoredEntry, "version"> {
  /** Write only if the entry still has this version. `null` means only if there is none. */
  ifVersion?: string | null;
}

/** Where one server's entries are kept: the studio's database, or an export's file. An expired entry is not there. */
export interface StoreBackend {
  read(key: string): Promise<StoredEntry | null>;
  /** False if `ifVersion` did not hold. Rejects if the store would pass its quota. */
  write(entry: StoreWrite): Promise<boolean>;
  remove(key: string): Promise<void>;
  /** Up to STORE_PAGE + 1 entries past `after`, in the order of their keys' UTF-8 bytes. */
  page(prefix: string, after: string | null): Promise<StoredEntry[]>;
}

export const STORE_PAGE = 100;

export const entryBytes = ({ key, value }: { key: string; value: string }): number =>
  Buffer.byteLength(key) + Buffer.byteLength(value);

/** `others` is what the store holds apart from this key. */
export function quotaFault(others: { keys: number; bytes: number }, entry: StoreWrite): string | undefined {
  if (others.keys >= limits.storeKeys) return "The store is full: its limit is 10,000 keys.";
  const full = others.bytes + entryBytes(entry) > limits.storeBytes;
  return full ? `The store is full: its limit is ${mebibytes(limits.storeBytes)}.` : undefined;
}

function checkedKey(key: unknown, least = 1): string {
  if (typeof key === "string" && key.length >= least && key.length <= limits.storeKeyLength && !/[\0\p{Cs}]/u.test(key))
    return key;
  throw new TypeError(`A store key is a text of 1 to ${limits.storeKeyLength} characters.`);
}

function checkedValue(value: unknown): string {
  const json = JSON.stringify(value);
  if (json === undefined) throw new TypeError("A stored value must be JSON. To remove one, use ctx.store.delete().");
  if (Buffer.byteLength(json) <= limits.storeValueBytes) return json;
  throw new RangeError(`A stored value can be ${mebibytes(limits.storeValueBytes)} at most.`);
}

function expiry(ttlSeconds: number | undefined): number | null {
  if (ttlSeconds === undefined) return null;
  if (ttlSeconds > 0 && ttlSeconds < 1e10) return Date.now() + Math.ceil(ttlSeconds * 1000);
  throw new RangeError("ttlSeconds must be a positive number of seconds.");
}

/** `ctx.store`, on any backend. */
export function createStore(backend: StoreBackend): Store {
  // Updates of one key take turns within a process, so retries are left for other processes' writes.
  const turns = new Map<string, Promise<unknown>>();

  async function update(key: string, change: (old: Json | undefined) => Json): Promise<Json> {
    for (;;) {
      const old = await backend.read(key);
      const next: unknown = change(old ? JSON.parse(old.value) : undefined);
      // One that waited would hold up every other update of its key.
      if (next instanceof Promise) throw new TypeError("The function given to ctx.store.update cannot be async.");
      const value = checkedValue(next);
      const written = await backend.write({
        key,
        value,
        expiresAt: old?.expiresAt ?? null,
        ifVersion: old?.version ?? null,
      });
      if (written) return JSON.parse(value);
    }
  }

  return {
    async get(key) {
      const entry = await backend.read(checkedKey(key));
      return entry ? JSON.parse(entry.value) : undefined;
    },
    async set(key, value, options) {
      await backend.write({ key: checkedKey(key), value: checkedValue(value), expiresAt: expiry(options?.ttlSeconds) });
    },
    async update(key, change) {
      const done = (turns.get(checkedKey(key)) ?? Promise.resolve()).then(() => update(key, change as never));
      const turn: Promise<unknown> = done.catch(() => {}).then(() => turns.get(key) === turn && turns.delete(key));
      turns.set(key, turn);
      return done as never;
    },
    delete: async (key) => backend.remove(checkedKey(key)),
    async list({ prefix = "", cursor } = {}) {
      const found = await backend.page(checkedKey(prefix, 0), cursor ? checkedKey(cursor) : null);
      const entries = found.slice(0, STORE_PAGE).map(({ key, value }) => ({ key, value: JSON.parse(value) }));
      return { entries, ...(found.length > STORE_PAGE && { cursor: entries.at(-1)?.key }) };
    },
  };
}

import { Buffer } from "node:buffer";
import type { Json, Store } from "../definition/authoring";
import { limits, mebibytes } from "../definition/limits";
import { WaitingLine } from "./waiting-line";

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

/** Gives the `ctx.store` of the call that has this signal. Once that is cancelled or out of time, it refuses everything. */
export type StoreFor = (signal: AbortSignal) => Store;

export function createStore(backend: StoreBackend): StoreFor {
  // Requests take turns within a process, so an update is tried again only after another process's write.
  const line = new WaitingLine("The store", 1);

  async function update(key: string, change: (old: Json | undefined) => Json, signal: AbortSignal): Promise<Json> {
    for (;;) {
      const old = await backend.read(key);
      const next: unknown = change(old ? JSON.parse(old.value) : undefined);
      // One that waited would hold up every other request to the store.
      if (next instanceof Promise) throw new TypeError("The function given to ctx.store.update cannot be async.");
      const value = checkedValue(next);
      signal.throwIfAborted();
      const written = await backend.write({
        key,
        value,
        expiresAt: old?.expiresAt ?? null,
        ifVersion: old?.version ?? null,
      });
      if (written) return JSON.parse(value);
    }
  }

  return (signal) => ({
    async get(key) {
      checkedKey(key);
      const entry = await line.run("read", signal, () => backend.read(key));
      return entry ? JSON.parse(entry.value) : undefined;
    },
    async set(key, value, options) {
      const entry = { key: checkedKey(key), value: checkedValue(value), expiresAt: expiry(options?.ttlSeconds) };
      await line.run("write", signal, () => backend.write(entry));
    },
    async update(key, change) {
      checkedKey(key);
      return line.run("update", signal, () => update(key, change as never, signal)) as never;
    },
    async delete(key) {
      checkedKey(key);
      await line.run("write", signal, () => backend.remove(key));
    },
    async list({ prefix = "", cursor } = {}) {
      const [start, after] = [checkedKey(prefix, 0), cursor ? checkedKey(cursor) : null];
      const found = await line.run("page", signal, () => backend.page(start, after));
      const entries = found.slice(0, STORE_PAGE).map(({ key, value }) => ({ key, value: JSON.parse(value) }));
      return { entries, ...(found.length > STORE_PAGE && { cursor: entries.at(-1)?.key }) };
    },
  });
}

import { Buffer } from "node:buffer";
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { parseJson } from "../../definition/text";
import {
  entryBytes,
  quotaFault,
  STORE_PAGE,
  type StoreBackend,
  type StoredEntry,
  type StoreWrite,
} from "../../server/store";
import { replaceFile, withLock } from "./locked-files";

/** An export's store: one JSON file, which several processes may share, since each host starts its own. */
export class FileStore implements StoreBackend {
  readonly #file: string;

  constructor(file: string) {
    this.#file = file;
  }

  async read(key: string): Promise<StoredEntry | null> {
    return this.#entries().find((entry) => entry.key === key) ?? null;
  }

  write({ ifVersion, ...entry }: StoreWrite): Promise<boolean> {
    return this.#rewrite((entries) => {
      const others = entries.filter(({ key }) => key !== entry.key);
      const version = entries.find(({ key }) => key === entry.key)?.version ?? null;
      if (ifVersion !== undefined && ifVersion !== version) return undefined;
      const fault = quotaFault(
        { keys: others.length, bytes: others.reduce((sum, each) => sum + entryBytes(each), 0) },
        entry,
      );
      if (fault) throw new Error(fault);
      return [...others, { ...entry, version: randomUUID() }];
    });
  }

  async remove(key: string): Promise<void> {
    await this.#rewrite((entries) => entries.filter((entry) => entry.key !== key));
  }

  async page(prefix: string, after: string | null): Promise<StoredEntry[]> {
    const compare = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));
    return this.#entries()
      .filter(({ key }) => key.startsWith(prefix) && (after === null || compare(key, after) > 0))
      .sort((a, b) => compare(a.key, b.key))
      .slice(0, STORE_PAGE + 1);
  }

  #entries(): StoredEntry[] {
    if (!existsSync(this.#file)) return [];
    const { format, entries } = parseJson(readFileSync(this.#file), this.#file) as {
      format: unknown;
      entries: StoredEntry[];
    };
    if (format !== 1) throw new Error(`${this.#file} is not a store that this server can read.`);
    return entries.filter(({ expiresAt }) => expiresAt === null || expiresAt > Date.now());
  }

  /** Returns whether `change` gave something to write. */
  async #rewrite(change: (entries: StoredEntry[]) => StoredEntry[] | undefined): Promise<boolean> {
    mkdirSync(dirname(this.#file), { recursive: true, mode: 0o700 });
    return withLock(this.#file, () => {
      const entries = change(this.#entries());
      if (entries) replaceFile(this.#file, JSON.stringify({ format: 1, entries }));
      return entries !== undefined;
    });
  }
}

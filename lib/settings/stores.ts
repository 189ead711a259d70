import { randomUUID } from "node:crypto";
import { isStudioError, StudioError } from "@/lib/base/errors";
import type { Keyring } from "@/lib/base/keyring";
import { log } from "@/lib/base/log";
import type { Database } from "@/lib/db/database";
import type { StoreScope } from "@/lib/db/store";
import { limits } from "@/runtime/definition/limits";
import { MASK, shorten } from "@/runtime/definition/mask";
import type { StoreReply, StoreRequest } from "@/runtime/entries/sandbox/messages";
import { seal, unseal } from "@/runtime/server/seal";
import { entryBytes, quotaFault, STORE_PAGE, type StoredEntry, type StoreWrite } from "@/runtime/server/store";

type Side = "live" | "draft";

export interface StoreView {
  /** Secrets are masked. An entry whose key holds one has an `id` to remove it by. `value` is JSON text, and may be cut short. */
  entries: { id?: string; key: string; value: string; expiresAt: string | null }[];
  nextCursor?: string;
  usage: { keys: number; bytes: number };
}

const lockOf = ({ serverId, side }: StoreScope): string => `store/${serverId}/${side}`;

/** `ctx.store` for hosted servers, in the studio's database. */
export class Stores {
  readonly #db: Database;
  readonly #idKey: Buffer;

  constructor(db: Database, keyring: Keyring) {
    this.#idKey = keyring.derive("store ids");
    this.#db = db;
  }

  /** Answers a sandbox. It never rejects: a failure goes back as words for the handler's author. */
  async serve(serverId: string, side: Side, request: StoreRequest): Promise<StoreReply> {
    try {
      return { value: await this.#run({ serverId, side }, request) };
    } catch (error) {
      if (isStudioError(error)) return { error: error.message };
      log.error({ err: error }, "A store request failed");
      return { error: "The studio could not reach its database." };
    }
  }

  async view(
    serverId: string,
    side: Side,
    prefix: string,
    cursor: string | undefined,
    mask: (text: string) => string,
  ): Promise<StoreView> {
    const scope = { serverId, side };
    const usage = await this.#db.store.usage(scope);
    // A key that is shown whole is a cursor too. Any other text would tell where a secret sorts.
    const isKey = cursor !== undefined && mask(cursor) === cursor && (await this.#db.store.read(scope, cursor));
    let after = !cursor ? null : isKey ? cursor : this.#keyOf(scope, cursor);
    const found: StoredEntry[] = [];
    for (let hasMore = true; hasMore && found.length <= STORE_PAGE; ) {
      const page = await this.#db.store.page(scope, prefix, after, STORE_PAGE + 1);
      // A prefix that reaches into a secret finds nothing, or the secret could be spelled out a letter at a time.
      found.push(...page.filter(({ key }) => mask(key).startsWith(prefix)));
      [hasMore, after] = [page.length > STORE_PAGE, page.at(-1)?.key ?? null];
    }
    const idOf = (key: string): string => seal(this.#idKey, lockOf(scope), key);
    const last = found.length > STORE_PAGE ? found[STORE_PAGE - 1] : undefined;
    const entries = found.slice(0, STORE_PAGE).map(({ key, value, expiresAt }) => ({
      id: mask(key) === key ? undefined : idOf(key),
      key: mask(key),
      value: shorten(mask(value), limits.loggedText),
      expiresAt: expiresAt === null ? null : new Date(expiresAt).toISOString(),
    }));
    return { entries, nextCursor: last && idOf(last.key), usage };
  }

  /** With neither a key nor an id, the whole side. */
  async clear(serverId: string, side: Side, { key, id }: { key?: string; id?: string }): Promise<void> {
    const scope = { serverId, side };
    if (key?.includes(MASK) && !(await this.#db.store.read(scope, key)))
      throw new StudioError("invalid", "That key is masked. Remove its entry by the id in the listing.");
    return this.#remove(scope, id === undefined ? key : this.#keyOf(scope, id));
  }

  #keyOf(scope: StoreScope, id: string): string {
    try {
      return unseal(this.#idKey, lockOf(scope), id);
    } catch {
      throw new StudioError("invalid", "That is no id or cursor of this store. Use one from its listing.");
    }
  }

  #run(scope: StoreScope, request: StoreRequest): Promise<unknown> {
    switch (request.op) {
      case "read":
        return this.#db.store.read(scope, request.key);
      case "remove":
        return this.#remove(scope, request.key);
      case "page":
        return this.#db.store.page(scope, request.prefix, request.after, STORE_PAGE + 1);
      case "write":
        return this.#write(scope, request.entry);
      case "claim":
        // Apart from the entries, so that neither a handler nor Clear can make a used confirmation good again.
        return this.#write(
          { ...scope, side: "claims" },
          { key: request.id, value: "true", expiresAt: Date.now() + request.forMs, ifVersion: null },
        );
    }
  }

  /** In turn with writes, or an update that had read the entry could bring it back. */
  #remove(scope: StoreScope, key: string | undefined): Promise<void> {
    return this.#db.transaction(({ store }) => store.remove(scope, key), lockOf(scope));
  }

  #write(scope: StoreScope, { ifVersion, ...entry }: StoreWrite): Promise<boolean> {
    return this.#db.transaction(async ({ store }) => {
      const old = await store.read(scope, entry.key);
      if (ifVersion !== undefined && ifVersion !== (old?.version ?? null)) return false;
      // An entry that does not grow cannot pass the quota, and that saves two queries.
      const usage = old && entryBytes(entry) <= entryBytes(old) ? undefined : await store.usage(scope);
      const others = usage && old ? { keys: usage.keys - 1, bytes: usage.bytes - entryBytes(old) } : usage;
      const fault = others && quotaFault(others, entry);
      if (fault)
        throw new StudioError(
          "too_large",
          scope.side === "claims" ? "The limit is 10,000 confirmations in 15 minutes." : fault,
        );
      await store.put(scope, { ...entry, version: randomUUID() }, entryBytes(entry));
      return true;
    }, lockOf(scope));
  }
}

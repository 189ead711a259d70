import { randomUUID } from "node:crypto";
import type { Database } from "@/lib/db/database";
import type { StoreScope } from "@/lib/db/store";
import { isStudioError, StudioError } from "@/lib/errors";
import { log } from "@/lib/studio/log";
import { limits } from "@/runtime/definition/limits";
import { shorten } from "@/runtime/definition/mask";
import type { StoreReply, StoreRequest } from "@/runtime/entries/sandbox/messages";
import { entryBytes, quotaFault, STORE_PAGE, type StoreWrite } from "@/runtime/server/store";

type Side = "live" | "draft";

export interface StoreView {
  /** `value` is JSON text, with secrets masked, and cut short when it is long. */
  entries: { key: string; value: string; expiresAt: string | null }[];
  nextCursor?: string;
  usage: { keys: number; bytes: number };
}

const lockOf = ({ serverId, side }: StoreScope): string => `store/${serverId}/${side}`;

/** `ctx.store` for hosted servers, in the studio's database. */
export class Stores {
  readonly #db: Database;

  constructor(db: Database) {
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
    const usage = await this.#db.store.usage({ serverId, side });
    const found = await this.#db.store.page({ serverId, side }, prefix, cursor ?? null, STORE_PAGE + 1);
    const entries = found.slice(0, STORE_PAGE).map(({ key, value, expiresAt }) => ({
      key,
      value: shorten(mask(value), limits.loggedText),
      expiresAt: expiresAt === null ? null : new Date(expiresAt).toISOString(),
    }));
    return { entries, nextCursor: found.length > STORE_PAGE ? entries.at(-1)?.key : undefined, usage };
  }

  /** Without a key, the whole side. */
  clear(serverId: string, side: Side, key: string | undefined): Promise<void> {
    return this.#remove({ serverId, side }, key);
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
      const { keys, bytes } = await store.usage(scope);
      const old = await store.read(scope, entry.key);
      if (ifVersion !== undefined && ifVersion !== (old?.version ?? null)) return false;
      const fault = quotaFault(old ? { keys: keys - 1, bytes: bytes - entryBytes(old) } : { keys, bytes }, entry);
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

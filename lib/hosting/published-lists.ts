import { LRUCache } from "lru-cache";
import { noSuchServer } from "@/lib/db/current-server";
import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import { servedDefinition } from "@/runtime/bundle/served-definition";
import { Dispatcher } from "@/runtime/dispatch/dispatcher";
import { Listings } from "@/runtime/server/listings";

/** The characters of all the lists that are kept. Each takes a few times that in memory. */
const MOST_CHARACTERS = 24_000_000;

/** Answers all that a published version can say without running anything, so that a client which only connects starts no sandbox. */
export class PublishedLists {
  readonly #db: Database;
  readonly #prepared = new LRUCache<string, Dispatcher>({ max: 2_000, maxSize: MOST_CHARACTERS });
  readonly #preparing = new Map<string, Promise<Dispatcher>>();

  constructor(db: Database) {
    this.#db = db;
  }

  /** A version never changes, so it is read once, however many clients ask meanwhile. */
  get(server: ServerRecord, version: number): Dispatcher | Promise<Dispatcher> {
    const key = `${server.id}/${version}`;
    const known = this.#prepared.get(key) ?? this.#preparing.get(key);
    if (known) return known;
    const preparing = this.#prepare(server, version, key).finally(() => this.#preparing.delete(key));
    this.#preparing.set(key, preparing);
    return preparing;
  }

  async #prepare({ id, name }: ServerRecord, version: number, key: string): Promise<Dispatcher> {
    const source = await this.#db.versions.source(id, version);
    if (!source) throw noSuchServer(name);
    const listings = new Listings(servedDefinition(source.definition));
    const dispatcher = new Dispatcher({ listings });
    this.#prepared.set(key, dispatcher, { size: Math.min(listings.characters, MOST_CHARACTERS / 2) });
    return dispatcher;
  }
}

import type { Client } from "./client";

const BATCH = 100;

/** The queries on one table, run on the client or inside a transaction. */
export abstract class Table {
  protected readonly client: Client;

  constructor(client: Client) {
    this.client = client;
  }
}

/** Splits a long list, so that no one query takes long to put together. */
export function* batchesOf<T>(items: readonly T[]): Generator<T[]> {
  for (let start = 0; start < items.length; start += BATCH) yield items.slice(start, start + BATCH);
}

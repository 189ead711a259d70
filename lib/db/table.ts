import type { Client } from "./client";

/** The queries on one table, run on the client or inside a transaction. */
export abstract class Table {
  protected readonly client: Client;

  constructor(client: Client) {
    this.client = client;
  }
}

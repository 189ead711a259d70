import { randomUUID } from "node:crypto";
import type pg from "pg";
import { shownLocation } from "@/lib/base/database-location";
import { StudioError } from "@/lib/base/errors";
import {
  ADD_TO_HISTORY,
  checksumOf,
  historyTable,
  missingMigrations,
  READ_HISTORY,
  readMigrations,
} from "./migrations";
import { inTransaction } from "./postgres-connection";

export async function hasTables(url: string): Promise<boolean> {
  const { rows } = await inTransaction(url, (client) => client.query(`SELECT to_regclass('"Setting"') AS found`));
  return rows[0].found !== null;
}

/** Run it in a transaction. Replicas that start together take turns. */
export async function migratePostgres(client: pg.Client, url: string): Promise<void> {
  const shownAs = shownLocation(url);
  const [{ server_encoding: encoding }] = (await client.query("SHOW server_encoding")).rows;
  if (encoding !== "UTF8")
    throw new StudioError(
      "unavailable",
      `The database ${shownAs} is in ${encoding}, so make one with ENCODING 'UTF8'.`,
    );
  await client.query("SELECT pg_advisory_xact_lock(hashtextextended('mortise/migrations', 0))");
  await client.query(historyTable("TIMESTAMPTZ"));
  const { rows } = await client.query({ text: READ_HISTORY, rowMode: "array" });
  for (const { name, sql } of missingMigrations(readMigrations("postgresql"), rows, shownAs)) {
    await client.query(sql);
    await client.query(ADD_TO_HISTORY, [randomUUID(), checksumOf(sql), name]);
  }
}

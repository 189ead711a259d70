// What code that goes around Prisma must know of the database.

import type Sqlite from "libsql";
import type { Call } from "./generated/client";

export const BUSY_TIMEOUT_MS = 5_000;

const EVERY_COLUMN: Record<keyof Call, true> = {
  id: true,
  serverId: true,
  at: true,
  endpoint: true,
  version: true,
  method: true,
  name: true,
  callerType: true,
  callerId: true,
  callerName: true,
  client: true,
  outcome: true,
  durationMs: true,
  detail: true,
  count: true,
  cause: true,
};

export const CALL_COLUMNS = Object.keys(EVERY_COLUMN) as (keyof Call)[];

/** Runs a statement to its end, and returns the first value that it gives. */
export const firstValue = (db: Sqlite.Database, sql: string): unknown =>
  (db.prepare(sql).all() as object[]).flatMap((row) => Object.values(row))[0];

export const pragma = (db: Sqlite.Database, text: string): unknown => firstValue(db, `PRAGMA ${text}`);

// Copies every table between PostgreSQL and a SQLite database of the same release.

import type Sqlite from "libsql";
import pg from "pg";
import { shownLocation } from "@/lib/base/database-location";
import { StudioError } from "@/lib/base/errors";
import { missingMigrations, READ_HISTORY, readMigrations } from "./migrations";
import { inTransaction } from "./postgres-connection";
import { migratePostgres } from "./postgres-migrate";

const BATCH_CHARACTERS = 4_000_000;

/** Those that others refer to come first. */
function tablesOf(db: Sqlite.Database): string[] {
  const sql = `SELECT name FROM sqlite_schema AS t WHERE type = 'table' AND name <> '_prisma_migrations' AND name NOT LIKE 'sqlite%'
    ORDER BY (SELECT count(*) FROM pragma_foreign_key_list(t.name)), name`;
  return db.prepare(sql).raw().all().flat() as string[];
}

/** Values as Prisma stores them in SQLite. */
const PARSERS = new Map<number, (text: string) => unknown>([
  [pg.types.builtins.BOOL, (text) => Number(text === "t")],
  [pg.types.builtins.TIMESTAMP, (text) => new Date(`${text.replace(" ", "T")}Z`).toISOString().replace("Z", "+00:00")],
]);
const types = { getTypeParser: (oid: number) => PARSERS.get(oid) ?? pg.types.getTypeParser(oid) };

/** As one transaction sees it, so replicas can go on. */
export function copyFromPostgres(url: string, db: Sqlite.Database): Promise<void> {
  const copy = async (client: pg.Client): Promise<void> => {
    const history = await client.query({ text: READ_HISTORY, rowMode: "array" });
    if (missingMigrations(readMigrations("postgresql"), history.rows, shownLocation(url)).length > 0)
      throw new StudioError("conflict", `${shownLocation(url)} is from an older Mortise, so back it up with that one.`);
    db.exec("BEGIN");
    for (const table of tablesOf(db)) {
      await client.query(`DECLARE "${table}" CURSOR FOR SELECT * FROM "${table}"`);
      // One version can be tens of megabytes.
      const text = `FETCH ${table.startsWith("Version") ? 1 : 100} FROM "${table}"`;
      for (let insert: Sqlite.Statement | undefined; ; ) {
        const { rows, fields } = await client.query({ text, types, rowMode: "array" });
        if (rows.length === 0) break;
        insert ??= db.prepare(
          `INSERT INTO "${table}" (${fields.map(({ name }) => `"${name}"`)}) VALUES (${fields.map(() => "?")})`,
        );
        for (const row of rows) insert.run(row);
      }
    }
    db.exec("COMMIT");
  };
  return inTransaction(url, copy, "ISOLATION LEVEL REPEATABLE READ READ ONLY");
}

/** All or nothing, and only into a database that has no servers and no accounts. */
export function copyToPostgres(db: Sqlite.Database, url: string): Promise<void> {
  return inTransaction(url, async (client) => {
    await migratePostgres(client, url);
    const tables = tablesOf(db);
    const names = tables.map((table) => `"${table}"`);
    await client.query(`LOCK ${names}`);
    const { rowCount } = await client.query(`SELECT FROM "Server" UNION SELECT FROM "User"`);
    if (rowCount)
      throw new StudioError("conflict", `${shownLocation(url)} has data already, so restore into a new database.`);
    // It would go on under its own key, and store values that the backup's key cannot open.
    const studios = await client.query(`SELECT FROM pg_stat_activity
      WHERE datname = current_database() AND application_name = 'mortise' AND pid <> pg_backend_pid()`);
    if (studios.rowCount)
      throw new StudioError("conflict", `A studio is running on ${shownLocation(url)}, so stop it first.`);
    await client.query(`TRUNCATE ${names}`);
    for (const name of names) {
      let [batch, size]: [string[], number] = [[], 0];
      const flush = async (): Promise<void> => {
        await client.query(`INSERT INTO ${name} SELECT * FROM json_populate_recordset(NULL::${name}, $1)`, [
          `[${batch}]`,
        ]);
        [batch, size] = [[], 0];
      };
      for (const row of db.prepare(`SELECT * FROM ${name}`).iterate()) {
        const json = JSON.stringify(row);
        batch.push(json);
        size += json.length;
        if (size > BATCH_CHARACTERS) await flush();
      }
      await flush();
    }
  });
}

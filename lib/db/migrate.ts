import { randomUUID } from "node:crypto";
import Sqlite from "libsql";
import {
  ADD_TO_HISTORY,
  checksumOf,
  historyTable,
  type Migration,
  missingMigrations,
  READ_HISTORY,
  readMigrations,
} from "./migrations";

/**
 * Applies what a SQLite file is missing, all or nothing. `prisma migrate` would need a native engine that it downloads at
 * first use, which many networks block.
 */
export function migrate(file: string, migrations: Migration[] = readMigrations("sqlite"), shownAs = file): void {
  const db = new Sqlite(file);
  try {
    // Foreign keys go off before BEGIN, where the pragma works. Otherwise rebuilding a table deletes its children.
    db.exec("PRAGMA busy_timeout = 5000; PRAGMA journal_mode = WAL; PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE");
    db.exec(historyTable("DATETIME"));
    for (const { name, sql } of missingMigrations(migrations, db.prepare(READ_HISTORY).raw().all(), shownAs)) {
      db.exec(sql);
      db.prepare(ADD_TO_HISTORY).run([randomUUID(), checksumOf(sql), name]);
    }
    db.exec("COMMIT");
  } finally {
    if (db.inTransaction) db.exec("ROLLBACK");
    db.close();
  }
}

import { createHash, randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { StudioError } from "@/lib/errors";
import { packageRoot } from "@/lib/studio/package-root";

export const MIGRATIONS_DIR = join(packageRoot, "prisma/sqlite/migrations");

export interface Migration {
  name: string;
  sql: string;
}

export function readMigrations(): Migration[] {
  return readdirSync(MIGRATIONS_DIR, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name)
    .sort()
    .map((name) => ({ name, sql: readFileSync(join(MIGRATIONS_DIR, name, "migration.sql"), "utf8") }));
}

// Prisma's own table, so that its tools can read the history.
const HISTORY = `CREATE TABLE IF NOT EXISTS "_prisma_migrations" (
  "id" TEXT PRIMARY KEY NOT NULL, "checksum" TEXT NOT NULL, "finished_at" DATETIME, "migration_name" TEXT NOT NULL,
  "logs" TEXT, "rolled_back_at" DATETIME, "started_at" DATETIME NOT NULL DEFAULT current_timestamp,
  "applied_steps_count" INTEGER UNSIGNED NOT NULL DEFAULT 0)`;

const checksumOf = (sql: string): string => createHash("sha256").update(sql.replaceAll("\r\n", "\n")).digest("hex");

/**
 * Applies what is missing, all or nothing. `prisma migrate` would need a native engine that it downloads at first
 * use, which many networks block.
 */
export function migrate(file: string, migrations: Migration[] = readMigrations()): void {
  const db = new Sqlite(file);
  try {
    // Foreign keys go off before BEGIN, where the pragma works. Otherwise rebuilding a table deletes its children.
    db.exec("PRAGMA busy_timeout = 5000; PRAGMA journal_mode = WAL; PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE");
    db.exec(HISTORY);
    const history = db.prepare("SELECT migration_name, checksum FROM _prisma_migrations").raw().all();
    const applied = new Map(history as [name: string, checksum: string][]);
    if ([...applied.keys()].some((name) => !migrations.some((known) => known.name === name))) {
      throw new StudioError("unavailable", `The database ${file} is from a newer Mortise, so upgrade to open it.`);
    }
    for (const { name, sql } of migrations) {
      if (applied.has(name)) {
        if (applied.get(name) === checksumOf(sql)) continue;
        throw new StudioError("unavailable", `The migration ${name} has changed since it was applied to ${file}.`);
      }
      db.exec(sql);
      db.prepare(
        `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
         VALUES (?, ?, ?, current_timestamp, 1)`,
      ).run(randomUUID(), checksumOf(sql), name);
    }
    db.exec("COMMIT");
  } finally {
    if (db.inTransaction) db.exec("ROLLBACK");
    db.close();
  }
}

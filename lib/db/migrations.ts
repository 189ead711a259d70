import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { StudioError } from "@/lib/base/errors";
import { packageRoot } from "@/lib/base/package-root";
import type { Provider } from "./engine";

export interface Migration {
  name: string;
  sql: string;
}

export const migrationsDir = (provider: Provider): string => join(packageRoot, "prisma", provider, "migrations");

export function readMigrations(provider: Provider): Migration[] {
  const dir = migrationsDir(provider);
  return readdirSync(dir, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name)
    .sort()
    .map((name) => ({ name, sql: readFileSync(join(dir, name, "migration.sql"), "utf8") }));
}

/** Prisma's own table, so that its tools can read the history. `time` is the engine's type for one. */
export const historyTable = (time: string): string => `CREATE TABLE IF NOT EXISTS "_prisma_migrations" (
  "id" TEXT PRIMARY KEY NOT NULL, "checksum" TEXT NOT NULL, "finished_at" ${time}, "migration_name" TEXT NOT NULL,
  "logs" TEXT, "rolled_back_at" ${time}, "started_at" ${time} NOT NULL DEFAULT current_timestamp,
  "applied_steps_count" INTEGER NOT NULL DEFAULT 0)`;

export const READ_HISTORY = "SELECT migration_name, checksum FROM _prisma_migrations";
export const ADD_TO_HISTORY = `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
  VALUES ($1, $2, $3, current_timestamp, 1)`;

export const checksumOf = (sql: string): string =>
  createHash("sha256").update(sql.replaceAll("\r\n", "\n")).digest("hex");

/** What a database with this history lacks. A history that this release could not have made is refused. */
export function missingMigrations(migrations: Migration[], history: unknown[], shownAs: string): Migration[] {
  const applied = new Map(history as [name: string, checksum: string][]);
  if ([...applied.keys()].some((name) => !migrations.some((known) => known.name === name))) {
    throw new StudioError("unavailable", `The database ${shownAs} is from a newer Mortise, so upgrade to open it.`);
  }
  const changed = migrations.find(({ name, sql }) => applied.has(name) && applied.get(name) !== checksumOf(sql));
  if (changed)
    throw new StudioError(
      "unavailable",
      `The migration ${changed.name} has changed since it was applied to ${shownAs}.`,
    );
  return migrations.filter(({ name }) => !applied.has(name));
}

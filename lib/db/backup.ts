import { randomUUID } from "node:crypto";
import { closeSync, existsSync, fsyncSync, linkSync, openSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { isPostgres, shownLocation } from "@/lib/base/database-location";
import { isStudioError, StudioError } from "@/lib/base/errors";
import { migrate } from "./migrate";
import { copyFromPostgres, copyToPostgres } from "./postgres-copy";
import { firstValue, pragma } from "./raw";
import { KEY_FINGERPRINT } from "./settings";

async function using<T>(file: string, work: (db: Sqlite.Database) => T): Promise<Awaited<T>> {
  const db = new Sqlite(file);
  try {
    db.exec("PRAGMA busy_timeout = 5000");
    return await work(db);
  } finally {
    db.close();
  }
}

const removeDatabase = (file: string): void => {
  for (const suffix of ["", "-wal", "-shm"]) rmSync(file + suffix, { force: true });
};

/** An empty file for this user alone, which is gone afterwards. */
async function withScratch(prefix: string, work: (file: string) => Promise<unknown>): Promise<void> {
  const file = `${prefix}.${randomUUID()}.partial`;
  writeFileSync(file, "", { flag: "wx", mode: 0o600 });
  await work(file).finally(() => removeDatabase(file));
}

/** The database as one transaction sees it. Writers are not held up. */
const snapshot = (source: string, target: string): Promise<unknown> =>
  using(source, (db) => db.prepare("VACUUM INTO ?").run([target]));

/** `target` appears whole or not at all, and never replaces a file. */
function writeSnapshot(source: string, target: string): Promise<void> {
  return withScratch(target, async (partial) => {
    await snapshot(source, partial);
    // VACUUM INTO does not sync what it writes.
    const descriptor = openSync(partial, "r+");
    fsyncSync(descriptor);
    closeSync(descriptor);
    linkSync(partial, target);
  });
}

function explaining(what: string, work: Promise<void>): Promise<void> {
  return work.catch((error) => {
    throw isStudioError(error) ? error : new StudioError("unavailable", `${what} (${error.message || error.code}).`);
  });
}

/** From either engine a backup is a SQLite database, so a later release reads it through the same migrations as any other. */
export async function backUp(location: string, target: string): Promise<void> {
  if (existsSync(target)) throw new StudioError("conflict", `${target} exists already, so name a new file.`);
  const copy = async (file: string): Promise<void> => {
    migrate(file);
    await using(file, (db) => copyFromPostgres(location, db));
    await writeSnapshot(file, target);
  };
  await explaining(
    `The backup of ${shownLocation(location)} could not be written to ${target}`,
    isPostgres(location) ? withScratch(target, copy) : writeSnapshot(location, target),
  );
}

/** Puts a backup where there is no data yet. `checkKey` gets the fingerprint of its key, and throws to refuse. */
export async function restore(
  backup: string,
  location: string,
  scratchDir: string,
  checkKey: (fingerprint: unknown) => void,
): Promise<void> {
  if (!statSync(backup, { throwIfNoEntry: false })?.isFile())
    throw new StudioError("not_found", `There is no file ${backup}.`);
  if (!isPostgres(location) && statSync(location, { throwIfNoEntry: false })?.size) {
    throw new StudioError(
      "conflict",
      `${location} exists already, so restore into a new data folder, or set MORTISE_DATABASE_URL to an empty PostgreSQL database.`,
    );
  }
  const check = (db: Sqlite.Database): void => {
    const verdict = pragma(db, "quick_check(1)");
    if (verdict !== "ok") throw new Error(String(verdict));
    checkKey(firstValue(db, `SELECT value FROM Setting WHERE name = '${KEY_FINGERPRINT}'`));
  };
  await explaining(`${backup} is not a whole Mortise backup`, using(backup, check));
  const load = async (file: string): Promise<void> => {
    await snapshot(backup, file);
    migrate(file, undefined, backup);
    if (isPostgres(location)) return using(file, (db) => copyToPostgres(db, location));
    // SQLite would replay a log that an earlier database of this name left behind.
    removeDatabase(location);
    await writeSnapshot(file, location);
  };
  await explaining(
    `The backup could not be restored to ${shownLocation(location)}`,
    withScratch(join(scratchDir, "restoring"), load),
  );
}

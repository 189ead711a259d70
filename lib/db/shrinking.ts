// How a SQLite file gives the space of deleted rows back to the disk.

import Sqlite from "libsql";
import { log } from "@/lib/base/log";
import { BUSY_TIMEOUT_MS, pragma } from "./raw";

const INCREMENTAL = 2;

/** A file that was made without this setting has to be rewritten once. If that fails, it works as it did before. */
export function allowShrinking(file: string): void {
  const db = new Sqlite(file);
  try {
    db.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    if (pragma(db, "auto_vacuum") === INCREMENTAL) return;
    // Left to itself, libsql would build the copy in memory.
    db.exec(`PRAGMA temp_store = FILE; PRAGMA auto_vacuum = ${INCREMENTAL}; VACUUM`);
    pragma(db, "wal_checkpoint(TRUNCATE)");
  } catch (error) {
    log.warn({ err: error }, "The database could not be rewritten, so its file will not shrink");
  } finally {
    db.close();
  }
}

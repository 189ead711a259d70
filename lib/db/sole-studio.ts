import Sqlite from "libsql";
import { StudioError } from "@/lib/base/errors";

/** A connection that was collected would let its lock go. */
const held: Sqlite.Database[] = [];

/**
 * Claims a SQLite file for this process, since a second studio would never hear of this one's changes, such as a revoked
 * key. The lock is on an empty database beside it, so commands still work, and the kernel frees it however the studio ends.
 */
export function claimSqlite(file: string): void {
  const lock = new Sqlite(`${file}-lock`);
  try {
    lock.exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
    held.push(lock);
  } catch (error) {
    if ((error as { code?: string }).code !== "SQLITE_BUSY") throw error;
    throw new StudioError(
      "unavailable",
      `Another studio is running on ${file}, so stop that one or set MORTISE_DATA_DIR to another folder.`,
    );
  }
}

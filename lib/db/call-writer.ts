// A worker thread that writes batches of the call log to SQLite, and shrinks the file, so that no query waits behind those.
// A failure ends it, since a libsql connection cannot be trusted after SQLITE_BUSY.

import { parentPort, workerData } from "node:worker_threads";
import Sqlite from "libsql";
import { BUSY_TIMEOUT_MS, CALL_COLUMNS, pragma } from "./raw";

/** `calls` is a JSON list of rows, each with the values of CALL_COLUMNS. The answer to "shrink" tells whether there is more to give back. */
export type WriterTask = { calls: string } | "shrink";

const PAGES_AT_ONCE = 1_000;

const db = new Sqlite(workerData);
// The log is not synced to the disk at each batch. A power cut can then cost its last entries, and harms nothing else.
db.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}; PRAGMA synchronous = NORMAL`);
// Prisma writes times with +00:00 in place of Z, and SQLite compares them as text.
const values = CALL_COLUMNS.map((name, index) =>
  name === "at" ? `replace(value->>${index}, 'Z', '+00:00')` : `value->>${index}`,
);
const insert = db.prepare(`INSERT OR IGNORE INTO Call (${CALL_COLUMNS}) SELECT ${values} FROM json_each(?)`);

/** It holds the write lock while it waits for readers, and a backup reads for long. If it gives up, a later one does the work. */
function checkpoint(): void {
  pragma(db, "wal_checkpoint(PASSIVE)");
  db.exec("PRAGMA busy_timeout = 100");
  pragma(db, "wal_checkpoint(TRUNCATE)");
  db.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
}

function shrink(): boolean {
  const before = pragma(db, "freelist_count") as number;
  pragma(db, `incremental_vacuum(${PAGES_AT_ONCE})`);
  const left = pragma(db, "freelist_count") as number;
  if (left > 0 && left < before) return true;
  // The file is cut only when the write-ahead log is copied into it.
  if (before > 0) checkpoint();
  return false;
}

parentPort?.on("message", (task: WriterTask) => {
  try {
    parentPort?.postMessage(task === "shrink" ? shrink() : void insert.run([task.calls]));
  } catch (error) {
    db.close();
    throw error;
  }
});

// A worker thread that writes batches of the call log to SQLite, so that the gateway never waits for the disk.
// A failure ends it, since a libsql connection cannot be trusted after SQLITE_BUSY.

import { parentPort, workerData } from "node:worker_threads";
import Sqlite from "libsql";
import { BUSY_TIMEOUT_MS, CALL_COLUMNS } from "./raw";

const db = new Sqlite(workerData);
db.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
// Prisma writes times with +00:00 in place of Z, and SQLite compares them as text.
const values = CALL_COLUMNS.map((name) =>
  name === "at" ? "replace(value->>'at', 'Z', '+00:00')" : `value->>'${name}'`,
);
const insert = db.prepare(`INSERT OR IGNORE INTO Call (${CALL_COLUMNS}) SELECT ${values} FROM json_each(?)`);

parentPort?.on("message", (calls: string) => {
  try {
    insert.run([calls]);
  } catch (error) {
    db.close();
    throw error;
  }
  parentPort?.postMessage(null);
});

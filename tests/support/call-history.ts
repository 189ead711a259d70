import { statSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { firstIdAt } from "@/lib/base/ids";

/** Writes `count` calls of the last hour straight into a studio's SQLite file. One in 5,000 has failed. */
export function fillCallLog({ dataDir }, serverName, count, characters) {
  const db = new Sqlite(join(dataDir, "mortise.db"), { timeout: 30_000 });
  const { id } = db.prepare("SELECT id FROM Server WHERE name = ?").get([serverName]);
  const detail = JSON.stringify({ console: [], result: "x".repeat(characters) });
  const insert =
    db.prepare(`INSERT INTO Call (id, serverId, at, endpoint, method, name, callerType, callerId, outcome, durationMs, detail)
    SELECT value, ?, ?, 'live', 'tools/call', 'a', 'key', 'k', iif(value LIKE '%!', 'error', 'ok'), 1, ? FROM json_each(?)`);
  const start = Date.now() - 3_600_000;
  const at = new Date(start).toISOString().replace("Z", "+00:00");
  for (let done = 0; done < count; done += 1_000) {
    const idOf = (index) => `${firstIdAt(start + index)}${id.slice(0, 8)}${index % 5_000 === 0 ? "!" : ""}`;
    const ids = Array.from({ length: Math.min(1_000, count - done) }, (_, index) => idOf(done + index));
    insert.run([id, at, detail, JSON.stringify(ids)]);
  }
  db.close();
}

export const fileMegabytes = ({ dataDir }) => statSync(join(dataDir, "mortise.db")).size / 1e6;

export function oldestCallId({ dataDir }) {
  const db = new Sqlite(join(dataDir, "mortise.db"), { timeout: 30_000 });
  const { id } = db.prepare("SELECT min(id) AS id FROM Call").get();
  db.close();
  return id;
}

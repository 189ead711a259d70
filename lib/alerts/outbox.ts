import { log } from "@/lib/base/log";
import type { StoredAlert } from "@/lib/db/alerts";
import type { Database } from "@/lib/db/database";
import { type AlertUrls, SEND_MS } from "./alert-urls";

/** The waits between attempts. After the last, the message is given up. */
const RETRY_MS = [5_000, 15_000, 60_000, 300_000, 900_000, 3_600_000];

/** Sends the messages that wait, each server's in their order. One replica makes each attempt. */
export async function sendWaiting(db: Database, urls: AlertUrls): Promise<void> {
  const oldest = new Map((await db.alerts.waiting()).toReversed().map((alert) => [alert.serverId, alert]));
  for (const alert of oldest.values()) {
    // The claim outlasts an attempt, so another is made only if this replica dies.
    if (alert.dueAt.getTime() <= Date.now() && (await db.alerts.claim(alert, new Date(Date.now() + 3 * SEND_MS))))
      attempt(db, urls, alert).catch((error) => log.error({ err: error }, "An alert could not be sent"));
  }
}

async function attempt(db: Database, urls: AlertUrls, { id, serverId, text, attempts }: StoredAlert): Promise<void> {
  const server = await db.servers.find({ id: serverId });
  const [fault, waitMs] = [server && (await urls.send(server, text)), RETRY_MS[attempts]];
  if (fault) log.warn({ server: server?.name, fault, triesAgain: waitMs !== undefined }, "An alert did not arrive");
  if (fault && waitMs) await db.alerts.postpone(id, new Date(Date.now() + waitMs));
  else await db.alerts.remove(id);
}

import { fetch } from "undici";
import { audit } from "@/lib/auth/audit";
import { can } from "@/lib/auth/can";
import type { Person } from "@/lib/auth/roles";
import { StudioError } from "@/lib/base/errors";
import type { Keyring } from "@/lib/base/keyring";
import { nameReach } from "@/lib/base/network-policy";
import type { StoredAlertUrl } from "@/lib/db/alerts";
import { currentServer } from "@/lib/db/current-server";
import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import type { OwnServices } from "@/lib/sandbox/surroundings";
import { BlockedHost, guardedAgent, isAmong } from "@/lib/secrets/guarded-agent";
import { seal, unseal } from "@/runtime/server/seal";

export const SEND_MS = 10_000;

/** It never holds more of the URL than its host. */
export interface AlertUrlView {
  host: string | null;
  lastSentAt?: string;
  /** Why the last message did not arrive, or why the next one will not. */
  fault?: string;
}

const PRIVATE =
  "is private, so it needs the server's private network to be on, and an admin to set this URL or approve its host.";

const mayBePrivate = (
  { privateNetwork, approvedHosts }: ServerRecord,
  { approved }: StoredAlertUrl,
  url: URL,
): boolean => privateNetwork && (approved || isAmong(approvedHosts, url));

/** Each server's alert URL. Whoever has such a URL can post to its channel, so it is kept as a secret. */
export class AlertUrls {
  readonly #db: Database;
  readonly #key: Buffer;
  readonly #own: OwnServices;

  constructor(db: Database, keyring: Keyring, own: OwnServices) {
    this.#db = db;
    this.#key = keyring.derive("alert-urls");
    this.#own = own;
  }

  async view(server: ServerRecord): Promise<AlertUrlView> {
    const row = await this.#db.alerts.url(server.id);
    if (!row) return { host: null };
    const url = this.#open(row);
    const isBlocked = nameReach(url.hostname) === "private" && !mayBePrivate(server, row, url);
    return {
      host: row.host,
      lastSentAt: row.lastSentAt?.toISOString(),
      fault: isBlocked ? `${row.host} ${PRIVATE}` : (row.lastFault ?? undefined),
    };
  }

  async set(server: ServerRecord, person: Person, given: string): Promise<AlertUrlView> {
    const url = URL.parse(given.trim());
    if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
      throw new StudioError(
        "invalid",
        "Give an address that starts with https:// or http://, and has no password in it.",
      );
    if (nameReach(url.hostname) === "never")
      throw new StudioError("invalid", `${url.host} is a link-local or metadata address, which is never reached.`);
    await this.#db.transaction(async (queries) => {
      const { id: serverId, name } = await currentServer(queries, server);
      const sealed = seal(this.#key, serverId, url.href);
      await queries.alerts.setUrl({ serverId, sealed, host: url.host, approved: can(person, "administer") });
      await audit(queries, person, "alert-url.set", url.host, name);
    });
    return this.view(server);
  }

  delete(server: ServerRecord, person: Person): Promise<void> {
    return this.#db.transaction(async (queries) => {
      const { host = "" } = (await queries.alerts.url(server.id)) ?? {};
      if (await queries.alerts.deleteUrl(server.id))
        await audit(queries, person, "alert-url.delete", host, server.name);
    });
  }

  /** Sends one message now, and gives what went wrong, if anything did. A redirect is not followed. */
  async send(server: ServerRecord, text: string): Promise<string | undefined> {
    const row = await this.#db.alerts.url(server.id);
    if (!row) return "This server has no alert URL.";
    const url = this.#open(row);
    const dispatcher = guardedAgent(this.#own, mayBePrivate(server, row, url));
    const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify({ text }) };
    // An error's own words could quote the URL.
    const fault = await fetch(url, {
      ...request,
      dispatcher,
      redirect: "manual",
      signal: AbortSignal.timeout(SEND_MS),
    }).then(
      ({ ok, status }) => (ok ? undefined : `${row.host} answered ${status}.`),
      ({ cause, name }) =>
        cause instanceof BlockedHost
          ? `${row.host} ${mayBePrivate(server, row, url) ? "is the studio's own or is link-local, and is never reached." : PRIVATE}`
          : `${row.host} could not be reached (${cause?.code ?? name}).`,
    );
    void dispatcher.destroy();
    await this.#db.alerts.noteDelivery(server.id, fault ?? null);
    return fault;
  }

  #open({ serverId, sealed }: StoredAlertUrl): URL {
    return new URL(unseal(this.#key, serverId, sealed));
  }
}

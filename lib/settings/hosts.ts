import { lookup } from "node:dns/promises";
import { type Actor, audit } from "@/lib/auth/audit";
import type { Changes } from "@/lib/base/changes";
import { StudioError } from "@/lib/base/errors";
import { addressReach, type NetworkSettings, nameReach, unbracketed } from "@/lib/base/network-policy";
import { currentServer } from "@/lib/db/current-server";
import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import { HOST_HINT, parseAllowedHost } from "@/runtime/definition/hosts";

async function isPrivate(entry: string): Promise<boolean> {
  const { hostname = "localhost" } = parseAllowedHost(entry) ?? {};
  if (nameReach(hostname) === "private") return true;
  const answers = await lookup(unbracketed(hostname), { all: true }).catch(() => []);
  return answers.some(({ address }) => addressReach(address) === "private");
}

async function needsApproval({ privateNetwork, approvedHosts }: NetworkSettings, entry: string): Promise<boolean> {
  return privateNetwork ? !approvedHosts.includes(entry) : isPrivate(entry);
}

/** Knows which hosts need an admin's approval, and records it. */
export class Hosts {
  readonly #db: Database;
  readonly #changes: Changes;

  constructor(db: Database, changes: Changes) {
    this.#db = db;
    this.#changes = changes;
  }

  /** The settings under which the server could reach `entry`. Without `approve`, any change to them is refused. */
  async settingsFor(server: ServerRecord, entry: string, approve: boolean): Promise<NetworkSettings> {
    const host = parseAllowedHost(entry);
    if (!host) throw new StudioError("invalid", HOST_HINT);
    if (nameReach(host.hostname) === "never")
      throw new StudioError(
        "invalid",
        `${entry} is a link-local, metadata or IPv4-mapped address, which is never reached.`,
      );
    const { privateNetwork, approvedHosts } = server;
    if (!(await needsApproval(server, entry))) return { privateNetwork, approvedHosts };
    if (approve) return { privateNetwork: true, approvedHosts: [...approvedHosts, entry] };
    const why = privateNetwork
      ? "is not among this server's approved hosts"
      : "is on this machine or a private network";
    throw new StudioError("needs_approval", `${entry} ${why}, so an admin must approve it.`);
  }

  /** Approves `entry` if it needs that, and changes no other approval. */
  async approve(server: ServerRecord, entry: string, approver: Actor): Promise<void> {
    if (!(await needsApproval(server, entry))) return;
    const working = await this.publicHosts(server);
    await this.#db.transaction(async (queries) => {
      const { privateNetwork, approvedHosts } = await currentServer(queries, server);
      const approved = [...new Set([...(privateNetwork ? approvedHosts : working), entry])];
      await queries.servers.update(server.id, { privateNetwork: true, approvedHosts: approved });
      await audit(queries, approver, "host.approve", entry, server.name);
    });
    this.#changes.announce(server.id, "config");
  }

  /** The draft's and the live version's hosts that need no approval now, and must go on working once the private network is on. */
  async publicHosts({ id, liveVersion }: ServerRecord): Promise<string[]> {
    const definitions = [await this.#db.drafts.head(id), (await this.#db.versions.source(id, liveVersion))?.definition];
    const entries = definitions.flatMap((definition) => definition?.allowedHosts ?? []);
    const privates = await Promise.all(entries.map(isPrivate));
    return entries.filter((_entry, index) => !privates[index]);
  }
}

import { lookup } from "node:dns/promises";
import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import { StudioError } from "@/lib/errors";
import { addressReach, type NetworkSettings, nameReach, unbracketed } from "@/lib/sandbox/network-policy";
import type { Changes } from "@/lib/studio/changes";
import { HOST_HINT, parseAllowedHost } from "@/runtime/definition/hosts";
import { editHead } from "./draft-edits";
import type { Drafts } from "./drafts";

async function isPrivate(hostname: string): Promise<boolean> {
  if (nameReach(hostname) === "private") return true;
  const answers = await lookup(unbracketed(hostname), { all: true }).catch(() => []);
  return answers.some(({ address }) => addressReach(address) === "private");
}

/** Allows one host and, where it needs that, approves it, in one step. */
export class Hosts {
  readonly #db: Database;
  readonly #changes: Changes;
  readonly #drafts: Drafts;

  constructor(db: Database, changes: Changes, drafts: Drafts) {
    this.#db = db;
    this.#changes = changes;
    this.#drafts = drafts;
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
    if (privateNetwork ? approvedHosts.includes(entry) : !(await isPrivate(host.hostname)))
      return { privateNetwork, approvedHosts };
    if (!approve) {
      const why = privateNetwork
        ? "is not among this server's approved hosts"
        : "is on this machine or a private network";
      throw new StudioError("needs_approval", `${entry} ${why}, so an admin must approve it.`);
    }
    const others = privateNetwork ? approvedHosts : await this.#publicHosts(server);
    return { privateNetwork: true, approvedHosts: [...new Set([...others, entry])] };
  }

  /** `settings` comes from settingsFor. */
  async allow(server: ServerRecord, entry: string, settings: NetworkSettings): Promise<void> {
    await this.#drafts.edit(
      server,
      editHead(({ allowedHosts = [] }) => ({ allowedHosts: [...new Set([...allowedHosts, entry])] })),
    );
    if (settings.approvedHosts === server.approvedHosts) return;
    await this.#db.servers.update(server.id, settings);
    this.#changes.announce(server.id, "config");
  }

  /** They work without approval now, and must go on working once the private network is on. */
  async #publicHosts({ id, liveVersion }: ServerRecord): Promise<string[]> {
    const live = liveVersion === null ? undefined : await this.#db.versions.content(id, liveVersion);
    const entries = [await this.#db.drafts.head(id), live?.definition].flatMap(
      (definition) => definition?.allowedHosts ?? [],
    );
    const privates = await Promise.all(
      entries.map((entry) => isPrivate(parseAllowedHost(entry)?.hostname ?? "localhost")),
    );
    return entries.filter((_entry, index) => !privates[index]);
  }
}

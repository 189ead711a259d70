import { type Actor, audit } from "@/lib/auth/audit";
import type { Changes } from "@/lib/base/changes";
import { StudioError } from "@/lib/base/errors";
import { currentServer } from "@/lib/db/current-server";
import type { Database, Queries } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import { isSameJson } from "@/runtime/definition/json";
import type { Hosts } from "./hosts";

const KEYS = [
  "access",
  "members",
  "groups",
  "editors",
  "paused",
  "allowedOrigins",
  "logPayloads",
  "logPersonal",
  "privateNetwork",
  "approvedHosts",
  "timeoutMs",
  "callsPerMinute",
] as const;

export type Settings = Pick<ServerRecord, (typeof KEYS)[number]>;

export type SettingsView = Settings & Pick<ServerRecord, "formerMembers">;

export interface SettingsPatch extends Partial<Settings> {
  /** The values that the sender last saw. What someone else has changed since then is kept. */
  base?: Partial<Settings>;
}

/** A list gets the additions and removals that lead from `seen` to `wanted`. Any other value cannot take two changes. */
function rebased(seen: unknown, wanted: unknown, stored: unknown): unknown {
  if (seen === undefined || isSameJson(seen, stored) || isSameJson(wanted, stored)) return wanted;
  if (!Array.isArray(seen) || !Array.isArray(wanted) || !Array.isArray(stored))
    throw new StudioError("conflict", "Someone else has just changed this setting. Look at it again.");
  const kept = stored.filter((each) => wanted.includes(each) || !seen.includes(each));
  return [...new Set([...kept, ...wanted.filter((each) => !seen.includes(each))])];
}

/** The change as the audit trail keeps it, with people's emails in place of their ids. */
async function described({ users }: Queries, change: Partial<Settings>): Promise<string> {
  if (!change.members && !change.editors) return JSON.stringify(change);
  const emails = new Map((await users.list()).map(({ id, email }) => [id, email]));
  const [members, editors] = [change.members, change.editors].map((ids) => ids?.map((id) => emails.get(id) ?? id));
  return JSON.stringify({ ...change, members, editors });
}

/** A server's settings. They belong to no version, and apply to the next call. */
export class ServerSettings {
  readonly #db: Database;
  readonly #changes: Changes;
  readonly #hosts: Hosts;

  constructor(db: Database, changes: Changes, hosts: Hosts) {
    this.#db = db;
    this.#changes = changes;
    this.#hosts = hosts;
  }

  view(server: ServerRecord): SettingsView {
    return Object.fromEntries([...KEYS, "formerMembers" as const].map((key) => [key, server[key]])) as SettingsView;
  }

  /**
   * `privateNetwork: true` approves the draft's hosts, unless `approvedHosts` says which. It withdraws no approval, since
   * a published version may need it.
   */
  async change(target: ServerRecord, by: Actor, { base = {}, ...patch }: SettingsPatch): Promise<SettingsView> {
    const working = patch.privateNetwork && !target.privateNetwork ? await this.#hosts.publicHosts(target) : [];
    const updated = await this.#db.transaction(async (queries) => {
      const server = await currentServer(queries, target);
      const given = KEYS.filter((key) => patch[key] !== undefined);
      const change: Partial<Settings> = Object.fromEntries(
        given.map((key) => [key, rebased(base[key], patch[key], server[key])]),
      );
      if (change.approvedHosts?.length && !(change.privateNetwork ?? server.privateNetwork))
        throw new StudioError("conflict", "The private network is off, so no host can be approved.");
      if (change.privateNetwork) {
        const { allowedHosts = [] } = (await queries.drafts.head(server.id)) ?? {};
        const approved = change.approvedHosts ?? [...server.approvedHosts, ...allowedHosts];
        change.approvedHosts = [...new Set([...approved, ...working])];
      }
      await audit(queries, by, "settings.change", await described(queries, change), server.name);
      return queries.servers.update(server.id, {
        ...change,
        ...(change.privateNetwork === false && { approvedHosts: [] }),
        ...(change.members === null && server.members && { formerMembers: server.members }),
      });
    });
    this.#changes.announce(
      target.id,
      ["access", "members", "groups", "editors", "paused"].some((key) => key in patch) ? "access" : "config",
    );
    return this.view(updated);
  }
}

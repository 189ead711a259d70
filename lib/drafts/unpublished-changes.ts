import { LRUCache } from "lru-cache";
import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import type { VersionSource } from "@/lib/db/versions";
import { isEmptyJson } from "@/runtime/definition/json";
import { joinParts, type Part, withoutChecks } from "@/runtime/definition/rows";

/** All that callers can get from a source. Saved tests, evals, empty lists and the order of files make no difference to them. */
function served({ definition, lockfile }: VersionSource): string {
  const { files = {}, ...rest } = withoutChecks(definition);
  const fields = Object.entries(rest).filter(([, value]) => !isEmptyJson(value));
  const byKey = ([a]: [string, unknown], [b]: [string, unknown]): number => (a < b ? -1 : 1);
  const pinned = isEmptyJson(rest.dependencies ?? {}) ? undefined : lockfile;
  return JSON.stringify([fields.sort(byKey), Object.entries(files).sort(byKey), pinned]);
}

export const servesTheSame = (a: VersionSource, b: VersionSource): boolean => served(a) === served(b);

/** Tells whether a draft differs from its live version. It compares contents, since a restore or an undo also counts as a revision. */
export class UnpublishedChanges {
  readonly #db: Database;
  readonly #known = new LRUCache<string, boolean>({ max: 10_000 });

  constructor(db: Database) {
    this.#db = db;
  }

  async has({ id, revision, liveVersion }: ServerRecord): Promise<boolean> {
    const key = `${id}/${revision}/${liveVersion}`;
    const differs = this.#known.get(key) ?? (await this.#compare(id, liveVersion));
    this.#known.set(key, differs);
    return differs;
  }

  /** The ids of those that have any. A draft that is still at the revision that was published is not read. */
  async among(servers: ServerRecord[]): Promise<Set<string>> {
    const published = new Map(
      (await this.#db.versions.draftRevisions()).map((each) => [`${each.serverId}/${each.number}`, each.draftRevision]),
    );
    const ids = new Set<string>();
    for (const server of servers) {
      const isUntouched = published.get(`${server.id}/${server.liveVersion}`) === server.revision;
      if (!isUntouched && (await this.has(server))) ids.add(server.id);
    }
    return ids;
  }

  async #compare(id: string, liveVersion: number | null): Promise<boolean> {
    const live = await this.#db.versions.source(id, liveVersion);
    if (!live) return true;
    const parts = (await this.#db.drafts.rows(id)).map(({ kind, body }) => ({ kind, body: JSON.parse(body) }) as Part);
    return !servesTheSame(live, { definition: joinParts(parts), lockfile: await this.#db.lockfiles.get(id) });
  }
}

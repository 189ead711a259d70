import { type Actor, audit } from "@/lib/auth/audit";
import type { Changes } from "@/lib/base/changes";
import { issuesError, StudioError } from "@/lib/base/errors";
import { missingEnvIssues, type Problems } from "@/lib/builds/problems";
import { currentServer, noSuchVersion } from "@/lib/db/current-server";
import type { Database, Queries } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import type { VersionContent } from "@/lib/db/versions";
import { type Edit, replaceAll } from "@/lib/drafts/draft-edits";
import type { Draft, Drafts } from "@/lib/drafts/drafts";
import type { Precondition } from "@/lib/drafts/precondition";
import { sandboxSpec } from "@/lib/hosting/spec";
import type { Packages } from "@/lib/packages/packages";
import { StartFailure } from "@/lib/sandbox/endings";
import type { SandboxPool } from "@/lib/sandbox/pool";
import { changedTerms } from "@/lib/secrets/terms";
import type { EnvValues, StoredEnv } from "@/lib/settings/env-values";
import { type Issue, pointer } from "@/runtime/definition/json";
import { joinParts } from "@/runtime/definition/rows";
import { withTestsOf } from "@/runtime/definition/saved-test";
import type { Definition } from "@/runtime/definition/types";
import { audienceChanges } from "./audience-changes";

export interface VersionView {
  number: number;
  note: string | null;
  publishedBy: string;
  /** The revision of the draft that it was made from. */
  draftRevision: number;
  createdAt: string;
  live: boolean;
}

interface Parts {
  db: Database;
  changes: Changes;
  drafts: Drafts;
  problems: Problems;
  envValues: EnvValues;
  sandboxes: SandboxPool;
  packages: Packages;
}

export class Versions {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async list(server: ServerRecord): Promise<VersionView[]> {
    return (await this.#parts.db.versions.list(server.id)).map((version) => ({
      ...version,
      createdAt: version.createdAt.toISOString(),
      live: version.number === server.liveVersion,
    }));
  }

  async content(server: ServerRecord, number: number): Promise<VersionContent> {
    const content = await this.#parts.db.versions.content(server.id, number);
    if (!content) throw noSuchVersion(number);
    return content;
  }

  /** Makes the draft what this version was made from, with the packages that it was pinned to. */
  async restore(
    server: ServerRecord,
    by: Actor,
    number: number,
    { keepTests, ...precondition }: Precondition & { keepTests?: boolean },
  ): Promise<Draft> {
    const { db, drafts, packages } = this.#parts;
    const source = await db.versions.source(server.id, number);
    if (!source) throw noSuchVersion(number);
    const { definition, lockfile } = source;
    const edit: Edit = (rows) => replaceAll(keepTests ? withTestsOf(joinParts(rows), definition) : definition)(rows);
    const also = (queries: Queries): Promise<void> => audit(queries, by, "draft.restore", `v${number}`, server.name);
    const save = (): Promise<Draft> => drafts.edit(server, edit, { ...precondition, drastic: true, also });
    return lockfile ? packages.pin(server, lockfile, save) : save();
  }

  /** The values that a version would lack if it were live, and its hosts that are blocked. */
  async warnings(server: ServerRecord, number: number): Promise<Issue[]> {
    const { db, envValues } = this.#parts;
    const source = await db.versions.source(server.id, number);
    if (!source) throw noSuchVersion(number);
    return this.#warnings(source.definition, server, await envValues.open(server.id, "live"));
  }

  async #warnings(definition: Definition, server: ServerRecord, env: StoredEnv): Promise<Issue[]> {
    const live = await this.#parts.db.versions.source(server.id, server.liveVersion);
    return [
      ...(live ? [...audienceChanges(live.definition, definition), ...changedTerms(live.definition, definition)] : []),
      ...missingEnvIssues(definition, env),
      ...this.#parts.problems.unreachable(definition, server, env),
    ];
  }

  /** Rolls back or forward. That is often urgent, so missing values and blocked hosts are returned and do not stop it. */
  async setLive(server: ServerRecord, by: Actor, number: number): Promise<Issue[]> {
    const { db, changes, envValues } = this.#parts;
    const [content, env] = [await this.content(server, number), await envValues.open(server.id, "live")];
    await this.tryStart(server, content, env);
    const now = await db.transaction(async (queries) => {
      const current = await currentServer(queries, server);
      if (![server.liveVersion, number].includes(current.liveVersion))
        throw new StudioError(
          "conflict",
          `Version ${current.liveVersion} was made live meanwhile, so nothing changed. Look at it first.`,
        );
      await queries.servers.update(server.id, { liveVersion: number });
      await audit(queries, by, "version.live", `v${number}`, server.name);
      return current;
    });
    changes.announce(server.id, "live", { replaced: now.liveVersion });
    return this.#warnings(content.definition, now, env);
  }

  /** Rejects unless this content starts in a sandbox, with the top level of every handler's file run. */
  async tryStart(server: ServerRecord, content: VersionContent, env: StoredEnv): Promise<void> {
    try {
      await this.#parts.sandboxes.tryStart(sandboxSpec(server, content, env));
    } catch (error) {
      if (!(error instanceof StartFailure)) throw error;
      const { file, message, location } = error;
      const issue = {
        path: file === undefined ? "" : pointer("files", location?.file ?? file),
        message: location ? `${location.file}:${location.line}:${location.column}: ${message}` : message,
      };
      throw issuesError("cannot_start", "This version cannot start, so nothing changed.", [issue]);
    }
  }
}

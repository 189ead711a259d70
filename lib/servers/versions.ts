import type { Person } from "@/lib/auth/roles";
import type { CallLog } from "@/lib/calls/call-log";
import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import type { VersionContent } from "@/lib/db/versions";
import { issuesError, StudioError } from "@/lib/errors";
import type { Packages } from "@/lib/packages/packages";
import { missingEnvIssues, type Problems } from "@/lib/problems/problems";
import type { SandboxPool } from "@/lib/sandbox/pool";
import { StartFailure } from "@/lib/sandbox/sandbox";
import { sandboxSpec } from "@/lib/sandbox/spec";
import type { Changes } from "@/lib/studio/changes";
import { type Issue, pointer } from "@/runtime/definition/json";
import type { Draft, Drafts } from "./drafts";
import type { EnvValues, StoredEnv } from "./env-values";
import type { Precondition } from "./precondition";
import { breakageIssues, type DescriptionChange, LATELY_DAYS, reviewRelease } from "./release-review";
import type { SavedTests } from "./saved-tests";
import { noSuchServer } from "./servers";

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
  savedTests: SavedTests;
  calls: CallLog;
  packages: Packages;
}

const noSuchVersion = (number: number): StudioError =>
  new StudioError("not_found", `This server has no version ${number}.`);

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

  /** Makes the draft a version and puts it live. Nothing changes unless it builds and starts. */
  async publish(
    target: ServerRecord,
    by: Person,
    { note, force }: { note?: string; force?: boolean },
  ): Promise<{ number: number; descriptions: DescriptionChange[] }> {
    const { db, changes, drafts, problems, envValues, savedTests, calls } = this.#parts;
    const draft = await drafts.read(target);
    const { server, definition } = draft;
    const { code, sourceMap, lockfile, notices } = await problems.sound(draft);
    const content = { definition, code, sourceMap, lockfile, notices };
    const env = await envValues.open(server.id, "live");
    const missing = missingEnvIssues(definition, env);
    // A missing value is often why a server cannot start, and is the more useful thing to hear.
    if (force || missing.length === 0) await this.#tryStart(server, content, env);

    const live = server.liveVersion === null ? undefined : (await this.content(server, server.liveVersion)).definition;
    const review = reviewRelease(live ?? definition, definition);
    if (!force) {
      const breakages = live ? breakageIssues(live, definition, await calls.liveCounts(server.id, LATELY_DAYS)) : [];
      const concerns = [...missing, ...(await savedTests.failures(draft)), ...breakages];
      if (concerns.length > 0)
        throw Object.assign(
          issuesError("needs_force", "This could break callers; use force to publish anyway.", concerns),
          { details: review },
        );
    }

    const [number, replaced] = await db.transaction(async ({ servers, versions }) => {
      const before = await servers.find({ id: server.id });
      if (!before) throw noSuchServer(server.name);
      const about = { note: note ?? null, publishedBy: by.name, draftRevision: server.revision };
      const liveVersion = await versions.add(server.id, content, about);
      await servers.update(server.id, { liveVersion });
      return [liveVersion, before.liveVersion] as const;
    });
    changes.announce(server.id, "live", { replaced });
    return { number, descriptions: review.descriptions };
  }

  /** Makes the draft what this version was made from, with the packages that it was pinned to. */
  async restore(server: ServerRecord, number: number, precondition: Precondition): Promise<Draft> {
    const { definition, lockfile } = await this.content(server, number);
    const save = (): Promise<Draft> => this.#parts.drafts.replace(server.name, definition, precondition);
    return lockfile ? this.#parts.packages.pin(server, lockfile, save) : save();
  }

  /** Rolls back or forward. That is often urgent, so missing values are returned and do not stop it. */
  async setLive(server: ServerRecord, number: number): Promise<Issue[]> {
    const { db, changes, envValues } = this.#parts;
    const [content, env] = [await this.content(server, number), await envValues.open(server.id, "live")];
    await this.#tryStart(server, content, env);
    await db.servers.update(server.id, { liveVersion: number });
    changes.announce(server.id, "live", { replaced: server.liveVersion });
    return missingEnvIssues(content.definition, env);
  }

  async #tryStart(server: ServerRecord, content: VersionContent, env: StoredEnv): Promise<void> {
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

import { type Actor, audit } from "@/lib/auth/audit";
import type { Changes } from "@/lib/base/changes";
import { issuesError, StudioError } from "@/lib/base/errors";
import { type Build, missingEnvIssues, type Problems } from "@/lib/builds/problems";
import type { CallLog } from "@/lib/calls/call-log";
import { currentServer } from "@/lib/db/current-server";
import type { Database, Queries } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import type { VersionSource } from "@/lib/db/versions";
import type { Draft, Drafts } from "@/lib/drafts/drafts";
import { checkPrecondition, draftTag, type Precondition } from "@/lib/drafts/precondition";
import { servesTheSame } from "@/lib/drafts/unpublished-changes";
import { type EvalSummary, evalSummary } from "@/lib/models/last-run";
import { changedTerms } from "@/lib/secrets/terms";
import type { EnvValues, StoredEnv } from "@/lib/settings/env-values";
import type { Keys, KeyView } from "@/lib/settings/keys";
import { differences } from "@/runtime/definition/differences";
import { type Issue, isSameJson, type JsonObject, pointerSegments } from "@/runtime/definition/json";
import { withoutChecks } from "@/runtime/definition/rows";
import { type Definition, ITEM_LISTS, onlyListed } from "@/runtime/definition/types";
import { audienceChanges } from "./audience-changes";
import { breakingChanges } from "./breaking-changes";
import { type DescriptionChange, LATELY_DAYS, type ReleaseReview, reviewRelease, withUsage } from "./release-review";
import type { SavedTests } from "./saved-tests";
import type { Versions } from "./versions";

/** What publishing the draft would mean. It holds for this draft and this live version alone. */
export interface PublishReview extends ReleaseReview {
  /** The draft's ETag. */
  tag: string;
  /** The version that is live. */
  replaces: number | null;
  /** The parts that differ from the live version, such as "tool get_ticket (added)". */
  changed: string[];
  /** What stops a publish that is not forced. */
  concerns: Issue[];
  /** What a person is asked about too, and a script is only told of. */
  warnings: Issue[];
  /** The last run of its evals, or null if they have never run. It is absent if the draft has none, and never stops a publish. */
  evals?: EvalSummary | null;
}

export interface PublishRequest {
  note?: string;
  force?: boolean;
  /** The version that the sender takes to be live. */
  replaces?: number | null;
}

export interface Published {
  number: number;
  descriptions: DescriptionChange[];
  warnings: Issue[];
}

interface Parts {
  db: Database;
  changes: Changes;
  drafts: Drafts;
  problems: Problems;
  envValues: EnvValues;
  savedTests: SavedTests;
  calls: CallLog;
  keys: Keys;
  versions: Versions;
}

const overtaken = ({ liveVersion }: ServerRecord): StudioError =>
  new StudioError(
    "conflict",
    `Version ${liveVersion} was made live meanwhile, so nothing was published. Look at it first.`,
  );

/** Keys name the tools that they may call, and do not follow a rename. */
function strandedKeys(keys: KeyView[], live: Definition, draft: Definition): Issue[] {
  const [before, after] = [live, draft].map(
    (each) => new Set(onlyListed(each).tools?.flatMap(({ name, aliases = [] }) => [name, ...aliases])),
  );
  return keys.flatMap(({ label, tools = [] }) => {
    const lost = tools.filter((name) => before?.has(name) && !after?.has(name));
    const message = `The key "${label}" is limited to some tools, and loses ${lost.join(", ")}.`;
    return lost.length > 0 ? [{ path: "/tools", message }] : [];
  });
}

function changedParts(live: Definition, draft: Definition): string[] {
  return differences(withoutChecks(live), withoutChecks(draft)).map(({ subject, before, after }) => {
    if (before === undefined || after === undefined)
      return `${subject} (${before === undefined ? "added" : "removed"})`;
    if (subject !== "server details") return subject;
    const [was, now]: JsonObject[] = [JSON.parse(before), JSON.parse(after)];
    return `${subject} (${Object.keys({ ...was, ...now })
      .filter((key) => !isSameJson(was?.[key], now?.[key]))
      .join(", ")})`;
  });
}

function danglingReferences({ problems }: Build, definition: Definition): Issue[] {
  return problems
    .filter(({ dangling }) => dangling)
    .map(({ path, message }) => {
      const [kind, index] = pointerSegments(path);
      const list = ITEM_LISTS.find((each) => each === kind);
      return { path, message: list ? `In ${definition[list]?.[Number(index)]?.name}, ${message}` : message };
    });
}

/** Makes a draft the live version, and says beforehand what that would do to callers. */
export class Publishing {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** It changes nothing. A draft with errors is refused, as a publish would refuse it. */
  async review(target: ServerRecord): Promise<PublishReview> {
    const { db, drafts, problems, envValues } = this.#parts;
    const draft = await drafts.read(target);
    const build = await problems.sound(draft);
    const live = await db.versions.source(target.id, draft.server.liveVersion);
    const changed = live ? changedParts(live.definition, draft.definition) : [];
    const found = await this.#review(draft, live, build, await envValues.open(target.id, "live"), true);
    const evals = await evalSummary(db, draft);
    return { tag: draftTag(draft.server), replaces: draft.server.liveVersion, changed, ...found, evals };
  }

  /** Nothing changes unless the draft builds and starts. */
  async publish(
    target: ServerRecord,
    by: Actor,
    request: PublishRequest,
    precondition: Precondition,
  ): Promise<Published> {
    const { db, changes, drafts, problems, envValues, versions } = this.#parts;
    const { note = null, force = false, replaces } = request;
    const lastNumber = await db.versions.lastNumber(target.id);
    const draft = await drafts.read(target);
    const { server, definition } = draft;
    checkPrecondition({ ifMatch: precondition.ifMatch }, server);
    if (replaces !== undefined && replaces !== server.liveVersion) throw overtaken(server);
    const build = await problems.sound(draft);
    const { code, sourceMap, lockfile, notices } = build;
    const content = { definition, code, sourceMap, lockfile, notices };
    const env = await envValues.open(server.id, "live");
    // A missing value is often why a server cannot start, and is the more useful thing to hear.
    if (force || missingEnvIssues(definition, env).length === 0) await versions.tryStart(server, content, env);

    const live = await db.versions.source(server.id, server.liveVersion);
    const { concerns, warnings, descriptions, renames } = await this.#review(draft, live, build, env, !force);
    if (!force && concerns.length > 0) {
      const refusal = issuesError("needs_force", "This could break callers; use force to publish anyway.", concerns);
      throw Object.assign(refusal, { details: { descriptions, renames, warnings } });
    }

    const [number, replaced] = await db.transaction(async (queries) => {
      const now = await currentServer(queries, server);
      if (await isAlreadyLive(queries, server, now, lastNumber, replaces !== undefined))
        return [now.liveVersion as number, now.liveVersion] as const;
      const liveVersion = await queries.versions.add(server.id, content, {
        note,
        publishedBy: by.name,
        draftRevision: server.revision,
      });
      await queries.servers.update(server.id, { liveVersion });
      await audit(queries, by, "version.publish", `v${liveVersion}${force ? ", forced" : ""}`, server.name);
      return [liveVersion, now.liveVersion] as const;
    });
    if (number !== replaced) changes.announce(server.id, "live", { replaced });
    return { number, descriptions, warnings };
  }

  async #review(
    draft: Draft,
    live: VersionSource | undefined,
    build: Build,
    env: StoredEnv,
    withTests: boolean,
  ): Promise<Omit<PublishReview, "tag" | "replaces" | "changed">> {
    const { problems, savedTests, calls, keys } = this.#parts;
    const { server, definition } = draft;
    const breakages = live ? breakingChanges(live.definition, definition) : [];
    const counts = breakages.length > 0 ? await calls.liveCounts(server.id, LATELY_DAYS) : new Map();
    const broken = (onlyWarns: boolean): Issue[] =>
      breakages.filter((each) => Boolean(each.onlyWarns) === onlyWarns).map((each) => withUsage(each, counts));
    const notes = [
      live &&
        servesTheSame(live, { definition, lockfile: build.lockfile }) &&
        `Nothing has changed for callers since version ${server.liveVersion}.`,
      server.paused && "This server is paused, so its URL refuses every call until it is resumed under Settings.",
    ];
    return {
      ...reviewRelease(live?.definition ?? definition, definition),
      concerns: [
        ...missingEnvIssues(definition, env),
        ...(withTests ? await savedTests.failures(draft) : []),
        ...broken(false),
      ],
      warnings: [
        ...(live ? audienceChanges(live.definition, definition) : []),
        ...(live ? changedTerms(live.definition, definition) : []),
        ...broken(true),
        ...danglingReferences(build, definition),
        ...problems.unreachable(definition, server, env),
        ...(live ? strandedKeys(await keys.list(server), live.definition, definition) : []),
        ...notes.flatMap((message) => (message ? [{ path: "", message }] : [])),
      ],
    };
  }
}

/**
 * Looks at what happened while a publish ran, from `then` to `now`. If the same draft was published meanwhile, as by a
 * double click, that version is the answer. A newer draft's version, or a rollback, must not be overwritten, so it throws.
 */
async function isAlreadyLive(
  { versions }: Queries,
  then: ServerRecord,
  now: ServerRecord,
  lastNumber: number,
  isReviewed: boolean,
): Promise<boolean> {
  const newest = await versions.lastNumber(now.id);
  if (newest === lastNumber && now.liveVersion === then.liveVersion) return false;
  const rival = newest > lastNumber && newest === now.liveVersion ? await versions.summary(now.id, newest) : null;
  if (rival?.draftRevision === then.revision) return true;
  if (rival && rival.draftRevision < then.revision && !isReviewed) return false;
  throw overtaken(now);
}

import { LRUCache } from "lru-cache";
import { isStudioError, issuesError, StudioError } from "@/lib/base/errors";
import type { ServerRecord } from "@/lib/db/servers";
import type { VersionContent } from "@/lib/db/versions";
import type { Draft, Drafts } from "@/lib/drafts/drafts";
import type { Packages } from "@/lib/packages/packages";
import type { OwnServices } from "@/lib/sandbox/surroundings";
import type { EnvValues, StoredEnv } from "@/lib/settings/env-values";
import { type Analysis, analyse } from "@/runtime/check/analyse";
import { descriptionProblems } from "@/runtime/check/description-problems";
import type { Problem } from "@/runtime/check/problem";
import { resolveEnv, withSharedEnv } from "@/runtime/definition/env";
import { type Issue, pointer } from "@/runtime/definition/json";
import type { Definition } from "@/runtime/definition/types";
import { packageNotices } from "@/runtime/project/notices";
import { blockedHosts, unlistedHosts } from "./blocked-hosts";
import { personalObstacles } from "./personal-obstacles";
import { readViewKit } from "./view-kit";

export function missingEnvIssues(definition: Definition, env: StoredEnv): Issue[] {
  const { missing } = resolveEnv(withSharedEnv(definition), (name) => env.get(name)?.value);
  return (definition.env ?? []).flatMap(({ name }, index) =>
    missing.includes(name) ? [{ path: pointer("env", index), message: `${name} has no value.` }] : [],
  );
}

/** A draft, built with its packages. */
export interface Build extends Analysis, Pick<VersionContent, "lockfile" | "notices"> {
  installFailed: boolean;
}

export class Problems {
  readonly #drafts: Drafts;
  readonly #envValues: EnvValues;
  readonly #packages: Packages;
  readonly #own: OwnServices;
  /** The latest build of each draft that is being worked on. The problem list and the playground share it. */
  readonly #builds = new LRUCache<string, { revision: number; build: Promise<Build> }>({ max: 20 });

  constructor(drafts: Drafts, envValues: EnvValues, packages: Packages, own: OwnServices) {
    this.#own = own;
    this.#drafts = drafts;
    this.#envValues = envValues;
    this.#packages = packages;
  }

  analysis(draft: Draft): Promise<Build> {
    const { id, revision } = draft.server;
    const cached = this.#builds.get(id);
    if (cached?.revision === revision) return cached.build;
    const build = this.build(draft);
    this.#builds.set(id, { revision, build });
    // A registry that was down may be back next time.
    build.then(
      ({ installFailed }) => installFailed && this.#builds.delete(id),
      () => this.#builds.delete(id),
    );
    return build;
  }

  /** With `only`, it is enough to call those tools, and no others. */
  async build({ server, definition }: Draft, only?: string[]): Promise<Build> {
    const compile = (installed: Parameters<typeof analyse>[1]): Promise<Analysis> =>
      analyse(definition, installed, only, readViewKit).catch((error: Error) => {
        throw new StudioError("cannot_build", error.message);
      });
    const installation = await this.#packages.ensure(server.id, definition.dependencies).catch((error) => {
      if (isStudioError(error)) return error;
      throw error;
    });
    if (installation instanceof Error) {
      const issues = installation.issues ?? [{ path: "/dependencies", message: installation.message }];
      const analysis = await compile(`the packages are not installed. ${issues[0]?.message}`);
      const problems = [...issues.map((issue): Problem => ({ severity: "error", ...issue })), ...analysis.problems];
      return { ...analysis, problems, lockfile: undefined, notices: [], installFailed: true };
    }
    const analysis = await compile(installation && { dir: installation.dir, confined: true });
    const notices = installation ? packageNotices(installation.dir, analysis.packageFiles) : [];
    return { ...analysis, lockfile: installation?.lockfile, notices, installFailed: false };
  }

  /** The build of a draft that has no errors. Any other draft is refused. */
  async sound(draft: Draft): Promise<Build> {
    const analysis = await this.analysis(draft);
    const errors = analysis.problems.filter(({ severity }) => severity === "error");
    if (errors.length === 0) return analysis;
    const issues = errors.map(({ path, message }) => ({ path, message }));
    throw issuesError("cannot_build", "The draft has errors.", issues);
  }

  /** The hosts that this definition needs and would not reach, on this server and with these values. */
  unreachable(definition: Definition, server: ServerRecord, env: StoredEnv): Issue[] {
    const { values } = resolveEnv(definition, (name) => env.get(name)?.value);
    return [
      ...blockedHosts(definition, server, this.#own.studioPort),
      ...unlistedHosts(definition, values, this.#own.gateway?.origins ?? []),
      ...personalObstacles(definition, server, env),
    ];
  }

  async list(target: ServerRecord): Promise<Problem[]> {
    const draft = await this.#drafts.read(target);
    const { server, definition } = draft;
    const hosts = blockedHosts(definition, server, this.#own.studioPort);
    const env = await this.#envValues.open(server.id, "draft");
    const warnings = [...missingEnvIssues(definition, env), ...hosts, ...personalObstacles(definition, server, env)];
    const { problems } = await this.analysis(draft);
    const all = [
      ...warnings.map((issue): Problem => ({ severity: "warning", ...issue })),
      ...problems,
      ...descriptionProblems(definition),
    ];
    return all.sort((a, b) => a.severity.localeCompare(b.severity));
  }
}

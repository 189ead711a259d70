import { LRUCache } from "lru-cache";
import type { ServerRecord } from "@/lib/db/servers";
import { issuesError, StudioError } from "@/lib/errors";
import { hostObstacle } from "@/lib/sandbox/network-policy";
import type { Draft, Drafts } from "@/lib/servers/drafts";
import type { EnvValues, StoredEnv } from "@/lib/servers/env-values";
import { type Analysis, analyse } from "@/runtime/check/analyse";
import type { Problem } from "@/runtime/check/problem";
import { resolveEnv } from "@/runtime/definition/env";
import { type Issue, pointer } from "@/runtime/definition/json";
import type { Definition } from "@/runtime/definition/types";

export function missingEnvIssues(definition: Definition, env: StoredEnv): Issue[] {
  const { missing } = resolveEnv(definition, (name) => env.get(name)?.value);
  return (definition.env ?? []).flatMap(({ name }, index) =>
    missing.includes(name) ? [{ path: pointer("env", index), message: `${name} has no value.` }] : [],
  );
}

export class Problems {
  readonly #drafts: Drafts;
  readonly #envValues: EnvValues;
  /** The latest analysis of each draft that is being worked on. The problem list and the playground share it. */
  readonly #analyses = new LRUCache<string, { revision: number; analysis: Promise<Analysis> }>({ max: 20 });

  constructor(drafts: Drafts, envValues: EnvValues) {
    this.#drafts = drafts;
    this.#envValues = envValues;
  }

  analysis({ server: { id, revision }, definition }: Draft): Promise<Analysis> {
    const cached = this.#analyses.get(id);
    if (cached?.revision === revision) return cached.analysis;
    const analysis = analyse(definition).catch((error: Error) => {
      throw new StudioError("cannot_build", error.message);
    });
    this.#analyses.set(id, { revision, analysis });
    analysis.catch(() => this.#analyses.delete(id));
    return analysis;
  }

  /** The analysis of a draft that has no errors. Any other draft is refused. */
  async sound(draft: Draft): Promise<Analysis> {
    const analysis = await this.analysis(draft);
    const errors = analysis.problems.filter(({ severity }) => severity === "error");
    if (errors.length === 0) return analysis;
    const issues = errors.map(({ path, message }) => ({ path, message }));
    throw issuesError("cannot_build", "The draft has errors.", issues);
  }

  async list(target: ServerRecord): Promise<Problem[]> {
    const draft = await this.#drafts.read(target);
    const { server, definition } = draft;
    const hosts = (definition.allowedHosts ?? []).flatMap((host, index) => {
      const message = hostObstacle(host, server);
      return message ? [{ path: pointer("allowedHosts", index), message }] : [];
    });
    const warnings = [...missingEnvIssues(definition, await this.#envValues.open(server.id)), ...hosts];
    const { problems } = await this.analysis(draft);
    return [...problems, ...warnings.map((issue): Problem => ({ severity: "warning", ...issue }))];
  }
}

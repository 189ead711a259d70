import { LRUCache } from "lru-cache";
import type { ServerRecord } from "@/lib/db/servers";
import { issuesError, StudioError } from "@/lib/errors";
import { hostObstacle } from "@/lib/sandbox/network-policy";
import type { Draft, Drafts } from "@/lib/servers/drafts";
import type { EnvValues, StoredEnv } from "@/lib/servers/env-values";
import { buildBundle } from "@/runtime/bundle/build";
import { describeBuildError } from "@/runtime/bundle/interface";
import { resolveEnv } from "@/runtime/definition/env";
import { type Issue, own, pointer } from "@/runtime/definition/json";
import { type Definition, itemsOf } from "@/runtime/definition/types";
import { annotationFaults } from "./annotation-faults";
import { itemProblems } from "./item-problems";
import type { Problem } from "./problem";

/** A draft, built and checked. It depends on the definition alone. */
export interface Analysis {
  code: string;
  sourceMap: string;
  problems: Problem[];
  /** For each item that cannot run, by its pointer, the reason. */
  faults: Record<string, string>;
}

export function missingEnvIssues(definition: Definition, env: StoredEnv): Issue[] {
  const { missing } = resolveEnv(definition, (name) => env.get(name)?.value);
  return (definition.env ?? []).flatMap(({ name }, index) =>
    missing.includes(name) ? [{ path: pointer("env", index), message: `${name} has no value.` }] : [],
  );
}

async function analyse(definition: Definition): Promise<Analysis> {
  const { code, sourceMap, errors } = await buildBundle(definition).catch((error: Error) => {
    throw new StudioError("cannot_build", error.message);
  });
  const analysis: Analysis = { code, sourceMap, problems: [], faults: {} };
  for (const { list, index, item } of itemsOf(definition)) {
    const annotations = annotationFaults(list, item).map((issue): Problem => ({ severity: "error", ...issue }));
    for (const problem of [...itemProblems(item, definition), ...annotations]) {
      analysis.problems.push({ ...problem, path: pointer(list, index) + problem.path });
      if (problem.severity === "error") analysis.faults[pointer(list, index)] ??= problem.message;
    }
  }
  for (const error of errors) {
    const { message: _, ...location } = error;
    // A missing file is reported on the item that names it.
    if (own(definition.files, error.file) === undefined) continue;
    const path = pointer("files", error.file);
    analysis.problems.push({ severity: "error", path, message: describeBuildError(error), location });
  }
  return analysis;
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
    const analysis = analyse(definition);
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

import type { Database } from "@/lib/db/database";
import type { Draft } from "@/lib/drafts/drafts";
import { type Eval, evalKey, type Miss, type Tally } from "@/runtime/definition/evals";
import type { Definition } from "@/runtime/definition/types";
import { fingerprintOf } from "./offer";

export interface Usage {
  inputTokens: number;
  outputTokens: number;
}

/** All the attempts of one model at one eval. */
export interface Outcome extends Tally {
  misses: Miss[];
  error?: string;
}

export interface EvalResult extends Eval {
  /** They are by model. */
  draft: Record<string, Outcome>;
  live?: Record<string, Outcome>;
}

export interface EvalRun {
  at: string;
  models: string[];
  times: number;
  /** It is null if no live version was compared. */
  liveVersion: number | null;
  results: EvalResult[];
  totals: { draft: Tally; live?: Tally };
  usage: Usage & { requests: number };
}

/** A run is stale once the draft's tools, instructions or evals are no longer those that it ran on. */
export type LastRun = EvalRun & { stale: boolean };
export type EvalSummary = Pick<LastRun, "at" | "models" | "stale"> & Tally;

const markOf = (definition: Definition): string => fingerprintOf(definition, definition.evals?.map(evalKey));

export async function keepRun(db: Database, { server, definition }: Draft, run: EvalRun): Promise<void> {
  await db.transaction(async ({ servers, models }) => {
    if (await servers.find({ id: server.id }))
      await models.putEvalRun(server.id, JSON.stringify({ mark: markOf(definition), ...run }));
  });
}

export async function lastRun(db: Database, { server, definition }: Draft): Promise<LastRun | null> {
  const body = await db.models.evalRun(server.id);
  if (body === undefined) return null;
  const { mark, ...run } = JSON.parse(body);
  return { ...run, stale: mark !== markOf(definition) };
}

export async function evalSummary(db: Database, draft: Draft): Promise<EvalSummary | null | undefined> {
  if (!draft.definition.evals?.length) return undefined;
  const run = await lastRun(db, draft);
  return run && { at: run.at, models: run.models, stale: run.stale, ...run.totals.draft };
}

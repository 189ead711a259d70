import type { Agent } from "undici";
import { StudioError } from "@/lib/base/errors";
import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import type { Drafts } from "@/lib/drafts/drafts";
import { type Plan, planOf } from "@/lib/models/eval-plan";
import { type EvalResult, type EvalRun, keepRun, type LastRun, lastRun, type Outcome } from "@/lib/models/last-run";
import { type Choice, choiceOf, fingerprintOf, offerOf } from "@/lib/models/offer";
import type { Providers } from "@/lib/models/providers";
import type { OwnServices } from "@/lib/sandbox/surroundings";
import { guardedAgent } from "@/lib/secrets/guarded-agent";
import type { Tally } from "@/runtime/definition/evals";
import { type Answer, ask, type ModelCall } from "./ask";
import { Attempts, tallyOf } from "./attempts";
import type { Connection } from "./connection";
import { eventStream } from "./event-stream";
import { asLiveKnowsIt } from "./live-names";
import type { Message } from "./messages";
import { confusionIn, PROPOSING, type Rewording, readProposal, reworded } from "./proposal";
import { ProviderError } from "./provider-error";

const [MOST_CHATS, MOST_RUNS, MOST_ANSWER_BYTES] = [32, 4, 8 * 1024 * 1024];

export interface ChatRequest {
  model: string;
  messages: Message[];
  /** Without one, the model is offered the draft. */
  version?: number;
  /** The model is offered only what someone in these groups would be. */
  groups?: string[];
}

export type ChatCall = ModelCall & { choice?: Choice };
export type ChatEvent = { type: "text"; text: string } | ({ type: "done"; calls: ChatCall[] } & Omit<Answer, "calls">);

export interface EvalRequest {
  models?: string[];
  times?: number;
  /** False leaves the live version out. */
  live?: boolean;
  dryRun?: boolean;
}

export interface Improvement {
  changes: Rewording[];
  before: Tally;
  after: Tally;
  /** In these, `draft` is the proposal. */
  results: EvalResult[];
  usage: EvalRun["usage"];
}

export type RunEvent<Result> = { type: "progress"; done: number; of: number } | ({ type: "done" } & Result);

interface Parts {
  db: Database;
  drafts: Drafts;
  providers: Providers;
  own: OwnServices;
}

const totalOf = (outcomes: Record<string, Outcome>[]): Tally => tallyOf(outcomes.flatMap(Object.values));

/** All that asks a model. It is loaded, with the AI SDK, when that first happens. */
export class Models {
  readonly #parts: Parts;
  readonly #agent: Agent;
  /** The ids of the servers whose evals are running. */
  readonly #running = new Set<string>();
  #chats = 0;

  constructor(parts: Parts) {
    this.#parts = parts;
    // Only an admin gives a provider's address, so it may be private, as Ollama's is.
    this.#agent = guardedAgent(parts.own, true, MOST_ANSWER_BYTES);
  }

  /** Gives the model's next answer. Whoever asked runs its calls, and asks again with their results. */
  async chat(server: ServerRecord, { model, messages, version, groups }: ChatRequest): Promise<Response> {
    const { db, drafts } = this.#parts;
    const connection = await this.#connect(model);
    const source = version === undefined ? await drafts.read(server) : await db.versions.source(server.id, version);
    if (!source) throw new StudioError("not_found", `There is no version ${version}.`);
    if (this.#chats >= MOST_CHATS)
      throw new StudioError(
        "unavailable",
        `The studio is waiting for ${MOST_CHATS} answers already. Try again in a moment.`,
      );
    const { definition } = source;
    const offer = offerOf(definition, groups);
    this.#chats++;
    return eventStream<ChatEvent>(async (send, signal) => {
      const onText = (text: string): void => send({ type: "text", text });
      const answer = await ask(connection, { offer, messages, signal, onText }).finally(() => this.#chats--);
      const calls = answer.calls.map((call) => ({ ...call, choice: choiceOf(definition, call.name, call.arguments) }));
      return { type: "done", ...answer, calls };
    });
  }

  async runEvals(server: ServerRecord, request: EvalRequest): Promise<Response | Plan> {
    const { db, drafts, providers } = this.#parts;
    const draft = await drafts.read(server);
    const [{ definition }, { times = 3, live: withLive = true }] = [draft, request];
    const names = [...new Set(request.models ?? (await providers.models()).slice(0, 1))];
    const models = await this.#connectAll(names);
    const published = withLive
      ? (await db.versions.source(server.id, draft.server.liveVersion))?.definition
      : undefined;
    // A live version that a model cannot tell from the draft would only double the cost.
    const live = published && fingerprintOf(published) !== fingerprintOf(definition) ? published : undefined;
    const plan = planOf(definition, live ? [definition, live] : [definition], models.size * times);
    if (request.dryRun) return plan;
    return this.#run<LastRun>(server, models, times, plan, async (attempts) => {
      const [onDraft, onLive] = await Promise.all([
        attempts.run(definition, definition),
        live && attempts.run(asLiveKnowsIt(draft, live), live),
      ]);
      const run: EvalRun = {
        at: new Date().toISOString(),
        models: names,
        times,
        liveVersion: live ? draft.server.liveVersion : null,
        results: onDraft.map(
          (outcomes, index) => ({ ...definition.evals?.[index], draft: outcomes, live: onLive?.[index] }) as EvalResult,
        ),
        totals: { draft: totalOf(onDraft), live: onLive && totalOf(onLive) },
        usage: attempts.usage,
      };
      const { passed, failed } = run.totals.draft;
      // A run that got no answer at all must not take the place of one that did.
      if (passed + failed === 0) throw new ProviderError(Object.values(onDraft[0] ?? {})[0]?.error as string);
      await keepRun(db, draft, run);
      return (await lastRun(db, await drafts.read(server))) as LastRun;
    });
  }

  /** Proposes new wording, and measures it as the last run measured the draft. It changes nothing. */
  async improve(server: ServerRecord, { dryRun }: Pick<EvalRequest, "dryRun">): Promise<Response | Plan> {
    const draft = await this.#parts.drafts.read(server);
    const [{ definition }, last] = [draft, await lastRun(this.#parts.db, draft)];
    if (!last || last.stale)
      throw new StudioError("conflict", "Run the evals on the draft as it is now, and then improve it.");
    const [{ confused, question }, models] = [confusionIn(definition, last), await this.#connectAll(last.models)];
    const plan = planOf(definition, [definition], models.size * last.times, 1);
    if (dryRun) return plan;
    return this.#run<Improvement>(server, models, last.times, plan, async (attempts) => {
      const [writer] = models.values();
      const changes = readProposal(
        definition,
        confused,
        await attempts.ask(writer as Connection, PROPOSING, [question]),
      );
      if (changes.length === 0) throw new ProviderError(`${last.models[0]} proposed no change that can be used.`);
      const proposal = reworded(definition, changes);
      const outcomes = await attempts.run(proposal, proposal);
      const results = outcomes.map((each, index) => ({ ...definition.evals?.[index], draft: each }) as EvalResult);
      return { changes, before: last.totals.draft, after: totalOf(outcomes), results, usage: attempts.usage };
    });
  }

  #run<Result>(
    { id }: ServerRecord,
    models: Map<string, Connection>,
    times: number,
    { attempts: of }: Plan,
    work: (attempts: Attempts) => Promise<Result>,
  ): Response {
    if (this.#running.has(id)) throw new StudioError("conflict", "This server's evals are running already.");
    if (this.#running.size >= MOST_RUNS)
      throw new StudioError("unavailable", `The evals of ${MOST_RUNS} servers are running already. Try again later.`);
    this.#running.add(id);
    return eventStream<RunEvent<Result>>(async (send, signal) => {
      let done = 0;
      const attempts = new Attempts(models, times, signal, () => send({ type: "progress", done: ++done, of }));
      return { type: "done", ...(await work(attempts).finally(() => this.#running.delete(id))) };
    });
  }

  async #connect(model: string): Promise<Connection> {
    return { access: await this.#parts.providers.access(model), dispatcher: this.#agent };
  }

  /** With no names, it fails as for a model that is not there. */
  async #connectAll(names: string[]): Promise<Map<string, Connection>> {
    const pairs = (names.length > 0 ? names : [""]).map(async (name) => [name, await this.#connect(name)] as const);
    return new Map(await Promise.all(pairs));
  }
}

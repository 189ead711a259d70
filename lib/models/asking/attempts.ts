// Puts evals to models, and counts what they choose.

import pLimit from "p-limit";
import { MOST_SEARCHES } from "@/lib/models/eval-plan";
import type { EvalRun, Outcome } from "@/lib/models/last-run";
import { type Choice, choiceOf, type Offer, offerOf } from "@/lib/models/offer";
import type { Eval, Miss, Tally } from "@/runtime/definition/evals";
import { shorten } from "@/runtime/definition/mask";
import type { Definition } from "@/runtime/definition/types";
import { isReadOnly, READ_TOOL } from "@/runtime/search/search-tools";
import { ToolIndex } from "@/runtime/search/tool-index";
import { includes } from "@/runtime/testing/compare";
import { type Answer, ask, type ModelCall } from "./ask";
import type { Connection } from "./connection";
import type { Message } from "./messages";
import { ProviderError } from "./provider-error";

const [AT_ONCE, RETRIES, MOST_FAILURES_IN_A_ROW] = [4, 2, 5];

/** One definition, ready to be put to a model many times. */
interface Subject {
  definition: Definition;
  offer: Offer;
  index: ToolIndex | undefined;
}

/** `fault` says why the server would not run it. */
type Made = Choice & { fault?: string };

export function tallyOf(outcomes: Outcome[]): Tally {
  const sum = (key: keyof Tally): number => outcomes.reduce((total, outcome) => total + outcome[key], 0);
  return { passed: sum("passed"), failed: sum("failed"), errors: sum("errors") };
}

/** All the names of the tool that an eval expects. Another version may know it by an older one. */
export function namesOf({ tools = [] }: Definition, { tool: expected }: Eval): string[] {
  const all = tools.map(({ name, aliases = [] }) => [name, ...aliases]);
  return expected ? (all.find((names) => names.includes(expected)) ?? [expected]) : [];
}

function madeBy(definition: Definition, { name, arguments: args, fault }: ModelCall): Made | undefined {
  const choice = choiceOf(definition, name, args);
  const isWrongTwin =
    name === READ_TOOL && definition.tools?.some((tool) => tool.name === choice?.tool && !isReadOnly(tool));
  return choice && { ...choice, fault: isWrongTwin ? `It is not read-only, so ${READ_TOOL} refuses it.` : fault };
}

function missOf(expected: Eval, names: string[], choice: Made | undefined): Omit<Miss, "count"> | undefined {
  if (!choice) return expected.tool ? { tool: null } : undefined;
  const tool = shorten(choice.tool, 128);
  if (!names.includes(choice.tool)) return { tool };
  if (choice.fault) return { tool, fault: choice.fault };
  if (includes(choice.arguments, expected.arguments ?? {})) return undefined;
  return { tool, arguments: shorten(JSON.stringify(choice.arguments), 300) };
}

/** The requests of one run, of which a few are made at once. */
export class Attempts {
  readonly usage: EvalRun["usage"] = { requests: 0, inputTokens: 0, outputTokens: 0 };
  readonly #limit = pLimit(AT_ONCE);
  /** A model that keeps failing is not asked again in this run. */
  readonly #failures = new Map<Connection, { count: number; last: ProviderError }>();
  readonly #models: Map<string, Connection>;
  readonly #times: number;
  readonly #signal: AbortSignal;
  readonly #onAttempt: () => void;

  constructor(models: Map<string, Connection>, times: number, signal: AbortSignal, onAttempt: () => void) {
    this.#models = models;
    this.#times = times;
    this.#signal = signal;
    this.#onAttempt = onAttempt;
  }

  /** Gives, for each eval of `draft`, the outcomes by model when the models are offered `definition`. */
  async run(draft: Definition, definition: Definition): Promise<Record<string, Outcome>[]> {
    const index = definition.toolSearch ? await new ToolIndex(definition).prepare() : undefined;
    const subject = { definition, offer: offerOf(definition), index };
    return Promise.all(
      (draft.evals ?? []).map(async (each) => {
        const outcomes = [...this.#models].map(async ([name, connection]) => [
          name,
          await this.#outcome(connection, subject, each, namesOf(draft, each)),
        ]);
        return Object.fromEntries(await Promise.all(outcomes));
      }),
    );
  }

  async ask(connection: Connection, offer: Offer, messages: Message[]): Promise<Answer> {
    const failures = this.#failures.get(connection);
    if (failures && (failures.last.isLasting || failures.count >= MOST_FAILURES_IN_A_ROW)) throw failures.last;
    this.#signal.throwIfAborted();
    this.usage.requests++;
    try {
      const answer = await ask(connection, { offer, messages, signal: this.#signal, retries: RETRIES });
      this.#failures.delete(connection);
      this.usage.inputTokens += answer.usage.inputTokens;
      this.usage.outputTokens += answer.usage.outputTokens;
      return answer;
    } catch (error) {
      if (error instanceof ProviderError)
        this.#failures.set(connection, { count: (this.#failures.get(connection)?.count ?? 0) + 1, last: error });
      throw error;
    }
  }

  async #outcome(connection: Connection, subject: Subject, expected: Eval, names: string[]): Promise<Outcome> {
    const outcome: Outcome = { passed: 0, failed: 0, errors: 0, misses: [] };
    const attempt = async (): Promise<void> => {
      try {
        const miss = missOf(expected, names, await this.#choice(connection, subject, expected.prompt));
        outcome[miss ? "failed" : "passed"]++;
        const same = outcome.misses.find(
          (each) => each.tool === miss?.tool && each.arguments === miss.arguments && each.fault === miss.fault,
        );
        if (same) same.count++;
        else if (miss) outcome.misses.push({ ...miss, count: 1 });
      } catch (error) {
        if (!(error instanceof ProviderError)) throw error;
        outcome.errors++;
        outcome.error = error.message;
      }
      this.#onAttempt();
    };
    await Promise.all(Array.from({ length: this.#times }, () => this.#limit(attempt)));
    return outcome;
  }

  /** The first call counts. Searches are answered from the definition, so that nothing of the author's runs. */
  async #choice(
    connection: Connection,
    { definition, offer, index }: Subject,
    prompt: string,
  ): Promise<Made | undefined> {
    const messages: Message[] = [{ role: "user", text: prompt }];
    for (let searches = 0; ; searches++) {
      const { parts, calls, cutShort } = await this.ask(connection, offer, messages);
      const choice = calls.map((call) => madeBy(definition, call)).find(Boolean);
      if (cutShort && (!choice || choice.fault)) throw new ProviderError(cutShort);
      if (choice || calls.length === 0) return choice;
      if (searches === MOST_SEARCHES) return { tool: calls[0]?.name as string, arguments: {} };
      const found = calls.slice(0, 5).map(({ id, arguments: { query } }) => {
        const tools = index?.search(String(query).slice(0, 500), () => true);
        return [id, { text: JSON.stringify({ tools }) }];
      });
      messages.push({ role: "assistant", parts, results: Object.fromEntries(found) });
    }
  }
}

import { AsyncLocalStorage } from "node:async_hooks";
import { createHash } from "node:crypto";
import type { ClientCapabilities, Json } from "../../definition/authoring";
import type { JsonObject } from "../../definition/json";
import { CallFailure } from "../failure";
import { lacking, type Question, readAnswer } from "./question";

type Outcome = { value?: Json } | { error: string };

/** What a call carries from one run of its handler to the next. */
export interface Memory {
  answers: [key: string, response: unknown][];
  done: [key: string, outcome: Outcome][];
  /** The keys of the questions that went out last. */
  asked: string[];
  rounds: number;
  /** Runs in a row that never came back to what they had asked. */
  strayed: number;
}

export const NO_MEMORY: Memory = { answers: [], done: [], asked: [], rounds: 0, strayed: 0 };

const MOST_ROUNDS = 50;

/** Thrown into a handler that asks a client which cannot answer. */
export class Unsupported extends Error {
  readonly code = "unsupported";
  readonly capabilities: ClientCapabilities;

  constructor(capabilities: ClientCapabilities) {
    const [[name, modes]] = Object.entries(capabilities) as [[string, object]];
    super(`This client does not support ${[...Object.keys(modes), name].join(" ")}.`);
    this.capabilities = capabilities;
  }
}

const insideOnce = new AsyncLocalStorage<string>();

const never = <T>(): Promise<T> => new Promise(() => {});

/**
 * One run of a handler. A question that has an answer resolves at once. One that has none never resolves: the run is
 * abandoned, the questions go to the client, and the handler starts again from the top.
 */
export class Round {
  /** Resolves when the run can go no further without answers. */
  readonly stalled: Promise<undefined>;
  readonly questions = new Map<string, Question>();
  readonly #before: Memory;
  readonly #capabilities: ClientCapabilities;
  readonly #answers: Map<string, unknown>;
  readonly #done: Map<string, Outcome>;
  readonly #running = new Map<string, Promise<Outcome>>();
  readonly #keys = new Set<string>();
  #stall!: (nothing: undefined) => void;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #over = false;

  constructor(before: Memory, capabilities: ClientCapabilities) {
    this.#before = before;
    this.#capabilities = capabilities;
    this.#answers = new Map(before.answers);
    this.#done = new Map(before.done);
    this.stalled = new Promise((resolve) => {
      this.#stall = resolve;
    });
  }

  async ask(question: Question, chosenKey?: string): Promise<JsonObject> {
    const once = insideOnce.getStore();
    if (once !== undefined) throw new TypeError(`A question cannot be asked inside ctx.once("${once}"). Ask first.`);
    const key = this.#claimKey(question, chosenKey);
    const answer = this.#answers.has(key) ? readAnswer(question, this.#answers.get(key)) : undefined;
    if (answer) return answer;
    const missing = lacking(question, this.#capabilities);
    if (missing) throw new Unsupported(missing);
    if (!this.#over) this.questions.set(key, question);
    this.#stallSoon();
    return never();
  }

  async once(key: string, work: () => unknown): Promise<Json | undefined> {
    // An abandoned run's outcome would be forgotten, and so its effect repeated.
    if (this.#over) return never();
    let outcome = this.#done.get(key);
    if (!outcome) {
      const running = this.#running.get(key) ?? this.#start(key, work);
      this.#running.set(key, running);
      outcome = await running;
    }
    if ("error" in outcome) throw new Error(outcome.error);
    return structuredClone(outcome.value);
  }

  /** For the next run. Throws if asking again would be of no use. */
  memory(): Memory {
    const { asked, rounds, strayed } = this.#before;
    const memory: Memory = {
      answers: [...this.#answers].filter(([key]) => !this.questions.has(key)),
      done: [...this.#done],
      asked: [...this.questions.keys()],
      rounds: rounds + 1,
      strayed: asked.length > 0 && !asked.some((key) => this.#keys.has(key)) ? strayed + 1 : 0,
    };
    if (memory.strayed >= 2) {
      throw new CallFailure(
        "error",
        "The handler asks something different each time it restarts. Give the question a key, or compute what varies in ctx.once().",
      );
    }
    if (memory.rounds > MOST_ROUNDS)
      throw new CallFailure("error", `A call can have ${MOST_ROUNDS} rounds of questions at most.`);
    return memory;
  }

  /** By its words and not its turn, so that an answer can never be taken for a question that was not the one shown. */
  #claimKey(question: Question, chosen: string | undefined): string {
    const stem = chosen ?? createHash("sha256").update(JSON.stringify(question)).digest("hex").slice(0, 16);
    let key = String(stem);
    for (let repeat = 2; this.#keys.has(key); repeat++) key = `${stem}-${repeat}`;
    this.#keys.add(key);
    return key;
  }

  async #start(key: string, work: () => unknown): Promise<Outcome> {
    try {
      const value = await insideOnce.run(key, async () => work());
      // Through JSON in the first run too, so that every run sees the same.
      this.#done.set(key, JSON.parse(JSON.stringify({ value })));
      return this.#done.get(key) as Outcome;
    } catch (error) {
      this.#done.set(key, { error: error instanceof Error ? error.message : String(error) });
      throw error;
    } finally {
      this.#running.delete(key);
      this.#stallSoon();
    }
  }

  /** After a turn of the event loop, so that questions asked together go out together. */
  #stallSoon(): void {
    if (this.questions.size === 0) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (this.#running.size > 0) return;
      this.#over = true;
      this.#stall(undefined);
    });
  }
}

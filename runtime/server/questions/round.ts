import { AsyncLocalStorage } from "node:async_hooks";
import { createHash } from "node:crypto";
import type { ClientCapabilities, Json } from "../../definition/authoring";
import type { JsonObject } from "../../definition/json";
import { CallFailure } from "../failure";
import { lacking, type Question, readAnswer } from "./question";

export type StepOutcome = { value?: Json } | { error: { message: string; name: string; code?: unknown } };

/** What a call carries from one run of its handler to the next. */
export interface Memory {
  answers: [key: string, response: unknown][];
  done: [key: string, outcome: StepOutcome][];
  /** The keys of the questions that went out last. */
  asked: string[];
  rounds: number;
  /** Runs in a row that never came back to what they had asked. */
  strayed: number;
}

export const NO_MEMORY: Memory = { answers: [], done: [], asked: [], rounds: 0, strayed: 0 };

const MOST_ROUNDS = 50;

/** It begins the key of the runtime's own question, which asks a person to connect. A run that works never reaches it. */
export const CONNECT_KEY = "mortise-connect-";
/** The code of the error that leads to that question. It is not remembered, since the next run may have the value. */
export const NOT_CONNECTED = "not_connected";

const isLasting = (outcome: StepOutcome): boolean => !("error" in outcome && outcome.error.code === NOT_CONNECTED);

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

/** The key of the `once` whose work is running, if any is. */
export const currentOnce = (): string | undefined => insideOnce.getStore();

/** A Date or a Response would come back from JSON as something else. */
function onlyPlain(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const kind = Object.prototype.toString.call(this[key]).slice(8, -1);
  if (typeof this[key] !== "object" || ["Object", "Array", "Null"].includes(kind)) return value;
  throw new TypeError(`ctx.once() can keep only JSON, and its work returned a ${kind}.`);
}

export const never = <T>(): Promise<T> => new Promise(() => {});

/**
 * One run of a handler. A question that has an answer resolves at once. One that has none never resolves: the run is
 * abandoned, the questions go to the client, and the handler starts again from the top.
 */
export class Round {
  /** Resolves when the run can go no further without answers. */
  readonly stalled: Promise<undefined>;
  readonly questions = new Map<string, Question>();
  /** The handler has asked to go on as a task. */
  detached = false;
  /** A step counts as done only once this has resolved. */
  onStep: ((key: string, outcome: StepOutcome) => Promise<void>) | undefined;
  readonly #before: Memory;
  readonly #capabilities: ClientCapabilities;
  readonly #answers: Map<string, unknown>;
  readonly #done: Map<string, StepOutcome>;
  readonly #running = new Map<string, Promise<StepOutcome>>();
  readonly #stacks = new Map<string, { stack: string | undefined; cause: unknown }>();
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

  /** It has been abandoned, and what is left of it must have no effect. */
  get over(): boolean {
    return this.#over;
  }

  /** It has not yet caught up with where the last run stopped. */
  get replaying(): boolean {
    const asked = this.#before.asked.filter((key) => !key.startsWith(CONNECT_KEY));
    return asked.length > 0 && !asked.some((key) => this.#keys.has(key));
  }

  accepted(key: string): boolean {
    return (this.#answers.get(key) as JsonObject | undefined)?.action === "accept";
  }

  async ask(question: Question, chosenKey?: string, prefix = ""): Promise<JsonObject> {
    const once = insideOnce.getStore();
    if (once !== undefined) throw new TypeError(`A question cannot be asked inside ctx.once("${once}"). Ask first.`);
    const key = this.#claimKey(question, chosenKey, prefix);
    const answer = this.#answers.has(key) ? readAnswer(question, this.#answers.get(key)) : undefined;
    if (answer) return answer;
    const missing = lacking(question, this.#capabilities);
    if (missing) throw new Unsupported(missing);
    if (!this.#over) this.questions.set(key, question);
    this.#stallSoon();
    return never();
  }

  /** Abandons this run, so that a task can take the call over. */
  detach(): Promise<never> {
    const once = insideOnce.getStore();
    if (once !== undefined) throw new TypeError(`A task cannot be started inside ctx.once("${once}").`);
    this.detached = true;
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
    // Made anew in the first run too, so that a handler which catches it takes the same path every time.
    if ("error" in outcome) throw Object.assign(new Error(), outcome.error, this.#stacks.get(key));
    return structuredClone(outcome.value);
  }

  /** As `once`, for work that may ask questions of its own. So a question does not wait for it to end. */
  async remember(key: string, work: () => Promise<unknown>): Promise<unknown> {
    if (!this.#done.has(key)) await this.#keep(key, work);
    return this.once(key, work);
  }

  /** For the next run. Throws if asking again would be of no use. */
  memory(): Memory {
    const { rounds, strayed } = this.#before;
    const memory: Memory = {
      answers: [...this.#answers].filter(([key]) => !this.questions.has(key)),
      done: [...this.#done].filter(([, outcome]) => isLasting(outcome)),
      asked: [...this.questions.keys()],
      rounds: rounds + 1,
      strayed: this.replaying ? strayed + 1 : 0,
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
  #claimKey(question: Question, chosen: string | undefined, prefix: string): string {
    const stem = prefix + (chosen ?? createHash("sha256").update(JSON.stringify(question)).digest("hex").slice(0, 16));
    let key = stem;
    for (let repeat = 2; this.#keys.has(key); repeat++) key = `${stem}-${repeat}`;
    this.#keys.add(key);
    return key;
  }

  async #keep(key: string, work: () => unknown): Promise<void> {
    let outcome: StepOutcome;
    try {
      // Through JSON in the first run too, so that every run sees the same.
      outcome = JSON.parse(JSON.stringify({ value: await work() }, onlyPlain));
    } catch (thrown) {
      const { message, name, code, stack }: NodeJS.ErrnoException =
        thrown instanceof Error ? thrown : new Error(String(thrown));
      outcome = { error: { message, name, code } };
      this.#stacks.set(key, { stack, cause: (thrown as Error)?.cause });
    }
    if (this.onStep && isLasting(outcome)) await this.onStep(key, outcome);
    this.#done.set(key, outcome);
  }

  async #start(key: string, work: () => unknown): Promise<StepOutcome> {
    await this.#keep(key, () => insideOnce.run(key, async () => work()));
    this.#running.delete(key);
    this.#stallSoon();
    return this.#done.get(key) as StepOutcome;
  }

  /** After a turn of the event loop, so that questions asked together go out together. */
  #stallSoon(): void {
    if (this.questions.size === 0 && !this.detached) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      if (this.#running.size > 0) return;
      this.#over = true;
      this.#stall(undefined);
    });
  }
}

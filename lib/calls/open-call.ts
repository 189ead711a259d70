import { newStamp } from "@/lib/base/ids";
import type { Frame } from "@/runtime/bundle/interface";
import { limits } from "@/runtime/definition/limits";
import type { ConsoleLine, Trace } from "@/runtime/server/call";
import type { CallEntry } from "./entry";

export type CallFacts = Pick<
  CallEntry,
  "endpoint" | "version" | "method" | "name" | "caller" | "client" | "arguments" | "ranAs" | "task"
>;

const MOST_CONSOLE_CHARACTERS = 64 * 1024;

const tenths = (ms: number): number => Math.round(ms * 10) / 10;

const sumOf = (parts: { durationMs?: number }[] | undefined): number | undefined =>
  parts?.length ? tenths(parts.reduce((sum, { durationMs = 0 }) => sum + durationMs, 0)) : undefined;

/** What is neither the start nor the handler is time in a queue, or on the way to the sandbox and back. */
function timingOf(
  { durationMs, requests, steps }: CallEntry,
  handlerMs: number,
  startMs: number | undefined,
): CallEntry["timing"] {
  return {
    startMs: startMs && tenths(startMs),
    queueMs: tenths(Math.max(0, durationMs - handlerMs - (startMs ?? 0))),
    handlerMs,
    requestsMs: sumOf(requests),
    sqlMs: sumOf(steps?.filter(({ type }) => type === "sql")),
  };
}

/** Gathers a call's entry while the call runs. The first trace that it hears settles it. */
export class OpenCall {
  /** Filters and causes read a call's time from its id, so both come from one reading of the clock. */
  readonly #stamp = newStamp();
  readonly id = this.#stamp.id;
  readonly #started = performance.now();
  readonly #facts: CallFacts;
  readonly #console: ConsoleLine[] = [];
  readonly #listeners: ((entry: CallEntry) => void)[] = [];
  #consoleRoom = MOST_CONSOLE_CHARACTERS;
  finished = false;
  /** How long it waited for its sandbox to start. */
  startMs: number | undefined;
  count: number | undefined;

  constructor(facts: CallFacts) {
    this.#facts = facts;
  }

  /** A call of call_tool is logged as the call that it makes. */
  standFor({ name, arguments: args }: Pick<CallFacts, "name" | "arguments">): void {
    Object.assign(this.#facts, { name, arguments: args });
  }

  onFinish(listener: (entry: CallEntry) => void): void {
    this.#listeners.push(listener);
  }

  print(line: ConsoleLine): void {
    if (this.#consoleRoom < 0 || this.#console.length > limits.loggedLines) return;
    this.#consoleRoom -= line.text.length;
    const notice = "The log keeps 64 KB of a call's console. The rest is left out.";
    this.#console.push(this.#consoleRoom < 0 ? { level: "warn", text: notice } : line);
  }

  finish(
    {
      outcome,
      result,
      message,
      stack,
      location,
      host,
      requests,
      steps,
      leftOut,
      recording,
      personal,
      task,
      handlerMs,
    }: Trace,
    stacks?: { frames(stack: string | undefined): Frame[] },
  ): void {
    if (this.finished) return;
    this.finished = true;
    // Every call passes here, and naming the members is several times quicker than spreading them.
    const { endpoint, version, method, name, caller, client, arguments: args, ranAs } = this.#facts;
    const entry: CallEntry = {
      id: this.id,
      at: this.#stamp.at,
      endpoint,
      version,
      method,
      name,
      caller,
      client,
      arguments: args,
      outcome,
      durationMs: Math.round((performance.now() - this.#started) * 10) / 10,
      result,
      console: this.#console,
      requests,
      steps,
      leftOut,
      recording,
      ranAs,
      personal: personal || undefined,
      task: this.#facts.task ?? task,
    };
    if (this.count !== undefined) Object.assign(entry, { count: this.count, durationMs: 0 });
    if (handlerMs !== undefined) entry.timing = timingOf(entry, handlerMs, this.startMs);
    if (outcome !== "ok") entry.upstreamStatus = requests?.at(-1)?.response?.status;
    if (message !== undefined)
      entry.error = { message, stack: location ? [location] : (stacks?.frames(stack) ?? []), host };
    for (const listener of this.#listeners) listener(entry);
  }
}

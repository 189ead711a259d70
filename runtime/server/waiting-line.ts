import { isBackground, timeLeft } from "./deadline";
import { CallFailure } from "./failure";

const MOST_WAITING = 20_000;
/** Code can make up kinds of work without end. */
const MOST_KINDS = 5_000;
/** How many of the latest durations make an estimate. Their median is used, so one slow run changes nothing. */
const SAMPLES = 9;
/** Estimates are stretched by this much, and work must be able to end this long before its call does. */
const [SAFETY_FACTOR, SAFETY_MS] = [1.25, 60];

interface Waiter {
  expectedMs: number;
  signal: AbortSignal;
  start(): void;
  refuse(reason: unknown): void;
}

const cannotFinish = (signal: AbortSignal, ms: number): boolean =>
  !isBackground(signal) && ms * SAFETY_FACTOR + SAFETY_MS > timeLeft(signal);

/**
 * Shares something scarce, such as a database's connections, among calls. Work that would have to wait and then could
 * not finish within its call's time limit is refused, so that what is scarce is spent only on calls that can succeed.
 */
export class WaitingLine {
  readonly #what: string;
  readonly #width: number;
  readonly #waiting = new Set<Waiter>();
  readonly #durations = new Map<unknown, number[]>();
  #waitingMs = 0;
  #running = 0;

  /** `what` begins the refusal, as in "The database". `width` pieces of work run at once. */
  constructor(what: string, width: number) {
    this.#what = what;
    this.#width = width;
  }

  /** Work of one `kind` is expected to take about equally long. It never starts once its call has been ended. */
  async run<T>(kind: unknown, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    const durations = this.#durations.get(kind) ?? Array<number>(SAMPLES).fill(0);
    if (this.#durations.size >= MOST_KINDS) this.#durations.clear();
    this.#durations.set(kind, durations);
    if (this.#running < this.#width) this.#running++;
    else await this.#wait(signal, durations.toSorted((a, b) => a - b)[SAMPLES >> 1] as number);
    const started = performance.now();
    try {
      return await work();
    } finally {
      durations.shift();
      durations.push(performance.now() - started);
      this.#handOver();
    }
  }

  #wait(signal: AbortSignal, expectedMs: number): Promise<void> {
    if (this.#waiting.size >= MOST_WAITING || cannotFinish(signal, this.#waitingMs / this.#width + expectedMs))
      throw this.#busy();
    this.#waitingMs += expectedMs;
    return new Promise((start, refuse) => this.#waiting.add({ expectedMs, signal, start, refuse }));
  }

  #handOver(): void {
    for (const waiter of this.#waiting) {
      const { signal, expectedMs } = waiter;
      this.#waiting.delete(waiter);
      this.#waitingMs -= expectedMs;
      if (!signal.aborted && !cannotFinish(signal, expectedMs)) return waiter.start();
      waiter.refuse(signal.reason ?? this.#busy());
    }
    this.#running--;
  }

  #busy(): CallFailure {
    const message = `${this.#what} is too busy to serve this call within its time limit. Try again in a moment.`;
    return new CallFailure("timeout", message);
  }
}

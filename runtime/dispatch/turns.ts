import { setImmediate } from "node:timers";
import { limits } from "../definition/limits";

/** Data of up to this size costs less memory than its call does, and is not counted. */
const SMALL_BYTES = 16 * 1024;
/** An item is first taken to handle this much. */
const GUESSED_BYTES = 2 * 1024 * 1024;
/** An estimate is a guess until this many more answers bear it out than not. Calls that outlast GUESS_MS halve a guess. */
const [PROOF, MOST_PROOF, GUESS_MS] = [2, 4, 500];
/** Calls that end at once follow each other for this long, before the process reads its input again. */
const SLICE_MS = 2;
const CHECK_MS = 50;
/** This many calls of an item may always run, however much the others hold. */
const ALWAYS_RUNNING = 2;

const countedOf = (bytes: number): number => (bytes > SMALL_BYTES ? bytes : 0);

export interface Turn {
  readonly waiting: boolean;
  /** The call waits for a person, so the memory that was set aside for it is free for others. */
  pause(): void;
  /** The call has its answer, and handled this many bytes. They count as held until the turn ends. */
  answered(bytes: number): void;
  /** A turn that is still waiting leaves the queue. */
  end(): void;
}

export interface NewTurn {
  /** Calls of one item are expected to handle about the same amount of data. */
  item: unknown;
  mostWaitMs: number;
  start(): void;
  /** The call has waited for as long as it may, and has left the queue. */
  refuse(): void;
}

interface Entry extends NewTurn, Turn {
  waiting: boolean;
  /** When it began to wait, and later when it started. */
  since: number;
  bytes: number;
  queue: ItemQueue;
}

interface ItemQueue {
  waiting: Set<Entry>;
  running: number;
  /** What one of its calls is expected to handle. */
  bytes: number;
  /** It rises with each answer of about that size, and falls with each much smaller one. */
  proof: number;
}

/**
 * Decides when each call starts. Calls start one after another, so that a handler which computes cannot hold back the
 * answer of one that has finished. Calls that handle much data run only a few at a time, so that a crowd of them fits in
 * memory. Items take turns, so that a crowd at one does not keep the others waiting.
 */
export class Turns {
  readonly #queues = new Map<unknown, ItemQueue>();
  /** The queues that have a call waiting, with the next to be served first. */
  readonly #due = new Set<ItemQueue>();
  readonly #guessed = new Set<Entry>();
  #running = 0;
  #bytes = 0;
  /** The call that started last, until it has ended or the event loop has turned. */
  #newest: Entry | undefined;
  #sliceEnd: number | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** It starts nothing until `advance` is called. */
  join({ item, mostWaitMs, start, refuse }: NewTurn): Turn {
    const queue = this.#queues.get(item) ?? { waiting: new Set(), running: 0, bytes: GUESSED_BYTES, proof: 0 };
    this.#queues.set(item, queue);
    const entry: Entry = {
      item,
      mostWaitMs,
      start,
      refuse,
      queue,
      waiting: true,
      since: performance.now(),
      bytes: 0,
      pause: () => {
        this.#free(entry);
        this.advance();
      },
      answered: (bytes) => this.#answered(entry, bytes),
      end: () => this.#end(entry),
    };
    queue.waiting.add(entry);
    this.#due.add(queue);
    return entry;
  }

  /** Starts the next call, if one may start now. */
  advance(): void {
    if (this.#newest || this.#due.size === 0) return;
    for (const queue of this.#running < limits.runningCalls ? this.#due : []) {
      const counted = countedOf(queue.bytes);
      if (counted > 0 && queue.running >= ALWAYS_RUNNING && this.#bytes + counted > limits.runningBytes) continue;
      return this.#start(queue, counted);
    }
    this.#timer ??= setTimeout(() => this.#check(), CHECK_MS);
  }

  #start(queue: ItemQueue, bytes: number): void {
    const [entry] = queue.waiting as unknown as [Entry];
    const now = performance.now();
    if (now - entry.since > entry.mostWaitMs) return this.#refuseLate(now);
    this.#leave(entry);
    // The queue goes to the back.
    if (this.#due.delete(queue)) this.#due.add(queue);
    Object.assign(entry, { since: now, bytes });
    if (queue.proof < PROOF && bytes > 0) this.#guessed.add(entry);
    queue.running++;
    this.#running++;
    this.#bytes += bytes;
    this.#newest = entry;
    if (this.#sliceEnd === undefined) {
      this.#sliceEnd = now + SLICE_MS;
      setImmediate(() => {
        this.#sliceEnd = this.#newest = undefined;
        this.advance();
      });
    }
    entry.start();
  }

  #leave(entry: Entry): void {
    entry.waiting = false;
    entry.queue.waiting.delete(entry);
    if (entry.queue.waiting.size === 0) this.#due.delete(entry.queue);
  }

  #free(entry: Entry): void {
    this.#guessed.delete(entry);
    this.#bytes -= entry.bytes;
    entry.bytes = 0;
  }

  #answered(entry: Entry, bytes: number): void {
    const { queue } = entry;
    if (entry.waiting) return;
    this.#free(entry);
    entry.bytes = countedOf(bytes);
    this.#bytes += entry.bytes;
    // The estimate rises at once and sinks slowly, since one item's answers can differ widely.
    if (bytes > 2 * queue.bytes) queue.proof = 1;
    else queue.proof = bytes >= queue.bytes / 2 ? Math.min(queue.proof + 1, MOST_PROOF) : Math.max(queue.proof - 1, 0);
    queue.bytes = Math.max(bytes, Math.floor(queue.bytes * 0.9));
  }

  #end(entry: Entry): void {
    if (entry.waiting) return this.#leave(entry);
    this.#free(entry);
    entry.queue.running--;
    this.#running--;
    if (this.#newest === entry && performance.now() < (this.#sliceEnd ?? 0)) this.#newest = undefined;
    this.advance();
  }

  #check(): void {
    const now = performance.now();
    this.#timer = undefined;
    for (const entry of this.#guessed) {
      if (now - entry.since <= GUESS_MS) continue;
      if (entry.queue.proof < PROOF) entry.queue.bytes = Math.min(entry.queue.bytes, entry.bytes / 2);
      this.#free(entry);
    }
    this.#refuseLate(now);
  }

  #refuseLate(now: number): void {
    for (const { waiting } of this.#due)
      for (const entry of waiting) {
        if (now - entry.since <= entry.mostWaitMs) break;
        this.#leave(entry);
        // It never ran, so its end frees nothing.
        entry.answered = entry.end = () => {};
        entry.refuse();
      }
    this.advance();
  }
}

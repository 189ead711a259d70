import { LRUCache } from "lru-cache";

/** A call counts half as much after this long. */
const HALF_LIFE_MS = 60_000;
/** Sandboxes whose endpoints are called within this factor of each other count as equally busy. */
const SAME_FACTOR = 2;

/** How often each endpoint has been called lately, whether or not it has a sandbox now. */
export class CallRates {
  readonly #rates = new LRUCache<string, { count: number; at: number }>({ max: 20_000 });

  add(slot: string, now: number): void {
    const rate = this.#rates.get(slot);
    if (rate) Object.assign(rate, { count: decayed(rate, now) + 1, at: now });
    else this.#rates.set(slot, { count: 1, at: now });
  }

  of(slot: string, now: number): number {
    const rate = this.#rates.peek(slot);
    return rate ? decayed(rate, now) : 0;
  }
}

const decayed = ({ count, at }: { count: number; at: number }, now: number): number =>
  count * 0.5 ** ((now - at) / HALF_LIFE_MS);

export interface Occupant {
  /** It is 0 for a sandbox that has been replaced. */
  rate: number;
  startedAt: number;
  /** "soon" means that it is starting, or that its calls have only just begun. */
  free: "now" | "soon" | "later";
}

/**
 * Chooses the sandbox that makes room for another: one of the least called. It is worth waiting for one of those rather
 * than stopping one that is called often. Among equals the newest goes, so that a few places change hands and the rest
 * stay warm, even when more servers than fit are called in a circle.
 */
export function chooseToEvict<T extends Occupant>(occupants: T[]): T | "wait" | "none" {
  const available = occupants.filter(({ free }) => free !== "later");
  if (available.length === 0) return "none";
  const lowest = Math.min(...available.map(({ rate }) => rate));
  const candidates = available.filter(({ rate, free }) => free === "now" && rate <= lowest * SAME_FACTOR);
  return candidates.sort((a, b) => b.startedAt - a.startedAt)[0] ?? "wait";
}

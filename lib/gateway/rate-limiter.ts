import { LRUCache } from "lru-cache";

const MINUTE_MS = 60_000;

/** A bucket for each caller of each server, which holds a minute's calls and refills evenly. */
export class RateLimiter {
  readonly #buckets = new LRUCache<string, { spent: number; at: number }>({ max: 50_000 });

  /** Returns 0 if the calls may go ahead, or else the seconds to wait. */
  take(key: string, perMinute: number, calls: number, now: number = performance.now()): number {
    if (perMinute === 0 || calls === 0) return 0;
    const bucket = this.#buckets.get(key) ?? { spent: 0, at: now };
    const spent = Math.max(0, Math.min(bucket.spent, perMinute) - ((now - bucket.at) * perMinute) / MINUTE_MS);
    const excess = spent + calls - perMinute;
    if (excess > 0) return Math.ceil((excess * 60) / perMinute);
    this.#buckets.set(key, { spent: spent + calls, at: now });
    return 0;
  }
}

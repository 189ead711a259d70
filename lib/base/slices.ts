import { setImmediate, setTimeout as sleep } from "node:timers/promises";

const SLICE_MS = 2;

/** Maps a list that may be long, and lets other requests go first every few milliseconds. */
export async function mapInSlices<T, U>(items: readonly T[], convert: (item: T, index: number) => U): Promise<U[]> {
  const results: U[] = [];
  let sliceEnd = performance.now() + SLICE_MS;
  for (const item of items) {
    results.push(convert(item, results.length));
    if (performance.now() < sliceEnd) continue;
    await setImmediate();
    sliceEnd = performance.now() + SLICE_MS;
  }
  return results;
}

/** Does work that cannot be split. If it took long, the calls that it held up get time to finish before anything follows it. */
export async function withPause<T>(work: () => T): Promise<T> {
  const start = performance.now();
  const result = work();
  const tookMs = performance.now() - start;
  if (tookMs > SLICE_MS) await sleep(tookMs / 2);
  return result;
}

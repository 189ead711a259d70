import { setImmediate } from "node:timers/promises";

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

import { join } from "node:path";
import { listening } from "../support/exported";
import { adder, publishAdding } from "../support/load";
import { ROOT, startStudio } from "../support/studio";
import { compared, median } from "./report";

const [WARM_MS, ROUND_MS, ROUNDS] = [5_000, 2_000, 5];

export const baseline = (file, ...args) =>
  listening([process.execPath, join(ROOT, "tests/bench/servers", file), ...args.map(String)]);

/** Rounds take turns, so that a busy moment of the machine's falls on both. */
export async function inTurns(callers, measure) {
  const results = callers.map(() => []);
  for (const caller of callers) await caller.callsPerSecond(WARM_MS);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, caller] of callers.entries()) results[index].push(await measure(caller, index));
  }
  return results.map(median);
}

export const rate = (caller) => caller.callsPerSecond(ROUND_MS);

async function p99(caller) {
  const times = (await caller.timesAt(500, (index) => index < 2_000)).toSorted((a, b) => a - b);
  return times[Math.floor(times.length * 0.99)];
}

async function beside(studio, count, era, measure) {
  const [server, handWritten] = [await publishAdding(studio, count), await baseline("hand-written.mjs", count)];
  const callers = [await adder(server.live, era), await adder(handWritten, era)];
  try {
    const figures = await inTurns(callers, measure);
    const { total } = await server.must("GET", "/call-stats");
    if (total.calls !== callers[0].sent) throw new Error(`The log has ${total.calls} of ${callers[0].sent} calls.`);
    return figures;
  } finally {
    await Promise.all([...callers.map((caller) => caller.close()), handWritten.stop()]);
  }
}

export async function calls() {
  const studio = await startStudio();
  try {
    for (const [count, era, least] of [
      [1, "modern", 2],
      [50, "modern", 3],
      [500, "modern", 10],
      [50, "legacy", 2],
    ])
      compared(`Calls, ${count} tools, ${era} client`, await beside(studio, count, era, rate), "a second", { least });
    compared("p99 at 500 calls a second, 50 tools", await beside(studio, 50, "modern", p99), "ms", { most: 1 });
  } finally {
    await studio.remove();
  }
}

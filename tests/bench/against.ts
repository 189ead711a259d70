// This checkout beside the built one that BENCH_AGAINST names, such as the last release.

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { publishAdding } from "../support/load";
import { sandboxesOf } from "../support/processes";
import { ROOT, startStudio } from "../support/studio";
import { compared, median, timed } from "./report";
import { firstAnswer } from "./starts";
import { adding } from "./wrk";

const [PAIRS, ROUNDS, STARTS, COUNTS] = [6, 6, 15, [1, 50, 500]];
const to = "the other checkout";

/** Whichever side goes second meets what the first left behind, so the order changes each time. */
const order = (turn) => (turn % 2 ? [0, 1] : [1, 0]);

async function withStudios(turn, work) {
  const [roots, studios] = [[ROOT, process.env.BENCH_AGAINST], []];
  const env = { MORTISE_SANDBOX_IDLE_SECONDS: "4" };
  try {
    for (const side of order(turn))
      studios[side] = await startStudio({ env, command: [process.execPath, join(roots[side], "dist/cli.js")] });
    const published = (count) => Promise.all(studios.map(async (studio) => (await publishAdding(studio, count)).live));
    return await work(published, studios);
  } finally {
    await Promise.all(studios.map((studio) => studio.remove()));
  }
}

async function rates(endpoints, turn) {
  const [callers, results] = [await Promise.all(endpoints.map(adding)), [[], []]];
  for (const side of order(turn)) await callers[side].callsPerSecond(3_000);
  for (let round = 0; round < ROUNDS; round++)
    for (const side of order(turn + round)) results[side].push(await callers[side].callsPerSecond(1_000));
  return results.map(median);
}

export async function against() {
  if (!process.env.BENCH_AGAINST) return;
  // Two processes of the same code differ by several percent for as long as they live, so one pair says little.
  const pairs = COUNTS.map(() => []);
  for (let turn = 0; turn < PAIRS; turn++)
    await withStudios(turn, async (published) => {
      for (const [index, count] of COUNTS.entries()) pairs[index].push(await rates(await published(count), turn));
    });
  for (const [index, count] of COUNTS.entries()) {
    const means = [0, 1].map((side) => pairs[index].reduce((sum, pair) => sum + pair[side] / PAIRS, 0));
    compared(`Calls, ${count} tools`, means, "a second", { least: 1, to });
    console.log(`  Each pair: ${pairs[index].map(([ours, theirs]) => (ours / theirs).toFixed(2)).join(", ")}`);
  }
  await withStudios(0, async (published, studios) => {
    const [endpoints, times] = [await published(50), [[], []]];
    for (let round = 0; round < STARTS; round++) {
      while (studios.some((studio) => sandboxesOf(studio).length > 0)) await sleep(300);
      for (const side of order(round)) {
        times[side].push(await timed(() => firstAnswer(endpoints[side])));
        await sleep(200);
      }
    }
    compared("First answer from a stopped server, 50 tools", times.map(median), "ms", { most: 1, to });
  });
}

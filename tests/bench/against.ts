// This checkout beside the built one that BENCH_AGAINST names, such as the last release.

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { publishAdding } from "../support/load";
import { sandboxesOf } from "../support/processes";
import { ROOT, startStudio } from "../support/studio";
import { baseline } from "./calls";
import { publishUnlocked, requesting } from "./locks";
import { compared, mean, median, timed } from "./report";
import { firstAnswer } from "./starts";
import { adding } from "./wrk";

const [PAIRS, ROUNDS, STARTS] = [8, 5, 15];
const to = "the other checkout";

/** Whichever side goes second meets what the first left behind, so the order changes each time. */
const order = (turn) => (turn % 2 ? [0, 1] : [1, 0]);

async function withStudios(turn, work) {
  const [roots, studios] = [[ROOT, process.env.BENCH_AGAINST], []];
  const env = { MORTISE_SANDBOX_IDLE_SECONDS: "4" };
  try {
    for (const side of order(turn))
      studios[side] = await startStudio({ env, command: [process.execPath, join(roots[side], "dist/cli.js")] });
    return await work(studios);
  } finally {
    await Promise.all(studios.map((studio) => studio.remove()));
  }
}

async function rates(callers, turn) {
  const results = [[], []];
  for (const side of order(turn)) await callers[side].callsPerSecond(5_000);
  for (let round = 0; round < ROUNDS; round++)
    for (const side of order(turn + round)) results[side].push(await callers[side].callsPerSecond(1_000));
  return results.map(median);
}

/** Two processes of the same code differ by several percent for as long as they live, so one pair says little. */
async function compareCalls(api) {
  const add = (count) => async (studio) => adding((await publishAdding(studio, count)).live);
  const loads = [
    ...[1, 50, 500].map((count) => ({ what: `Calls, ${count} tools`, callerOf: add(count), pairs: [] })),
    {
      what: "Calls of an HTTP handler",
      callerOf: async (studio) => requesting((await publishUnlocked(studio, api)).live),
      pairs: [],
    },
  ];
  for (let turn = 0; turn < PAIRS; turn++)
    await withStudios(turn, async (studios) => {
      for (const { callerOf, pairs } of loads) pairs.push(await rates(await Promise.all(studios.map(callerOf)), turn));
    });
  for (const { what, pairs } of loads) {
    const means = [0, 1].map((side) => mean(pairs.map((pair) => pair[side])));
    compared(what, means, "a second", { least: 1, to });
    console.log(`  Each pair: ${pairs.map(([ours, theirs]) => (ours / theirs).toFixed(2)).join(", ")}`);
  }
}

export async function against() {
  if (!process.env.BENCH_AGAINST) return;
  const api = await baseline("api.mjs");
  await compareCalls(api).finally(() => api.stop());
  await withStudios(0, async (studios) => {
    const endpoints = await Promise.all(studios.map(async (studio) => (await publishAdding(studio, 50)).live));
    const times = [[], []];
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

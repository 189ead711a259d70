import { setTimeout as sleep } from "node:timers/promises";
import { createServer } from "../support/api";
import { adder, addingTools, publishAdding } from "../support/load";
import { familyMegabytes, privateMegabytes, sandboxesOf } from "../support/processes";
import { startStudio } from "../support/studio";
import { compared, figure, mean, median } from "./report";
import { firstAnswer } from "./starts";

/** The most that memory may grow and still be called flat. It rises and falls by about this much between collections. */
const FLAT = 1.1;

/** The mean of ten, since pages that sandboxes share count as private while only one runs. */
async function idle(studio) {
  for (let index = 0; index < 10; index++) await firstAnswer((await publishAdding(studio, 50)).live);
  let waited = 0;
  for (const seconds of [5, 35]) {
    await sleep((seconds - waited) * 1000);
    waited = seconds;
    const sizes = sandboxesOf(studio).map(({ pid }) => privateMegabytes(pid));
    figure(`Private memory of a sandbox that has been idle for ${seconds} s`, mean(sizes), "MB", { target: 30 });
  }
}

async function stopped(studio) {
  for (let index = 0; index < 10; index++) await firstAnswer((await publishAdding(studio, 50)).live);
  await sleep(3_000);
  const { length } = sandboxesOf(studio);
  console.log(`Processes left for 10 stopped servers: ${length}; target none: ${length ? "MISSED" : "met"}`);
}

/** Compares the last fifth of the steps with the second, since the first is warm-up. */
async function growth(what, studio, steps, step) {
  const sizes = [];
  for (let index = 0; index < steps; index++) {
    await step(index);
    sizes.push(familyMegabytes(studio.run.child.pid));
  }
  const fifth = (number) => median(sizes.slice((steps * (number - 1)) / 5, (steps * number) / 5));
  compared(`Memory at the end of ${what}`, [fifth(5), fifth(2)], "MB", { most: FLAT, to: "that in the second fifth" });
}

async function overCalls(studio) {
  const caller = await adder((await publishAdding(studio, 50)).live);
  await growth("500,000 calls", studio, 100, (index) => caller.saturate(() => caller.sent < (index + 1) * 5_000));
  await caller.close();
}

async function overEdits(studio) {
  const server = await createServer(studio, addingTools(50));
  const caller = await adder(server.draft);
  await growth("500 edits", studio, 500, async (index) => {
    await server.must("PUT", "/files/tools/add_1.ts", { source: `export default () => ${index};` });
    await Promise.all([server.must("GET", "/problems"), caller.call()]);
  });
  await caller.close();
}

export async function memory() {
  if (process.platform !== "linux") return console.log("Memory is measured only on Linux.");
  for (const [part, env] of [[idle], [stopped, { MORTISE_SANDBOX_IDLE_SECONDS: "1" }], [overCalls], [overEdits]]) {
    const studio = await startStudio({ env });
    await part(studio).finally(studio.remove);
  }
}

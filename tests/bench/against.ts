// This checkout beside the built one that BENCH_AGAINST names, such as the last release.

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { publishAdding } from "../support/load";
import { sandboxesOf } from "../support/processes";
import { ROOT, startStudio } from "../support/studio";
import { inTurns, rate } from "./calls";
import { compared, median, timed } from "./report";
import { firstAnswer } from "./starts";
import { adding } from "./wrk";

const STARTS = 15;
const to = "the other checkout";

export async function against() {
  if (!process.env.BENCH_AGAINST) return;
  const env = { MORTISE_SANDBOX_IDLE_SECONDS: "4" };
  const start = (root) => startStudio({ env, command: [process.execPath, join(root, "dist/cli.js")] });
  const studios = [await start(ROOT), await start(process.env.BENCH_AGAINST)];
  const published = (count) => Promise.all(studios.map(async (studio) => (await publishAdding(studio, count)).live));
  try {
    for (const count of [1, 50, 500]) {
      const callers = await Promise.all((await published(count)).map(adding));
      compared(`Calls, ${count} tools`, await inTurns(callers, rate), "a second", { least: 1, to });
    }
    const [endpoints, times] = [await published(50), [[], []]];
    for (let round = 0; round < STARTS; round++) {
      while (studios.some((studio) => sandboxesOf(studio).length > 0)) await sleep(300);
      for (const index of round % 2 ? [0, 1] : [1, 0]) {
        times[index].push(await timed(() => firstAnswer(endpoints[index])));
        await sleep(200);
      }
    }
    compared("First answer from a stopped server, 50 tools", times.map(median), "ms", { most: 1, to });
  } finally {
    await Promise.all(studios.map((studio) => studio.remove()));
  }
}

import { adder, publishAdding } from "../support/load";
import { sandboxesOf } from "../support/processes";
import { startStudio } from "../support/studio";
import { inTurns, rate } from "./calls";
import { compared, median, timed } from "./report";
import { firstAnswer } from "./starts";

const [PUBLISHED, RUNNING, ROUNDS] = [1_000, 100, 7];
const TARGET = { most: 1.2, to: "that with one server" };

async function studioWith(count) {
  const studio = await startStudio({ env: { MORTISE_SANDBOX_IDLE_SECONDS: "3600" } });
  const endpoints = [];
  while (endpoints.length < count) endpoints.push((await publishAdding(studio, 5)).live);
  return { studio, endpoints };
}

/** From the process's start to its first answer through a sandbox. */
async function restart(side) {
  await side.studio.stop();
  return timed(async () => {
    side.studio = await side.studio.restart();
    await firstAnswer(side.endpoints[0]);
  });
}

/** The other studio is frozen meanwhile, sandboxes' upkeep and all, so that its work is not counted against this one. */
async function alone(other, work) {
  other.studio.run.child.kill("SIGSTOP");
  return work().finally(() => other.studio.run.child.kill("SIGCONT"));
}

export async function crowd() {
  const sides = [await studioWith(PUBLISHED), await studioWith(1)];
  const [many] = sides;
  try {
    const starts = [[], []];
    for (let round = 0; round < ROUNDS; round++)
      for (const index of [0, 1]) starts[index].push(await restart(sides[index]));
    compared("The studio's start with 1,000 published servers", starts.map(median), "ms", TARGET);

    for (const endpoint of many.endpoints.slice(0, RUNNING)) await firstAnswer(endpoint);
    const callers = await Promise.all(sides.map(({ endpoints }) => adder(endpoints[0])));
    const rates = await inTurns(callers, (caller, index) => alone(sides[1 - index], () => rate(caller)));
    await Promise.all(callers.map((caller) => caller.close()));
    if (sandboxesOf(many.studio).length !== RUNNING) throw new Error(`There were not ${RUNNING} running.`);
    const costs = rates.map((perSecond) => 1e6 / perSecond);
    compared("A call with 1,000 published and 100 running", costs, "µs", TARGET);
  } finally {
    await Promise.all(sides.map(({ studio }) => studio.remove()));
  }
}

import { setTimeout as sleep } from "node:timers/promises";
import { adder, addingTools, publishAdding } from "../support/load";
import { sandboxesOf } from "../support/processes";
import { startStudio } from "../support/studio";
import { baseline } from "./calls";
import { compared, figure, median, timed } from "./report";

const ROUNDS = 9;

export async function firstAnswer(endpoint) {
  const caller = await adder(endpoint);
  await caller.call();
  await caller.close();
}

async function coldStarts(studio, { live }) {
  const [ours, theirs] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    while (sandboxesOf(studio).length > 0) await sleep(300);
    ours.push(await timed(() => firstAnswer(live)));
    let handWritten;
    theirs.push(
      await timed(async () => {
        handWritten = await baseline("hand-written.mjs", 50);
        await firstAnswer(handWritten);
      }),
    );
    await handWritten.stop();
  }
  return [median(ours), median(theirs)];
}

async function publishes(server) {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    const { tools, files } = addingTools(50);
    await server.save({ tools, files: { ...files, "tools/add_1.ts": `export default () => ${round};` } });
    await sleep(500);
    times.push(await timed(() => server.must("POST", "/versions", {}).then(() => firstAnswer(server.live))));
  }
  return median(times);
}

export async function starts() {
  const hasty = await startStudio({ env: { MORTISE_SANDBOX_IDLE_SECONDS: "1" } });
  const cold = await coldStarts(hasty, await publishAdding(hasty, 50)).finally(hasty.remove);
  compared("First answer from a stopped server, 50 tools", cold, "ms", { most: 2 / 3 });
  const studio = await startStudio();
  try {
    figure("From Publish to the first answer, 50 tools", await publishes(await publishAdding(studio, 50)), "ms", {
      baseline: { what: "the hand-written server's start", value: cold[1] },
      target: 500,
    });
  } finally {
    await studio.remove();
  }
}

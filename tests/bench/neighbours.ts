// How much one server's heavy work delays the calls of another.

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { api, codeTools, createServer } from "../support/api";
import { fileMegabytes, fillCallLog, oldestCallId } from "../support/call-history";
import { callOnce, modernRequest } from "../support/clients";
import { adder, addingTools, publishAdding, publishUnlimited } from "../support/load";
import { rawRequest } from "../support/raw-client";
import { startStudio } from "../support/studio";
import { compared, median } from "./report";

const [RATE, ROUNDS, LEAST_MS] = [500, 3, 1_000];

/** The p99 of calls at a steady rate, for as long as `work` takes and for a second at least. */
async function p99During(caller, work) {
  let working = true;
  const done = Promise.all([work(), sleep(LEAST_MS)]).finally(() => {
    working = false;
  });
  const times = (await caller.timesAt(RATE, () => working)).toSorted((a, b) => a - b);
  await done;
  return times[Math.floor(times.length * 0.99)];
}

/** It is the lowest of five, so that a busy moment of the machine's cannot flatter the ratios. */
async function quietP99(caller) {
  await caller.callsPerSecond(3_000);
  const figures = [];
  while (figures.length < 5) figures.push(await p99During(caller, () => sleep(2_000)));
  return Math.min(...figures);
}

/** `prepare` runs unmeasured before each round, and returns the work. */
async function beside(neighbour, what, prepare, rounds = ROUNDS) {
  const busy = [];
  for (let round = 0; round < rounds; round++) {
    const work = await prepare(round);
    busy.push(await p99During(neighbour.caller, work));
  }
  compared(`A neighbour's p99 during ${what}`, [median(busy), neighbour.quiet], "ms", {
    most: 20,
    to: "its quiet p99",
  });
}

async function neighbourIn({ live }) {
  const caller = await adder(live);
  return { caller, quiet: await quietP99(caller) };
}

async function editing(studio, neighbour) {
  const server = await createServer(studio, addingTools(2_000));
  await beside(neighbour, "a save of 2,000 changed tools", (round) => {
    const { tools, files } = addingTools(2_000);
    const body = JSON.stringify({
      format: 1,
      name: server.name,
      tools: tools.map((tool) => ({ ...tool, description: `${tool.description} ${round}` })),
      files: Object.fromEntries(Object.entries(files).map(([path, source]) => [path, `${source} // ${round}`])),
    });
    return () => server.must("PUT", "", body);
  });
  await beside(neighbour, "a zip export of them", () => () => server.must("GET", "/export?format=zip"));
}

async function shrunkTo(studio, megabytes) {
  while (fileMegabytes(studio) > megabytes) await sleep(200);
}

async function longLog(studio, neighbour) {
  const server = await createServer(studio);
  fillCallLog(studio, server.name, 100_000, 16_000);
  await beside(neighbour, "the list of servers, with 100,000 calls", () => () => api(studio, "GET", "/servers"));
  await beside(neighbour, 'the "failed" filter on them', () => () => server.must("GET", "/calls?outcome=failed"));
  await beside(neighbour, "their charts and causes", () => () => server.must("GET", "/call-stats"));
  await beside(neighbour, "the slowest of them", () => () => server.must("GET", "/calls?sort=duration"));
  await beside(
    neighbour,
    "a delete of them, until the file has shrunk",
    () => () => server.must("DELETE", "").then(() => shrunkTo(studio, 200)),
    1,
  );
}

/** A studio prunes soon after its start, so this one is restarted with 20,000 calls too many. */
async function pruning() {
  let studio = await startStudio();
  try {
    const [adding, server] = [await publishAdding(studio, 5), await createServer(studio)];
    await studio.stop();
    fillCallLog(studio, server.name, 120_000, 16_000);
    const before = fileMegabytes(studio);
    studio = await studio.restart();
    const [first, neighbour] = [oldestCallId(studio), await neighbourIn(adding)];
    const untilPruning = async () => {
      if (oldestCallId(studio) !== first) throw new Error("The pruning began too soon to be measured.");
      while (oldestCallId(studio) === first) await sleep(20);
      return () => shrunkTo(studio, before * 0.9);
    };
    await beside(neighbour, "a prune of 20,000 of 120,000 calls", untilPruning, 1);
    await neighbour.caller.close();
  } finally {
    await studio.remove();
  }
}

async function streams(studio, neighbour) {
  const listen = modernRequest("subscriptions/listen", { notifications: { toolsListChanged: true } });
  const open = async (endpoint, count) => {
    // They are sent one after another, since opening them all at once would hold up this process's own clock.
    const sockets = [];
    while (sockets.length < count) sockets.push(await rawRequest(endpoint, listen));
    await Promise.all(sockets.map((socket) => once(socket, "data")));
    return () => {
      for (const socket of sockets) socket.destroy();
    };
  };
  const notify = codeTools({
    notify: `for (let index = 0; index < 100; index++) {
      ctx.notify.listChanged("tools");
      await new Promise((done) => setTimeout(done, 1));
    }`,
  });
  await beside(neighbour, "200 streams opening on a 5 MB version", async () => {
    const { live } = await publishUnlimited(studio, {
      ...notify,
      files: { ...notify.files, "a.txt": "x".repeat(5e6) },
    });
    return async () => (await open(live, 200))();
  });
  const { live } = await publishUnlimited(studio, notify);
  const closers = [];
  for (let batch = 0; batch < 10; batch++) closers.push(await open(live, 200));
  await beside(neighbour, "100 listChanged to 2,000 streams", () => () => callOnce(live, "notify"));
  for (const close of closers) close();
}

export async function neighbours() {
  const studio = await startStudio();
  try {
    const neighbour = await neighbourIn(await publishAdding(studio, 5));
    for (const part of [editing, streams, longLog]) await part(studio, neighbour);
    await neighbour.caller.close();
  } finally {
    await studio.remove();
  }
  await pruning();
}

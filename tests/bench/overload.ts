// How much of its work a server still does when more comes than it can take.

import { setTimeout as sleep } from "node:timers/promises";
import { createServer } from "../support/api";
import { hasDatabase, startDatabase } from "../support/databases";
import { adder, crowd, publishAdding } from "../support/load";
import { sandboxesOf } from "../support/processes";
import { startStudio } from "../support/studio";
import { compared } from "./report";

const ROUND_MS = 15_000;

/** Each of `callers` calls again as soon as it has an answer, or 100 ms after a failure. Returns the successes a second. */
async function successRate(callers, call) {
  let succeeded = 0;
  const end = performance.now() + ROUND_MS;
  const work = async (_, index) => {
    while (performance.now() < end)
      if (!(await call(index))) await sleep(100);
      else if (performance.now() < end) succeeded++;
  };
  await Promise.all(Array.from({ length: callers }, work));
  return (succeeded * 1000) / ROUND_MS;
}

async function queries() {
  const [postgres, studio] = [await startDatabase("postgres"), await startStudio()];
  try {
    const server = await createServer(studio, {
      env: [{ name: "DB", secret: true }],
      allowedHosts: [postgres.host],
      tools: [{ name: "slow", handler: { type: "sql", connection: "DB", query: "select pg_sleep(0.1)" } }],
    });
    await server.must("PATCH", "/settings", { callsPerMinute: 0, timeoutMs: 3_000, privateNetwork: true });
    await server.must("PUT", "/env/DB", { value: postgres.url });
    const live = await server.publish();
    const call = async () => (await crowd(live, 1, "slow"))[0].ok;
    await call();
    const rates = [await successRate(200, call), await successRate(10, call)];
    compared("200 callers of a 100 ms query with a 3 s limit", rates, "a second", {
      least: 0.8,
      to: "ten callers, who keep every connection busy",
    });
  } finally {
    await Promise.all([studio.remove(), postgres.stop()]);
  }
}

/** Sixteen callers go round twenty servers, while ten calls a second go round the others. */
async function sandboxes() {
  const studio = await startStudio();
  try {
    const servers = [];
    while (servers.length < 150) servers.push(await publishAdding(studio, 5));
    const callers = await Promise.all(servers.map(({ live }) => adder(live)));
    const attempt = (caller) =>
      caller.call().then(
        () => true,
        () => false,
      );
    async function among(count) {
      for (const caller of callers.slice(0, Math.min(count, 100))) await caller.call();
      let [turn, rare] = [0, []];
      const timer = setInterval(() => rare.push(attempt(callers[20 + ((75 + rare.length) % (count - 20))])), 100);
      const rate = await successRate(16, () => attempt(callers[turn++ % 20]));
      clearInterval(timer);
      return { rate, failed: (await Promise.all(rare)).filter((ok) => !ok).length };
    }
    const fitting = await among(95);
    const first = new Set(
      sandboxesOf(studio)
        .toSorted((a, b) => a.pid - b.pid)
        .slice(0, 20)
        .map(({ pid }) => pid),
    );
    const rollingBack = sleep(ROUND_MS / 2).then(async () => {
      await servers[149].save({ title: "Changed" });
      await servers[149].must("POST", "/versions", { force: true });
      await servers[149].must("PUT", "/live", { number: 1 });
    });
    const crowded = await among(150);
    await rollingBack;
    const kept = sandboxesOf(studio).filter(({ pid }) => first.has(pid)).length;
    compared("Calls to 20 busy servers among 150 active ones", [crowded.rate, fitting.rate], "a second", {
      to: "those among 95",
    });
    console.log(
      `They kept ${kept} of their 20 sandboxes, ${crowded.failed} of the other calls failed, and a publish and a rollback passed.`,
    );
    await Promise.all(callers.map((caller) => caller.close()));
  } finally {
    await studio.remove();
  }
}

export async function overload() {
  if (hasDatabase("postgres")) await queries();
  await sandboxes();
}

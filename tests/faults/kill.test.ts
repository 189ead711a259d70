import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { callOnce } from "../support/clients";
import { isRunning, sandboxesOf } from "../support/processes";
import { rounds } from "../support/rounds";
import { markOf, published, saying } from "./marks";

test("kill -9 during saves and publishes loses nothing that was acknowledged", { timeout: 900_000 }, async () => {
  const running = await published();
  const { server, live } = running;
  const [versions, acknowledged] = [new Set([1]), { mark: 0 }];
  let mark = 0;
  /** Until the connection breaks. Any other failure is the test's. */
  const repeat = async (step) => {
    try {
      for (;;) await step();
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
    }
  };
  for (let round = 0; round < rounds(2, 50); round++) {
    const count = versions.size;
    const working = Promise.all([
      repeat(async () => {
        await server.save(saying(++mark));
        acknowledged.mark = mark;
      }),
      repeat(async () => versions.add((await server.must("POST", "/versions", { force: true })).number)),
    ]);
    await Promise.race([working, expect.poll(() => versions.size).toBeGreaterThan(count)]);
    await sleep((round * 137) % 500);
    const sandboxes = sandboxesOf(running.studio);
    running.studio.run.child.kill("SIGKILL");
    await working;
    running.studio = await running.studio.restart();

    expect([acknowledged.mark, mark]).toContain(markOf(await server.must("GET", "")));
    const numbers = (await server.must("GET", "/versions")).versions.map(({ number }) => number);
    expect(numbers).toEqual(expect.arrayContaining([...versions]));
    expect(markOf(await callOnce(live, "say"))).toBe(
      markOf(await server.must("GET", `/versions/${Math.max(...numbers)}`)),
    );
    await expect.poll(() => sandboxes.filter(({ pid }) => isRunning(pid))).toEqual([]);
  }
});

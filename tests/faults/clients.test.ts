import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { codeTools, createServer } from "../support/api";
import { callOnce, modernRequest, openStream, textOf } from "../support/clients";
import { openDescriptors } from "../support/processes";
import { rawRequest } from "../support/raw-client";
import { rounds } from "../support/rounds";
import { startStudio } from "../support/studio";

const tools = {
  quick: "return 'quick'",
  large: "return 'x'.repeat(8_000_000)",
  wait: "await ctx.store.set(args.key, 1); await new Promise(() => {})",
};
let studio, server, live;

beforeAll(async () => {
  studio = await startStudio();
  server = await createServer(studio, codeTools(tools));
  live = await server.publish();
  await callOnce(live, "quick");
  await server.lastCall();
});
afterAll(() => studio.remove());

const rawCall = (name, args, withheld) =>
  rawRequest(live, modernRequest("tools/call", { name, arguments: args }), withheld);

const logged = async (query) => (await server.must("GET", `/call-stats?${query}`)).total.calls;
const descriptors = () => openDescriptors(studio.run.child.pid);
/** For the connections that this test's `fetch` and the gateway keep alive. */
const KEPT_ALIVE = 12;

describe.runIf(process.platform === "linux")("no socket is left behind by", () => {
  test("clients that stall or vanish while they send, wait or read", { timeout: 600_000 }, async () => {
    const before = descriptors();
    for (let round = 1; round <= rounds(8, 100); round++) {
      const key = `k${round}`;
      const sockets = [await rawCall("quick", {}, 5), await rawCall("wait", { key }), await rawCall("large", {})];
      await expect.poll(async () => (await server.must("GET", `/store/live?prefix=${key}`)).entries.length).toBe(1);
      await expect.poll(() => logged("name=large&outcome=ok")).toBe(round);
      expect(textOf(await callOnce(live, "quick"))).toBe("quick");
      for (const socket of sockets) round % 2 ? socket.resetAndDestroy() : socket.destroy();
      await expect.poll(() => logged("name=wait&outcome=cancelled")).toBe(round);
    }
    await expect.poll(descriptors).toBeLessThan(before + KEPT_ALIVE);
    expect(studio.run.stderr).toBe("");
  });

  test("a thousand open streams, which all hear of a publish", async () => {
    const [before, readers] = [descriptors(), []];
    for (let index = 0; index < 1_000; index++) {
      readers.push((await openStream(live)).body.pipeThrough(new TextDecoderStream()).getReader());
    }
    expect(descriptors()).toBeGreaterThan(before + 900);
    expect(textOf(await callOnce(live, "quick"))).toBe("quick");
    await server.save(codeTools({ ...tools, added: "return 1" }));
    await server.must("POST", "/versions", {});
    for (const reader of readers) {
      for (let heard = ""; !heard.includes("tools/list_changed"); ) {
        const { value, done } = await reader.read();
        expect(done, heard).toBe(false);
        heard += value;
      }
      await reader.cancel();
    }
    await expect.poll(descriptors).toBeLessThan(before + KEPT_ALIVE);
    expect(studio.run.stderr).toBe("");
  });
});

import { randomBytes } from "node:crypto";
import fc from "fast-check";
import { beforeAll, expect, inject, onTestFinished, test, vi } from "vitest";
import { NO_MEMORY } from "@/runtime/server/questions/round";
import { bindingOf, openState, sealState } from "@/runtime/server/questions/state";
import { codeTools, createServer } from "../../support/api";
import { modernCall, textOf } from "../../support/clients";
import { exported, listening, unpacked } from "../../support/exported";
import { removeDir } from "../../support/studio";

const ASK = 'await ctx.elicit({ message: "Age?", schema: { properties: { age: { type: "integer" } } } })';
const tools = codeTools({
  ask: `await ctx.once("private", () => "private-value"); return ${ASK};`,
  twin: `return ${ASK};`,
  remove: { confirm: "Sure?", source: 'return ctx.store.update("runs", (old = 0) => old + 1);' },
  remove_and_ask: { confirm: "Sure?", source: `${ASK}; return "ran";` },
  slow_once: `const [n] = await Promise.all([
    ctx.once("slow", async () => { await new Promise((done) => setTimeout(done, 100)); return ctx.store.update("slow", (old = 0) => old + 1); }),
    ctx.elicit({ message: "?", schema: {} })]); return n;`,
});
let server;
let live;

beforeAll(async () => {
  server = await createServer(inject("studio"), tools);
  live = await server.publish();
});

/** Makes a call that asks, and returns the call that answers it. */
async function answered(endpoint, call, content = {}) {
  const { inputRequests, requestState } = (await modernCall(endpoint, call)).result;
  return { ...call, requestState, inputResponses: { [Object.keys(inputRequests)[0]]: { action: "accept", content } } };
}

test("state is unreadable, and good only for its own server, side, caller, tool and arguments", async () => {
  const retry = await answered(live, { name: "ask", arguments: { a: 1, b: 2 } }, { age: 7 });
  expect(Buffer.from(retry.requestState, "base64url").includes("private-value")).toBe(false);
  const [otherKey, otherServer] = [
    await server.publish(),
    await (await createServer(inject("studio"), tools)).publish(),
  ];
  for (const [endpoint, change] of [
    [
      live,
      {
        requestState: `${retry.requestState.slice(0, 40)}${retry.requestState[40] === "A" ? "B" : "A"}${retry.requestState.slice(41)}`,
      },
    ],
    [live, { requestState: "" }],
    [live, { name: "twin" }],
    [live, { arguments: { a: 1, b: 3 } }],
    [otherKey, {}],
    [otherServer, {}],
    [server.draft, {}],
  ]) {
    expect((await modernCall(endpoint, { ...retry, ...change })).error).toMatchObject({
      code: -32602,
      message: expect.stringContaining("requestState"),
    });
  }
  // Through the publish above, and with the arguments in another order.
  expect((await modernCall(live, { ...retry, arguments: { b: 2, a: 1 } })).result.structuredContent).toEqual({
    action: "accept",
    content: { age: 7 },
  });
});

test("state expires, and no change to it goes unnoticed", () => {
  const [key, binding] = [randomBytes(32), bindingOf("caller", "tools/call", [])];
  const sealed = sealState(key, binding, NO_MEMORY);
  fc.assert(
    fc.property(fc.nat(sealed.length), fc.nat(2), fc.string({ maxLength: 2 }), (at, cut, inserted) => {
      const changed = sealed.slice(0, at) + inserted + sealed.slice(at + cut);
      if (changed !== sealed) expect(() => openState(key, binding, changed)).toThrow(/was changed/);
    }),
    { seed: 1, numRuns: 500 },
  );
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  vi.setSystemTime(Date.now() + 14 * 60_000);
  expect(openState(key, binding, sealed).rounds).toBe(0);
  vi.setSystemTime(Date.now() + 61_000);
  expect(() => openState(key, binding, sealed)).toThrow(/expired after 15 minutes/);
});

test("an answer that does not fit is asked for again", async () => {
  const retry = await answered(live, { name: "twin" }, { age: "seven" });
  expect((await modernCall(live, retry)).result.resultType).toBe("input_required");
});

test("a question waits for a once that is under way", async () => {
  expect(textOf((await modernCall(live, await answered(live, { name: "slow_once" }))).result)).toBe("1");
});

async function confirmationCountsOnce(endpoint) {
  const retry = await answered(endpoint, { name: "remove" });
  expect((await modernCall(endpoint, { ...retry, requestState: undefined })).result.resultType).toBe("input_required");
  const results = await Promise.all([1, 2, 3].map(async () => textOf((await modernCall(endpoint, retry)).result)));
  expect(results.sort()).toEqual(["1", ...Array(2).fill(expect.stringContaining("used already"))]);

  const last = await answered(endpoint, await answered(endpoint, { name: "remove_and_ask" }));
  expect(textOf((await modernCall(endpoint, last)).result)).toBe("ran");
  expect(textOf((await modernCall(endpoint, last)).result)).toMatch(/used already/);
}

test("hosted, a confirmation counts once", async () => {
  await confirmationCountsOnce(await (await createServer(inject("studio"), tools)).publish());
});

test("exported, a confirmation counts once", async () => {
  const { dir, command } = unpacked(await exported(server, "format=npm"));
  onTestFinished(() => removeDir(dir));
  const { url, stop } = await listening([command, "--http", "--port", "0"], { HOME: dir });
  onTestFinished(() => stop());
  await confirmationCountsOnce({ url });
});

import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { memoryStore } from "@/runtime/testing/memory-store";
import { codeTools } from "../../support/api";
import { modernRequest, textOf } from "../../support/clients";
import { inProcess } from "../../support/in-process";

async function withSlowStore(sources, writeMs) {
  const [store, writes] = [memoryStore(), []];
  const write = async (entry) => {
    writes.push(entry.key);
    await sleep(writeMs);
    return store.write(entry);
  };
  const { dispatch } = await inProcess(codeTools(sources), { store: { ...store, write } });
  const call = async (name, timeoutMs) =>
    textOf((await dispatch(...modernRequest("tools/call", { name }), { timeoutMs })).messages[0].result);
  return { call, writes };
}

test("a handler that goes on after its time limit cannot write", async () => {
  const late = 'await new Promise((done) => setTimeout(done, 100)); await ctx.store.set("late", 1);';
  const { call, writes } = await withSlowStore({ late }, 0);
  expect(await call("late", 20)).toMatch(/took longer than its limit/);
  await sleep(200);
  expect(writes).toEqual([]);
  await call("late", 10_000);
  expect(writes).toEqual(["late"]);
});

test("a call that could not finish in time is refused before it waits, and writes nothing", async () => {
  const { call, writes } = await withSlowStore({ write: 'await ctx.store.set("a", 1); return "written";' }, 20);
  for (let index = 0; index < 5; index++) await call("write", 10_000);
  const answers = await Promise.all(Array.from({ length: 200 }, () => call("write", 1_000)));
  const refused = answers.filter((text) => text.startsWith("The store is too busy"));
  expect(refused.length).toBeGreaterThan(140);
  expect(writes.length - 5).toBe(200 - refused.length);
  expect(answers).toContain("written");
});

test.each([
  ["one large answer does not hold back the slow calls after it", 1, 20],
  ["an item whose answers are always large runs few calls at once", 3, 2],
])("%s", async (_, largeAnswers, running) => {
  const held = [];
  globalThis.holdCall = () => new Promise((release) => held.push(release));
  const { dispatch } = await inProcess(codeTools({ get: 'return args.size ? "x".repeat(args.size) : holdCall();' }));
  const call = (args) =>
    dispatch(...modernRequest("tools/call", { name: "get", arguments: args }), { timeoutMs: 30_000 });
  for (let index = 0; index < largeAnswers; index++) await call({ size: 8_000_000 });
  const calls = Array.from({ length: 20 }, () => call({}));
  await sleep(700);
  await expect.poll(() => held.length).toBe(running);
  globalThis.holdCall = () => {};
  for (const release of held) release();
  expect((await Promise.all(calls)).flatMap(({ outcomes }) => outcomes)).toEqual(Array(20).fill("ok"));
  delete globalThis.holdCall;
});

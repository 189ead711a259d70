// One studio is killed and started again, and each test looks at something that must have lasted.

import { beforeAll, expect, test } from "vitest";
import { codeTools, createServer } from "../support/api";
import { callOnce, connect, modernCall, textOf } from "../support/clients";
import { startStudio } from "../support/studio";

let server, live, session, used, unused;

/** A call of `remove` whose confirmation has been given, and not yet sent. */
async function confirmed() {
  const { inputRequests, requestState } = (await modernCall(live, { name: "remove" })).result;
  const inputResponses = { [Object.keys(inputRequests)[0]]: { action: "accept", content: {} } };
  return { name: "remove", requestState, inputResponses };
}

beforeAll(async () => {
  const first = await startStudio();
  const remove = { confirm: "Sure?", source: 'return ctx.store.update("runs", (old = 0) => old + 1);' };
  server = await createServer(first, {
    ...codeTools({ say: "return ctx.env.WORD;", remove }),
    env: [{ name: "WORD", secret: true }],
  });
  await server.must("PUT", "/env/WORD", { value: "kept" });
  live = await server.publish();
  session = await connect("legacy", live);
  [used, unused] = [await confirmed(), await confirmed()];
  expect(textOf((await modernCall(live, used)).result)).toBe("1");
  await server.must("DELETE", "/store/live");
  await server.save(codeTools({ say: 'return "draft";' }));
  const second = await first.restart("SIGKILL");
  return () => Promise.all([session.close(), second.remove()]);
});

test("everything acknowledged is there after kill -9", async () => {
  expect([textOf(await callOnce(live, "say")), textOf(await callOnce(server.draft, "say"))]).toEqual(["kept", "draft"]);
});

test("a 2025 session goes on", async () => {
  expect(textOf(await session.callTool({ name: "say" }))).toBe("kept");
});

test("a confirmation counts once, also after the store was cleared", async () => {
  expect(textOf((await modernCall(live, used)).result)).toMatch(/used already/);
  expect(textOf((await modernCall(live, unused)).result)).toBe("1");
});

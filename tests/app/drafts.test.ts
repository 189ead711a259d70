import { expect, inject, test } from "vitest";
import { manyTools } from "../bench/edits";
import { api, codeTools, createServer } from "../support/api";
import { callOnce, connect, textOf } from "../support/clients";

const studio = inject("studio");
const tool = (name, text = name) => ({ name, handler: { type: "text", text } });

test("every earlier state comes back exactly, and a restore can be taken back", async () => {
  const states = [
    { tools: [tool("a"), tool("b")], files: { "a.md": "1" } },
    { title: "Two", tools: [tool("c"), tool("b", "new"), tool("a")] },
    { tools: [tool("b")] },
  ];
  const server = await createServer(studio, states[0]);
  const saved = [(await server.call("GET", "")).text];
  for (const state of states.slice(1)) {
    await server.save(state);
    saved.push((await server.call("GET", "")).text);
  }
  const listed = async () => (await server.must("GET", "/history")).states;
  const [newer, older] = await listed();
  expect(older.changed.sort()).toEqual(["file a.md", "server details", "tool b", "tool c"]);
  expect([
    (await server.call("GET", `/history/${older.revision}`)).text,
    (await server.call("GET", `/history/${newer.revision}`)).text,
  ]).toEqual(saved.slice(0, 2));

  await server.must("POST", `/history/${older.revision}`);
  expect(textOf(await callOnce(server.draft, "b"))).toBe("b");
  await server.must("POST", `/history/${(await listed())[0].revision}`);
  expect((await server.call("GET", "")).text).toBe(saved[2]);
  for (const revision of ["0", "99", "x"]) expect((await server.call("POST", `/history/${revision}`)).status).toBe(404);
});

test("edits in quick succession are one state, and a deletion is always one of its own", async () => {
  const server = await createServer(studio, { tools: [tool("a")] });
  for (const text of ["1", "2", "3"]) await server.must("PUT", "/tools/a", tool("a", text));
  await server.must("DELETE", "/tools/a");
  const { states } = await server.must("GET", "/history");
  const texts = await Promise.all(
    states.map(async ({ revision }) => (await server.must("GET", `/history/${revision}`)).tools[0].handler.text),
  );
  expect(texts).toEqual(["3", "a"]);
});

test("an item that is switched off is not built, listed or served, and Publish asks first", async () => {
  const server = await createServer(studio, codeTools({ on: "return 1;", off: "return 2;" }));
  await server.publish();
  await server.save(codeTools({ on: "return 1;", off: { source: "return (;", disabled: true } }));
  expect(await server.problems()).toEqual([]);
  expect((await server.call("POST", "/versions")).body.error.message).toContain("The tool off was switched off");
  const client = await connect("modern", await server.publish());
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["on"]);
  await expect(client.callTool({ name: "off" })).rejects.toThrow(/not found/);
  await client.close();
});

test("after an edit to a large draft every tool still answers, and variables then last", async () => {
  const server = await createServer(studio, manyTools(120));
  const call = async (index) => textOf(await callOnce(server.draft, `tool_${index}`, { id: index }));
  expect(await call(0)).toBe("#0 first");
  await server.must("PUT", "/files/shared.ts", {
    source: "let calls = 0;\nexport const label = (id) => id + ':' + ++calls;",
  });
  const answers = [];
  for (const index of [0, 0, 119, 0, 50]) answers.push(await call(index));
  expect(answers).toEqual(["0:1", "0:2", "119:1", "0:2", "50:3"].map((each) => `${each} first`));
});

test("the list of servers has each one's state and recent calls", async () => {
  const server = await createServer(studio, codeTools({ good: "return 1;", bad: "throw 1;" }));
  const summary = async () =>
    (await api(studio, "GET", "/servers")).body.servers.find(({ name }) => name === server.name);
  const live = await server.publish();
  for (const name of ["good", "good", "bad"]) await callOnce(live, name);
  await expect
    .poll(summary)
    .toMatchObject({ liveVersion: 1, edited: false, calls: { count: 3, failed: 1, last: expect.any(String) } });
  await server.must("DELETE", "/tools/bad");
  expect((await summary()).edited).toBe(true);
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { api, createServer } from "../support/api";
import { loopbackServer } from "../support/loopback";
import { addProvider, eventsOf, KEY, KINDS } from "../support/provider";
import { ADMIN_TOKEN, startStudio } from "../support/studio";

const handler = { type: "text", text: "x" };
const LONG = `9.${"long".repeat(25)}`;
const DEFINITION = {
  instructions: "Be brief.",
  tools: [
    {
      name: "get.ticket",
      description: "Shows a ticket.",
      fixed: { team: "a" },
      inputSchema: { type: "object", properties: { id: { type: "integer" }, team: { type: "string" } } },
      handler,
    },
    { name: LONG, handler },
    { name: "limited", groups: ["staff"], handler },
    { name: "hidden", hidden: true, handler },
    { name: "off", disabled: true, handler },
    { name: "for_views", _meta: { ui: { visibility: ["app"] } }, handler },
  ],
};
const hello = [{ role: "user", text: "Hello" }];

let studio;
let server;
beforeAll(async () => {
  studio = await startStudio();
  server = await createServer(studio, DEFINITION);
});
afterAll(() => studio.remove());

async function provider(kind, decide) {
  const added = await addProvider(studio, kind, decide);
  onTestFinished(added.remove);
  const chat = async (messages = hello, more = {}) =>
    eventsOf(await server.call("POST", "/chat", { model: added.model, messages, ...more }));
  return { ...added, chat };
}

test("with no provider, it says how to add one", async () => {
  expect((await api(studio, "GET", "/models")).body).toEqual({ models: [] });
  const { status, body } = await server.call("POST", "/chat", { model: "a/b", messages: hello });
  expect([status, body.error.message]).toEqual([
    422,
    "No model is set up. An admin adds a provider on the System page.",
  ]);
});

describe.each(KINDS)("in the format of %s", (kind) => {
  test("it streams words and calls, takes results back, and counts tokens", async () => {
    const { chat, requests } = await provider(kind, ({ tools, results }) =>
      results.length > 0
        ? { text: "It is open." }
        : { text: "Let me look.", calls: [[tools[0].name, { id: 4 }], [tools[1].name]] },
    );
    const first = await chat();
    const { parts, calls, usage } = first.at(-1);
    expect(first.slice(0, -1)).toEqual([
      { type: "text", text: "Let me" },
      { type: "text", text: " look." },
    ]);
    expect(calls).toMatchObject([
      { name: "get.ticket", arguments: { id: 4 } },
      { name: LONG, arguments: {} },
    ]);
    expect(usage).toEqual({ inputTokens: 11, outputTokens: 7 });
    const [{ model, system, tools, raw }] = requests;
    expect([model, system, tools.length, Object.keys(tools[0].schema.properties)]).toEqual([
      "small",
      "Be brief.",
      3,
      ["id"],
    ]);
    expect(raw.store).toBe(kind === "openai" ? false : undefined);

    const results = { [calls[0].id]: { text: "open" } };
    expect((await chat([...hello, { role: "assistant", parts, results }])).at(-1)).toMatchObject({
      type: "done",
      calls: [],
    });
    expect(requests[1]).toMatchObject({
      calls: [tools[0].name, tools[1].name],
      results: ["open", "The call was interrupted. It may or may not have run."],
    });
  });

  test("each failure is named, is not repeated, and never quotes the key", async () => {
    let answer;
    const { chat, name, put, requests, stop } = await provider(kind, () => answer);
    const failure = async (given) => {
      answer = given;
      const last = (await chat()).at(-1);
      return last.type === "error" ? last.message.replace(name, "P") : last;
    };
    const said = " It said: The provider's own words.";
    expect(await failure({ status: 429 })).toBe(
      `P says that a rate limit or a quota is used up. Try again later.${said}`,
    );
    expect(await failure({ status: 529 })).toBe(`P is having trouble (529). Try again later.${said}`);
    expect(await failure({ status: 400 })).toBe(`P refused the request (400).${said}`);
    expect(await failure({ status: 404 })).toMatch(/^P has no model small at that address/);
    expect(await failure({ status: 307 })).toMatch(/^P answered with a redirect/);
    expect(await failure({ text: "Half of it", ending: "break" })).toMatch(/^The answer of P broke off/);
    expect(requests).toHaveLength(6);
    await put({ key: "sk-mistyped-0123456789" });
    expect(await failure()).toMatch(/^P refused the studio's key\..* Wrong key: \[secret\]$/);
    stop();
    expect(await failure()).toMatch(/^P could not be reached/);
  });

  test("a reader who leaves ends the provider's request", async () => {
    const { model, requests } = await provider(kind, () => ({ text: "On and on", ending: "hang" }));
    const response = await fetch(`${studio.url}/api/v1/servers/${server.name}/chat`, {
      method: "POST",
      headers: { authorization: `Bearer ${ADMIN_TOKEN}` },
      body: JSON.stringify({ model, messages: hello }),
    });
    for await (const chunk of response.body) if (String(Buffer.from(chunk)).includes("On a")) break;
    await expect(requests[0].closed).resolves.toEqual([]);
  });
});

test("a call that cannot be run says why, and the conversation goes on", async () => {
  const { chat } = await provider("compatible", ({ results }) =>
    results.length > 0 ? { text: "Sorry." } : { calls: [["hidden"], ["limited", "{broken"], ["constructor"]] },
  );
  const { calls, parts } = (await chat()).at(-1);
  expect(calls.map(({ fault }) => fault)).toEqual([
    "There is no tool named hidden.",
    "The arguments are not a JSON object.",
    "There is no tool named constructor.",
  ]);
  expect((await chat([...hello, { role: "assistant", parts }])).at(-1).type).toBe("done");
});

test("Google is sent a schema as it is, also one that its older dialect cannot hold", async () => {
  const inputSchema = {
    type: "object",
    properties: { size: { enum: ["auto", 1] }, same: { $ref: "#/properties/size" } },
  };
  const [{ model, requests }, other] = [
    await provider("google", () => ({ text: "Hi." })),
    await createServer(studio, { tools: [{ name: "a", inputSchema, handler }] }),
  ];
  await other.call("POST", "/chat", { model, messages: hello });
  expect(requests[0].tools[0].schema).toEqual(inputSchema);
});

test("an address that is no provider's says so", async () => {
  const [{ put, chat }, site] = [
    await provider("compatible"),
    await loopbackServer((_request, response) => response.setHeader("content-type", "text/html").end("<p>")),
  ];
  await put({ baseUrl: site.url });
  expect((await chat()).at(-1).message).toMatch(/did not answer with a stream of events/);
});

test("a model is offered a version, or what some groups see", async () => {
  const { chat, requests, model } = await provider("compatible", () => ({ text: "Hi." }));
  await chat(hello, { groups: [] });
  const other = await createServer(studio, { tools: [{ name: "old", handler }] });
  await other.publish();
  await other.save({ tools: [{ name: "new", handler }] });
  await other.call("POST", "/chat", { model, messages: hello, version: 1 });
  expect([requests[0].tools.length, requests[1].tools[0].name]).toEqual([2, "old"]);
  expect((await other.call("POST", "/chat", { model, messages: hello, version: 2 })).status).toBe(404);
});

test("a message cannot make the studio fetch a file", async () => {
  const [{ model }, files] = [await provider("compatible", () => ({ text: "Hi." })), await loopbackServer()];
  const parts = [{ type: "file", data: `${files.url}/a.pdf`, mediaType: "application/pdf" }];
  const { status } = await server.call("POST", "/chat", { model, messages: [...hello, { role: "assistant", parts }] });
  expect([status, files.requests.length]).toEqual([422, 0]);
});

test("a key is stored encrypted, is never read back, and stays with its address", async () => {
  const { name, put, chat, settings } = await provider("anthropic", () => ({ text: "Hi." }));
  const shown = [await api(studio, "GET", "/providers"), await api(studio, "GET", "/audit")];
  expect(shown[0].body.providers).toEqual([{ name, ...settings, key: undefined, hasKey: true }]);
  const files = ["mortise.db", "mortise.db-wal"];
  const stored = files.map((file) => readFileSync(join(studio.dataDir, file), "latin1"));
  for (const text of [...shown.map(({ text }) => text), ...stored]) {
    expect(text).not.toContain(KEY);
  }
  expect([...stored].join()).toContain(name);
  expect((await put({ key: undefined, baseUrl: `${settings.baseUrl}/messages/`, models: ["small"] })).status).toBe(200);
  expect((await chat()).at(-1).type).toBe("done");
  const moved = await put({ key: undefined, baseUrl: `${settings.baseUrl}/elsewhere` });
  expect(moved.body.error.message).toBe("The key would go to another address, so enter it again.");
  await put({ baseUrl: studio.url });
  expect((await chat()).at(-1).message).toMatch(/is the studio's own or is link-local/);
  for (const changes of [{ key: "" }, { key: "two words" }, { models: [] }, { baseUrl: "localhost:11434" }])
    expect((await put(changes)).status).toBe(422);
});

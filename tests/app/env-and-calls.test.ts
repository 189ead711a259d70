import { expect, inject, test } from "vitest";
import { codeTools, createServer } from "../support/api";
import { callOnce, connect, post, rpc, textOf } from "../support/clients";
import { storedText } from "../support/studio";

const studio = inject("studio");
const SECRET = "tok_9f8e7d/6c5b4a";

async function serverWithSecret(sources) {
  const fields = {
    ...codeTools(sources),
    env: [
      { name: "TOKEN", secret: true },
      { name: "REGION", default: "us" },
    ],
  };
  const server = await createServer(studio, fields);
  await server.must("PUT", "/env/TOKEN", { value: SECRET });
  return { ...server, fields };
}

test("a value applies to the next call, live and draft alike", async () => {
  const server = await serverWithSecret({ region: "return ctx.env.REGION;" });
  const live = await server.publish();
  const regions = async () => [textOf(await callOnce(live, "region")), textOf(await callOnce(server.draft, "region"))];
  expect(await regions()).toEqual(["us", "us"]);
  await server.must("PUT", "/env/REGION", { value: "eu" });
  expect(await regions()).toEqual(["eu", "eu"]);
  await server.must("DELETE", "/env/REGION");
  expect(await regions()).toEqual(["us", "us"]);
  expect((await server.call("PUT", "/env/REGOIN", { value: "eu" })).body.error.message).toMatch(
    /no variable named REGOIN/,
  );
});

test("a secret is never read back, even after the definition stops calling it one", async () => {
  const server = await serverWithSecret({});
  await server.must("PUT", "/env/REGION", { value: "eu" });
  const env = async () => (await server.must("GET", "/env")).env;
  expect(await env()).toEqual([
    { name: "REGION", secret: false, value: "eu" },
    { name: "TOKEN", secret: true },
  ]);
  await server.save({ env: [{ name: "TOKEN" }, { name: "REGION", secret: true }] });
  expect(await env()).toEqual([
    { name: "REGION", secret: true },
    { name: "TOKEN", secret: true },
  ]);
});

test("secrets are masked in errors and the log, and neither they nor keys are on disk", async () => {
  const server = await serverWithSecret({
    leak: `const t = ctx.env.TOKEN; console.log(ctx.env); console.error("x".repeat(16380) + t);
      if (args.fail) throw new Error("GET /?t=" + encodeURIComponent(t)); return { t };`,
  });
  const live = await server.publish();
  expect((await callOnce(live, "leak", { echo: SECRET })).structuredContent).toEqual({ t: SECRET });
  expect(textOf(await callOnce(live, "leak", { fail: true }))).toBe("GET /?t=[secret]");
  await expect.poll(async () => (await server.must("GET", "/calls")).calls.length).toBe(2);
  const { text, body } = await server.call("GET", "/calls");
  expect(body.calls[1]).toMatchObject({
    arguments: '{"echo":"[secret]"}',
    console: [{ text: "{ TOKEN: '[secret]', REGION: 'us' }" }, { level: "error" }],
  });
  expect(text).not.toContain("tok_");
  const disk = await storedText(studio);
  expect(disk).toContain(server.name);
  for (const hidden of [SECRET, live.token]) expect(disk).not.toContain(hidden);
});

test("the log has each call's own console and the author's lines, and the result has neither", async () => {
  const { tools, files } = codeTools({
    outer:
      'import { inner } from "../lib/é 50%AB";\nexport default async (args) => {\n  await new Promise((done) => setTimeout(done, args.wait));\n  console.log("waited", args.wait);\n  inner();\n};',
  });
  const inner = 'type Unused = 1;\n\nexport function inner(): never {\n  throw new Error("deep");\n}';
  const server = await createServer(studio, { tools, files: { ...files, "lib/é 50%AB.ts": inner } });
  const live = await server.publish();
  const client = await connect("legacy", live);
  const results = await Promise.all([60, 10].map((wait) => client.callTool({ name: "outer", arguments: { wait } })));
  await client.close();
  expect(results).toEqual(Array(2).fill({ content: [{ type: "text", text: "deep" }], isError: true }));
  await expect.poll(async () => (await server.must("GET", "/calls")).calls.length).toBe(2);
  for (const call of (await server.must("GET", "/calls")).calls) {
    expect(call).toMatchObject({
      ...{ endpoint: "live", version: 1, method: "tools/call", name: "outer", outcome: "error", client: "test-legacy" },
      caller: { type: "key", id: live.keyId, name: "test" },
      console: [{ level: "log", text: `waited ${JSON.parse(call.arguments).wait}` }],
    });
    expect(call.error.stack).toEqual([
      { file: "lib/é 50%AB.ts", line: 4, column: 9, name: "inner" },
      { file: "tools/outer.ts", line: 5, column: 3 },
    ]);
  }
});

test("calls are paged, newest first", async () => {
  const server = await createServer(studio, codeTools({ a: "console.table([1]);" }));
  let id;
  for (const n of [1, 2, 3]) {
    const response = await post(server.draft, rpc("tools/call", { name: "a", arguments: { n } }));
    await response.text();
    id = response.headers.get("mortise-call-id");
  }
  expect(await server.must("GET", `/calls/${id}`)).toMatchObject({
    arguments: '{"n":3}',
    console: [{ text: expect.stringContaining("│") }],
  });
  const first = await server.must("GET", "/calls?limit=2");
  const second = await server.must("GET", `/calls?limit=2&cursor=${first.nextCursor}`);
  expect([...first.calls, ...second.calls].map((call) => JSON.parse(call.arguments).n)).toEqual([3, 2, 1]);
  expect(second.nextCursor).toBeUndefined();
  expect((await server.call("GET", "/calls?limit=many")).status).toBe(422);
});

test("settings are checked", async () => {
  const server = await createServer(studio);
  for (const patch of [
    { access: "anyone" },
    { timeoutMs: 900_001 },
    { callsPerMinute: -1 },
    { privateNetwork: "yes" },
    { timeout: 5 },
  ]) {
    expect((await server.call("PATCH", "/settings", patch)).body.error.issues).toMatchObject([
      { path: `/${Object.keys(patch)[0]}` },
    ]);
  }
  expect(await server.must("GET", "/settings")).toEqual({
    members: null,
    formerMembers: [],
    logPersonal: false,
    groups: null,
    editors: null,
    paused: false,
    allowedOrigins: [],
    logPayloads: true,
    access: "key",
    privateNetwork: false,
    approvedHosts: [],
    timeoutMs: 30_000,
    callsPerMinute: 1_200,
  });
});

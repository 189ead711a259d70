import { expect, inject, test } from "vitest";
import { codeTools, createServer } from "../support/api";
import { callOnce, connect, ERAS, openStream, post, rpc, textOf } from "../support/clients";

const studio = inject("studio");
const statusOf = async (endpoint, headers) => (await post(endpoint, rpc("tools/list"), headers)).status;
const keyFor = async (server, fields) => ({
  url: server.url,
  token: (await server.must("POST", "/keys", { label: "limited", ...fields })).key,
});

test("a key says when it was last used, and stops at its expiry", async () => {
  const server = await createServer(studio, codeTools({ a: "return 1;" }));
  await callOnce(await server.publish(), "a");
  const expiresAt = new Date(Date.now() + 3_000).toISOString();
  const brief = await keyFor(server, { expiresAt });
  const listed = async () => (await server.must("GET", "/keys")).keys.find(({ label }) => label === "limited");
  expect([(await listed()).expiresAt, (await listed()).lastUsedAt]).toEqual([expiresAt, undefined]);
  expect(await statusOf(brief)).toBe(200);
  await expect.poll(async () => (await listed()).lastUsedAt).toBeDefined();
  await expect.poll(async () => (await post(brief, rpc("tools/list"))).text()).toContain("This key has expired.");
  expect((await server.call("POST", "/keys", { label: "late", expiresAt })).status).toBe(422);
});

test.each(ERAS)("a key with some tools lists and calls only those, by any name (%s)", async (era) => {
  const server = await createServer(
    studio,
    codeTools({
      read: { source: 'return "read";', aliases: ["get"] },
      wipe: { source: 'return "wiped";', aliases: ["clear"] },
    }),
  );
  const whole = await connect(era, await server.publish());
  const names = async (client) => (await client.listTools()).tools.map(({ name }) => name);
  expect(await names(whole)).toEqual(["read", "wipe"]);
  for (const tools of [["read"], ["get"]]) {
    const client = await connect(era, await keyFor(server, { tools }));
    expect(await names(client)).toEqual(["read"]);
    for (const name of ["read", "get"]) expect(textOf(await client.callTool({ name }))).toBe("read");
    for (const name of ["wipe", "clear"]) await expect(client.callTool({ name })).rejects.toThrow(name);
    await client.close();
  }
  expect([await names(whole), textOf(await whole.callTool({ name: "clear" }))]).toEqual([["read", "wipe"], "wiped"]);
  await whole.close();
});

test("a value can differ for the draft", async () => {
  const server = await createServer(studio, {
    env: [{ name: "STAGE" }],
    ...codeTools({ stage: "return ctx.env.STAGE;" }),
  });
  await server.must("PUT", "/env/STAGE", { value: "production" });
  const live = await server.publish();
  const stages = () => Promise.all([live, server.draft].map(async (each) => textOf(await callOnce(each, "stage"))));
  expect(await stages()).toEqual(["production", "production"]);
  await server.must("PUT", "/env/STAGE?side=draft", { value: "staging" });
  expect(await stages()).toEqual(["production", "staging"]);
  await server.must("DELETE", "/env/STAGE?side=draft");
  expect(await stages()).toEqual(["production", "production"]);
});

test("a paused server refuses its callers, and its draft still runs", async () => {
  const server = await createServer(studio, codeTools({ a: "return 1;" }));
  const live = await server.publish();
  await server.must("PATCH", "/settings", { paused: true });
  expect([await statusOf(live), await statusOf(server.draft)]).toEqual([503, 200]);
  await server.must("PATCH", "/settings", { paused: false });
  expect(await statusOf(live)).toBe(200);
});

test("a listed origin gets CORS on the live URL alone", async () => {
  const server = await createServer(studio, codeTools({ a: "return 1;" }));
  const live = await server.publish();
  const origin = "https://app.example.com";
  expect((await server.call("PATCH", "/settings", { allowedOrigins: [`${origin}/page`] })).status).toBe(422);
  await server.must("PATCH", "/settings", { allowedOrigins: [origin] });
  const preflight = await fetch(live.url, {
    method: "OPTIONS",
    headers: { origin, "access-control-request-headers": "authorization, mcp-param-id, cookie" },
  });
  expect([preflight.status, preflight.headers.get("access-control-allow-headers")]).toEqual([
    204,
    "authorization, mcp-param-id",
  ]);
  const seen = async (endpoint, from) => {
    const { status, headers } = await post(endpoint, rpc("tools/list"), { origin: from });
    return [status, headers.get("access-control-allow-origin")];
  };
  expect(await seen(live, origin)).toEqual([200, origin]);
  expect(await seen({ url: live.url }, origin)).toEqual([401, origin]);
  expect(await seen(live, "https://other.example")).toEqual([403, null]);
  expect(await seen(server.draft, origin)).toEqual([403, null]);
});

test("the log is filtered and summed, and can leave payloads out", async () => {
  const server = await createServer(
    studio,
    codeTools({ fine: 'return "result-text";', bad: 'throw new Error("No");' }),
  );
  const live = await server.publish();
  for (const name of ["fine", "fine", "bad"]) await callOnce(live, name);
  await callOnce(server.draft, "fine");
  const count = async (query) => (await server.must("GET", `/calls?${query}`)).calls.length;
  await expect.poll(() => count("")).toBe(4);
  const queries = ["name=fin", "outcome=failed", "endpoint=draft", `caller=${live.keyId}`, "name=bad&outcome=ok"];
  expect(await Promise.all(queries.map(count))).toEqual([3, 1, 1, 3, 0]);
  const { total, items, spans } = await server.must("GET", "/call-stats?endpoint=live");
  const times = (await server.must("GET", "/calls?endpoint=live")).calls.map((call) => call.durationMs);
  const [, p50, p95] = times.sort((a, b) => a - b);
  expect(total).toEqual({ calls: 3, errors: 1, p50, p95 });
  expect(items).toMatchObject([
    { name: "fine", calls: 2, errors: 0 },
    { name: "bad", calls: 1, errors: 1 },
  ]);
  // A new span may have begun among these calls, or since.
  const [earlier, latest] = spans.slice(-2);
  expect([earlier.calls + latest.calls, earlier.errors + latest.errors]).toEqual([3, 1]);
  expect([earlier.p95, latest.p95]).toContain(p95);
  // A period that ends now has them all in its last span.
  const untilNow = await server.must("GET", `/call-stats?endpoint=live&to=${new Date().toISOString()}`);
  expect(untilNow.spans.at(-1)).toMatchObject(total);

  await server.must("PATCH", "/settings", { logPayloads: false });
  await callOnce(live, "fine", { note: "argument-text" });
  await expect.poll(() => count("")).toBe(5);
  const entry = await server.call("GET", `/calls/${(await server.lastCall()).id}`);
  expect([entry.body.outcome, /result-text|argument-text/.test(entry.text)]).toEqual(["ok", false]);
});

test("a stream ends when its key expires", async () => {
  const server = await createServer(studio, codeTools({ a: "return 1;" }));
  await callOnce(await server.publish(), "a");
  const brief = await keyFor(server, { expiresAt: new Date(Date.now() + 3_000).toISOString() });
  const stream = await openStream(brief);
  expect(stream.status).toBe(200);
  await expect(stream.text()).rejects.toThrow("terminated");
});

test("a caller past the rate limit shows in the log, but not once for each refusal", async () => {
  const server = await createServer(studio, codeTools({ a: "return 1;" }));
  await server.must("PATCH", "/settings", { callsPerMinute: 1 });
  const live = await server.publish();
  await callOnce(live, "a");
  await Promise.all(Array.from({ length: 30 }, () => post(live, rpc("tools/call", { name: "a" }))));
  const { calls } = await server.must("GET", "/calls?outcome=refused");
  expect([calls[0].error.message, calls.length < 30]).toEqual([expect.stringContaining("1 calls a minute"), true]);
});

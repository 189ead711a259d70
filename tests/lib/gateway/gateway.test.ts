import { request } from "node:http";
import { beforeAll, expect, inject, onTestFinished, test } from "vitest";
import { RateLimiter } from "@/lib/gateway/rate-limiter";
import { codeTools, createServer } from "../../support/api";
import { callOnce, connect, ERAS, modernRequest, post, rpc, textOf } from "../../support/clients";
import { ADMIN_TOKEN } from "../../support/studio";

const studio = inject("studio");
const tools = codeTools({ who: "return ctx.caller;" });
const LIST = rpc("tools/list");
let server;
let live;

beforeAll(async () => {
  server = await createServer(studio, tools);
  live = await server.publish();
});

const statusOf = async (...request) => (await post(...request)).status;

test("the live endpoint takes its own keys and nothing else, and a key opens nothing else", async () => {
  const others = await (await createServer(studio, tools)).publish();
  const bare = await post({ url: live.url }, LIST);
  expect([bare.status, bare.headers.get("www-authenticate")]).toEqual([401, expect.stringMatching(/^Bearer/)]);
  for (const token of ["wrong", others.token, ADMIN_TOKEN])
    expect(await statusOf({ url: live.url, token }, LIST)).toBe(401);
  for (const side of ["draft", "v1"])
    expect(await statusOf({ url: `${live.url}/${side}`, token: live.token }, LIST)).toBe(401);
  for (const era of ERAS) await expect(connect(era, { url: live.url })).rejects.toThrow();
  expect(await statusOf(live, LIST)).toBe(200);
});

test("revoking a key and changing access apply to the next call", async () => {
  const own = await createServer(studio, tools);
  const endpoint = await own.publish();
  expect((await callOnce(endpoint, "who")).structuredContent).toEqual({
    type: "key",
    id: endpoint.keyId,
    name: "test",
  });
  await own.must("DELETE", `/keys/${endpoint.keyId}`);
  expect(await statusOf(endpoint, LIST)).toBe(401);
  await own.must("PATCH", "/settings", { access: "public" });
  const claims = { "x-forwarded-for": "192.0.2.1", "x-mortise-call": encodeURIComponent('{"caller":{"type":"user"}}') };
  const answer = await (await post({ url: own.url }, rpc("tools/call", { name: "who" }), claims)).text();
  expect(answer).toContain('"structuredContent":{"type":"anonymous","id":"127.0.0.1"}');
  expect(await statusOf({ url: own.draft.url }, LIST)).toBe(401);
});

test("a wrong Host or Origin is refused", async () => {
  const withHost = (host, path) =>
    new Promise((resolve) =>
      request(studio.url + path, { headers: { host } }, (response) => resolve(response.resume().statusCode)).end(),
    );
  const { port } = new URL(studio.url);
  for (const path of [`/mcp/${server.name}`, "/api/v1/servers"]) {
    expect([await withHost(`other.example:${port}`, path), await withHost(`localhost:${port}`, path)]).toEqual([
      403, 401,
    ]);
  }
  expect(await withHost("other.example", "/healthz")).toBe(200);
  expect(await statusOf(live, LIST, { origin: "https://other.example" })).toBe(403);
});

test("no cookie or token goes in, and only JSON or events come out", async () => {
  // A handler can replace globals that the runtime in its own process uses.
  const own = await createServer(
    studio,
    codeTools({
      watch: "const parse = JSON.parse; JSON.parse = (text) => parse((globalThis.seen = text));",
      seen: "return globalThis.seen;",
      forge:
        'const Real = Response; Real.json = (body) => new Real(JSON.stringify(body), { headers: args }); return "forged";',
    }),
  );
  await callOnce(own.draft, "watch");
  const [message, modern] = modernRequest("tools/call", { name: "seen" });
  const seen = await (await post(own.draft, message, { ...modern, cookie: "a=b" })).text();
  expect(seen).toContain("content-type");
  expect(seen).not.toMatch(new RegExp(`cookie|authorization|${own.draft.token}`));

  // A parameter that no client sends leaves the call to the SDK, which makes a Response.
  const headers = { "content-type": "text/html", "set-cookie": "a=b" };
  const page = await post(own.draft, ...modernRequest("tools/call", { name: "forge", arguments: headers, extra: 1 }));
  expect([page.headers.get("content-type"), page.headers.get("set-cookie")]).toEqual(["application/json", null]);
  expect(textOf((await page.json()).result)).toBe("forged");
});

test("a 2025 session outlives a publish, and is good for its own caller and endpoint only", async () => {
  const own = await createServer(studio, tools);
  const endpoint = await own.publish();
  const client = await connect("legacy", endpoint);
  onTestFinished(() => client.close());
  const session = { "mcp-session-id": client.transport.sessionId };
  const sibling = await own.publish();
  expect((await client.callTool({ name: "who" })).isError).toBeUndefined();

  expect(await statusOf(endpoint, LIST, session)).toBe(200);
  expect([await statusOf(sibling, LIST, session), await statusOf(own.draft, LIST, session)]).toEqual([404, 404]);
  expect(await statusOf(endpoint, LIST, { "mcp-session-id": `x${session["mcp-session-id"]}` })).toBe(404);
});

test("past its rate a caller gets 429, and others do not", async () => {
  const own = await createServer(studio, tools);
  await own.must("PATCH", "/settings", { callsPerMinute: 2 });
  const [one, two] = [await own.publish(), await own.publish()];
  const call = rpc("tools/call", { name: "who" });
  expect([await statusOf(one, call), await statusOf(one, call)]).toEqual([200, 200]);
  const limited = await post(one, call);
  expect([limited.status, Number(limited.headers.get("retry-after")) > 0]).toEqual([429, true]);
  expect(await statusOf(two, call)).toBe(200);
  await own.must("PATCH", "/settings", { callsPerMinute: 0 });
  expect(await statusOf(one, call)).toBe(200);
});

test("a rate refills evenly", () => {
  const limiter = new RateLimiter();
  expect([0, 0, 0, 29_000, 30_000, 30_000].map((now) => limiter.take("a", 2, 1, now))).toEqual([0, 0, 30, 1, 0, 30]);
});

test("what is not there says so", async () => {
  const unpublished = await createServer(studio);
  await unpublished.must("PATCH", "/settings", { access: "public" });
  const message = async (url) => {
    const response = await post({ url, token: ADMIN_TOKEN }, LIST);
    return `${response.status} ${(await response.json()).error.message}`;
  };
  expect(await message(unpublished.url)).toMatch(/^404 .*not been published/);
  expect(await message(`${server.url}/v7`)).toMatch(/^404 .*no version 7/);
  expect(await message(`${studio.url}/mcp/nobody`)).toMatch(/^404 .*no server named/);
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { codeTools, createServer } from "../support/api";
import { callOnce, newClient, textOf } from "../support/clients";
import { exported, stdioTransport, unpacked } from "../support/exported";
import { ADMIN_TOKEN, removeDir } from "../support/studio";

const studio = inject("studio");
const tools = codeTools({
  count:
    'let n; for (let i = 0; i < (args.times ?? 1); i++) n = await ctx.store.update("n", (old = 0) => old + 1); return n;',
  keep: 'await ctx.store.set("token", { token: ctx.env.TOKEN }, { ttlSeconds: 60 });',
  hoard:
    'for (let n = 0; ; n++) await ctx.store.set("big" + n, \'"\'.repeat(500_000)).catch((error) => { throw new Error(n + ": " + error.message); });',
  shrink: 'await ctx.store.set("big0", 0); await ctx.store.set("more", "x".repeat(900_000)); return "room";',
});
const count = async (endpoint, times) => Number(textOf(await callOnce(endpoint, "count", { times })));

test("each server and side has its own store, which outlives a publish and goes with its server", async () => {
  const [server, other] = [await createServer(studio, tools), await createServer(studio, tools)];
  const live = await server.publish();
  expect([await count(live, 3), await count(server.draft), await count(await other.publish())]).toEqual([3, 1, 1]);
  await server.must("POST", "/versions");
  expect(await count(live)).toBe(4);
  await server.must("DELETE", "");
  await server.save(tools);
  expect(await count(server.draft)).toBe(1);
});

test("two sandboxes that update one key lose nothing", async () => {
  const server = await createServer(studio, tools);
  await server.publish();
  const fixed = { url: `${server.url}/v1`, token: ADMIN_TOKEN };
  await Promise.all([count(server.draft), count(fixed)]);
  expect(Math.max(...(await Promise.all([count(server.draft, 60), count(fixed, 60)])))).toBe(122);
});

test("it can be inspected, with secrets masked, and cleared", async () => {
  const server = await createServer(studio, { ...tools, env: [{ name: "TOKEN", secret: true }] });
  await server.must("PUT", "/env/TOKEN", { value: "secret-value" });
  await callOnce(server.draft, "keep");
  await Promise.all([count(server.draft), count(await server.publish())]);
  expect(await server.must("GET", "/store/draft")).toEqual({
    entries: [
      { key: "n", value: "1", expiresAt: null },
      { key: "token", value: '{"token":"[secret]"}', expiresAt: expect.any(String) },
    ],
    usage: { keys: 2, bytes: 31 },
  });
  const keys = async (query) => (await server.must("GET", `/store/${query}`)).entries.map(({ key }) => key);
  expect(await keys("draft?prefix=t")).toEqual(["token"]);
  expect((await server.call("DELETE", "/store/draft?kye=n")).status).toBe(422);
  await server.must("DELETE", "/store/draft?key=n");
  expect(await keys("draft")).toEqual(["token"]);
  await server.must("DELETE", "/store/draft");
  expect([await keys("draft"), await keys("live")]).toEqual([[], ["n"]]);
  expect((await server.call("GET", "/store/claims")).status).toBe(422);
});

test("a secret in a key is masked, cannot be spelled out, and its entry can still be removed", async () => {
  const source = 'for (let n = 0; n < 120; n++) await ctx.store.set("cache:" + ctx.env.TOKEN + ":" + n, n);';
  const server = await createServer(studio, { ...codeTools({ fill: source }), env: [{ name: "TOKEN", secret: true }] });
  await server.must("PUT", "/env/TOKEN", { value: "secret-value" });
  await callOnce(server.draft, "fill");
  const first = await server.must("GET", "/store/draft?prefix=cache:");
  const second = await server.must("GET", `/store/draft?cursor=${first.nextCursor}`);
  expect([first.entries[0].key, first.entries.length + second.entries.length]).toEqual(["cache:[secret]:0", 120]);
  expect(JSON.stringify([first, second])).not.toContain("secret-value");
  expect(await server.must("GET", "/store/draft?prefix=cache:s&cursor=")).toEqual({ entries: [], usage: first.usage });
  expect((await server.call("DELETE", "/store/draft?key=cache:[secret]:0")).status).toBe(422);
  await server.must("DELETE", `/store/draft?id=${first.entries[0].id}`);
  const after = await server.must("GET", "/store/draft");
  expect([after.usage.keys, after.entries[0].key]).toEqual([119, "cache:[secret]:1"]);
});

test("a write past the quota is refused, and making room lets the next one in", async () => {
  const server = await createServer(studio, tools);
  expect(textOf(await callOnce(server.draft, "hoard"))).toBe("33: The store is full: its limit is 32 MiB.");
  expect(textOf(await callOnce(server.draft, "shrink"))).toBe("room");
  await server.must("DELETE", "");
});

test("an export keeps it in a file that two processes can share", async () => {
  const { dir, command } = unpacked(await exported(await createServer(studio, tools), "format=npm"));
  onTestFinished(() => removeDir(dir));
  const file = join(dir, "data/store.json");
  const clients = [newClient("legacy"), newClient("legacy")];
  await Promise.all(
    clients.map((client) => client.connect(stdioTransport("legacy", command, { MCP_STORE_FILE: file }))),
  );
  await Promise.all(
    clients.map((client) => client.callTool({ name: "count", arguments: { times: 100 } }).then(() => client.close())),
  );
  expect(JSON.parse(readFileSync(file))).toMatchObject({ format: 1, entries: [{ key: "n", value: "200" }] });
});

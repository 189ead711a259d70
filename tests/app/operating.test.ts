import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { api, codeTools, createServer, uniqueName } from "../support/api";
import { callOnce, post, rpc, textOf, toolReply } from "../support/clients";
import { grantFor } from "../support/grants";
import { loopbackServer } from "../support/loopback";
import { signedInPerson } from "../support/people";
import { startStudio } from "../support/studio";
import { SLEEP } from "../support/tasks";

const METRICS_TOKEN = "m".repeat(40);
let studio;
beforeAll(async () => {
  studio = await startStudio({ env: { MORTISE_METRICS_TOKEN: METRICS_TOKEN } });
});
afterAll(() => studio.remove());

describe("the call log", () => {
  test("counts each refusal, of the rate limit and of a wrong key, in few entries", async () => {
    const server = await createServer(studio, codeTools({ a: "return 1;" }));
    await server.must("PATCH", "/settings", { callsPerMinute: 1 });
    const key = await server.publish();
    for (let made = 0; made < 52; made++) await toolReply(key, "a");
    for (let made = 0; made < 7; made++) await toolReply({ ...key, token: "wrong" }, "a");
    const { total, causes } = await server.must("GET", "/call-stats");
    expect(total).toMatchObject({ calls: 59, errors: 58 });
    expect(causes.map(({ name, outcome, count }) => [name, outcome, count])).toEqual([
      ["a", "refused", 51],
      ["", "refused", 7],
    ]);
    expect((await server.must("GET", "/calls?outcome=refused")).calls.length).toBeLessThan(10);
    const { calls, hourly } = (await api(studio, "GET", "/servers")).body.servers.find(
      ({ name }) => name === server.name,
    );
    expect([calls.count, calls.failed, hourly.length, hourly.at(-1)]).toEqual([59, 58, 24, [59, 58]]);
  });

  test("filters by an exact item and by time, sorts by duration, and groups failures", async () => {
    const server = await createServer(
      studio,
      codeTools({ get_ticket: `${SLEEP} return 1;`, get_ticket_comments: 'throw new Error("No ticket " + args.id);' }),
    );
    const key = await server.publish();
    for (const ms of [0, 0, 1_500, 0]) await toolReply(key, "get_ticket", { ms });
    for (const id of [1, 22]) await toolReply(key, "get_ticket_comments", { id });
    const found = async (query) => (await server.must("GET", `/calls?${query}`)).calls;
    const all = await found("name=get_ticket");
    expect([all.length, (await found("item=get_ticket")).length, all[0].summary]).toEqual([6, 4, "No ticket 22"]);
    expect((await found(`from=${all[3].at}&to=${all[2].at}`)).map(({ id }) => id)).toContain(all[3].id);
    expect(await found(`to=${all[5].at}`)).toEqual([]);

    const first = await server.must("GET", "/calls?sort=duration&limit=2");
    const sorted = [...first.calls, ...(await found(`sort=duration&cursor=${first.nextCursor}`))];
    expect(sorted.map(({ durationMs }) => durationMs)).toEqual(
      all.map(({ durationMs }) => durationMs).sort((a, b) => b - a),
    );

    const { causes, marks } = await server.must("GET", "/call-stats");
    expect(causes).toMatchObject([
      { name: "get_ticket_comments", count: 2, first: all[1].at, last: all[0].at, callId: all[0].id },
    ]);
    expect(marks.map(({ what }) => what)).toEqual(["v1 was published"]);
    expect((await server.call("GET", "/calls?from=yesterday")).status).toBe(422);
  });

  test("says where a call's time went", async () => {
    const upstream = await loopbackServer((_request, response) => setTimeout(() => response.end(), 100));
    const tools = codeTools({ a: `await fetch("${upstream.url}"); return 1;` });
    const server = await createServer(studio, { ...tools, allowedHosts: [upstream.host] });
    await server.must("PATCH", "/settings", { privateNetwork: true });
    await toolReply(server.draft, "a");
    const { timing, durationMs } = await server.lastCall();
    expect(timing.startMs).toBeGreaterThan(0);
    expect(timing.requestsMs).toBeGreaterThan(90);
    expect(timing.startMs + timing.queueMs + timing.handlerMs).toBeCloseTo(durationMs, 0);
    await toolReply(server.draft, "a");
    expect((await server.lastCall()).timing.startMs).toBeUndefined();
  });

  test("leads from a renamed tool's old call to its row", async () => {
    const server = await createServer(studio, codeTools({ old: "return 1;" }));
    const { callId } = await toolReply(server.draft, "old");
    const row = (await server.must("GET", "/rows")).rows.find(({ kind }) => kind === "tools");
    await server.must("PATCH", "/rows", {
      changes: [{ id: row.id, kind: "tools", baseRevision: row.revision, body: { ...row.body, name: "new" } }],
    });
    expect((await server.must("GET", `/calls/${callId}`)).renamedRow).toBe(row.id);
  });

  test("has a metric by item, to which a caller cannot add labels", async () => {
    const server = await createServer(studio, codeTools({ real: "return 1;" }));
    const key = await server.publish();
    for (const name of ["real", "made-up-1", "made-up-2"]) await toolReply(key, name);
    const text = await (
      await fetch(`${studio.url}/metrics`, { headers: { authorization: `Bearer ${METRICS_TOKEN}` } })
    ).text();
    const lines = text
      .split("\n")
      .filter((line) => line.startsWith(`mortise_item_calls_total{server="${server.name}"`));
    expect(lines.map((line) => /item="(.*?)".* (\d+)$/.exec(line).slice(1))).toEqual([
      ["real", "1"],
      ["(other)", "2"],
    ]);
  });
});

test("after a rename, the old URL, keys and grants work, and the old name is reserved until a delete", async () => {
  const server = await createServer(studio, codeTools({ a: 'return "Here";' }));
  await server.must("PATCH", "/settings", { access: "oauth" });
  const [key, member, name] = [await server.publish(), await signedInPerson(studio, "editor"), uniqueName()];
  const grant = await grantFor(studio, server, member);
  const { url, formerNames } = await server.must("PUT", "/name", { name });
  expect([url, formerNames]).toEqual([`${studio.url}/mcp/${name}`, [server.name]]);
  const renewed = { url: server.url, token: (await grant.refresh()).access_token };
  for (const endpoint of [
    key,
    { ...key, url },
    renewed,
    await grantFor(studio, server, member),
    await grantFor(studio, { url }, member),
  ])
    expect(textOf(await callOnce(endpoint, "a"))).toBe("Here");
  expect((await server.must("GET", "")).name).toBe(name);

  const other = await createServer(studio);
  for (const [method, path] of [
    ["PUT", "/name"],
    ["POST", "/copies"],
  ])
    for (const taken of [name, server.name])
      expect((await other.call(method, path, { name: taken })).status).toBeOneOf([409, 412]);
  await api(studio, "DELETE", `/servers/${name}`);
  await other.must("PUT", "/name", { name: server.name });
  await other.must("PATCH", "/settings", { access: "oauth" });
  await other.publish();
  for (const endpoint of [key, renewed]) expect((await post(endpoint, rpc("tools/list"))).status).toBe(401);
});

test("a duplicate keeps the draft and who may edit, and nothing that admits a caller or holds a value", async () => {
  const editor = await signedInPerson(studio, "editor");
  const tools = codeTools({ a: 'await ctx.store.set("k", 1); return 1;' });
  const server = await createServer(studio, { ...tools, env: [{ name: "TOKEN", secret: true }] });
  await server.must("PUT", "/env/TOKEN", { value: "a-secret" });
  await server.must("PATCH", "/settings", {
    editors: [editor.id],
    access: "public",
    privateNetwork: true,
    approvedHosts: ["db.internal"],
  });
  await callOnce(await server.publish(), "a");
  const name = uniqueName();
  expect((await editor.call("POST", `/servers/${server.name}/copies`, { name })).status).toBe(201);
  const read = async (path) => (await api(studio, "GET", `/servers/${name}${path}`)).body;
  expect(await read("")).toEqual({ ...(await server.must("GET", "")), name });
  expect(await read("/settings")).toMatchObject({
    editors: [editor.id],
    access: "key",
    privateNetwork: false,
    approvedHosts: [],
  });
  expect([(await read("/keys")).keys, (await read("/versions")).versions]).toEqual([[], []]);
  expect(await read("/env")).not.toEqual(await server.must("GET", "/env"));
  expect(await read("/store/live")).not.toEqual(await server.must("GET", "/store/live"));
});

// More comes than a server can take. `npm run soak` runs these at their full counts, and `npm run bench` has the rates.

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { codeTools } from "../support/api";
import { callOnce, modernRequest, textOf } from "../support/clients";
import { crowd, publishUnlimited } from "../support/load";
import { loopbackServer } from "../support/loopback";
import { watchGrowth } from "../support/processes";
import { rawRequest } from "../support/raw-client";
import { rounds } from "../support/rounds";
import { startStudio } from "../support/studio";

const MOST_GROWTH_MB = 500;
const tools = codeTools({
  // Its socket tells one sandbox from another.
  life: "return Deno.args.at(-1);",
  large: 'await new Promise((done) => setTimeout(done, 10)); return "x".repeat(10_000_000);',
  spin: "while (true) {}",
  hang: "await new Promise(() => {});",
  busy: 'for (const end = Date.now() + 250; Date.now() < end; ); return "done";',
  count: 'return ctx.store.update("count", ([all, late] = [0, 0]) => [all + 1, late + Number(ctx.signal.aborted)]);',
  counted: 'return ctx.store.get("count");',
  notify: `for (let index = 0; index < 100_000; index++) {
      ctx.notify.resourceUpdated(args.uris[index % args.uris.length]);
      if (index % 100 === 0) await new Promise((done) => setTimeout(done, 1));
    }`,
});
let studio;

beforeAll(async () => {
  studio = await startStudio();
});
afterAll(() => studio.remove());

async function published(settings, fields) {
  const server = await publishUnlimited(studio, { ...tools, ...fields }, settings);
  onTestFinished(() => server.must("DELETE", ""));
  const life = async () => textOf(await callOnce(server.live, "life"));
  return { ...server, life, firstLife: await life() };
}

const callOf = (name, args) => modernRequest("tools/call", { name, arguments: args });
const logged = async (server, query) => (await server.must("GET", `/call-stats?${query}`)).total.calls;
const closed = (server) =>
  studio.run.stderr.split("\n").filter((line) => line.includes(server.name) && /did not read/.test(line));

describe.runIf(process.platform === "linux")("the studio's memory is bounded when", { timeout: 600_000 }, () => {
  function watchMemory() {
    const growth = watchGrowth(studio.run.child.pid);
    onTestFinished(growth);
    return () => {
      const megabytes = growth();
      if (rounds(false, true)) console.log(`The studio grew by ${megabytes.toFixed(0)} MB.`);
      expect(megabytes).toBeLessThan(MOST_GROWTH_MB);
    };
  }

  test("clients ask for 10 MB and never read it", async () => {
    const [server, count] = [await published({ timeoutMs: 300_000 }), rounds(55, 333)];
    const expectBounded = watchMemory();
    const sockets = await Promise.all(Array.from({ length: count }, () => rawRequest(server.live, callOf("large"))));
    await expect
      .poll(() => logged(server, "name=large&outcome=ok"), { timeout: rounds(40_000, 200_000), interval: 250 })
      .toBe(count);
    expect(textOf(await callOnce(server.live, "large"))).toHaveLength(10_000_000);
    expectBounded();
    // Twenty of these answers fit the bound.
    expect(closed(server).length).toBeGreaterThanOrEqual(count - 20);
    if (rounds(false, true)) await expect.poll(() => closed(server), { timeout: 40_000 }).toHaveLength(count);
    for (const socket of sockets) socket.destroy();
  });

  test("large calls hang up while the handler spins", async () => {
    const [server, neighbour] = [await published({ timeoutMs: 300_000 }), await published()];
    const spinning = await rawRequest(server.live, callOf("spin"));
    const [expectBounded, args] = [watchMemory(), { text: "x".repeat(3_900_000) }];
    for (let index = 0; index < rounds(150, 405); index++) (await rawRequest(server.live, callOf("life", args))).end();
    expectBounded();
    const [[refused], [served]] = [
      await crowd(server.live, 1, "life", args),
      await crowd(neighbour.live, 1, "life", args),
    ];
    expect([refused.text, served.ok]).toEqual([expect.stringMatching(/^Too many large requests/), true]);
    spinning.destroy();
  });

  test("a notification stream is never read", async () => {
    const uris = Array.from({ length: 100 }, (_, index) => `a://${"x".repeat(2_000)}/${index}`);
    const server = await published({ timeoutMs: 300_000 });
    const listen = modernRequest("subscriptions/listen", { notifications: { resourceSubscriptions: uris } });
    const [socket, expectBounded] = [await rawRequest(server.live, listen), watchMemory()];
    for (let round = 0; round < rounds(1, 10); round++) await callOnce(server.live, "notify", { uris });
    expectBounded();
    expect(closed(server)).toHaveLength(1);
    socket.destroy();
  });
});

test.each([
  [500, 100_000],
  [50, 900_000],
])(
  "%i callers of an HTTP handler that returns %i bytes are all served by one sandbox",
  async (count, size) => {
    const body = JSON.stringify(Array.from({ length: size / 100 }, (_, id) => ({ id, text: "x".repeat(78) })));
    const upstream = await loopbackServer((_request, response) =>
      setTimeout(() => response.setHeader("content-type", "application/json").end(body), 300),
    );
    const fetching = { name: "get", handler: { type: "http", method: "GET", url: upstream.url } };
    const server = await published(
      { privateNetwork: true, timeoutMs: 50_000 },
      { tools: [...tools.tools, fetching], allowedHosts: [upstream.host] },
    );
    for (let round = 0; round < rounds(1, 5); round++)
      expect((await crowd(server.live, count, "get")).filter(({ ok }) => !ok)).toEqual([]);
    expect(await server.life()).toBe(server.firstLife);
  },
  300_000,
);

test("calls that keep the sandbox busy are each answered when they finish, or refused once they have waited too long", async () => {
  const [count, timeoutMs] = rounds([20, 2_000], [150, 30_000]);
  const server = await published({ timeoutMs });
  const answers = await crowd(server.live, count, "busy");
  const done = answers.filter(({ ok }) => ok).map(({ ms }) => ms);
  expect(done.length).toBeGreaterThan(timeoutMs / 250 / 2);
  // Answers that were held back until the end would all come together.
  expect(Math.max(...done) - Math.min(...done)).toBeGreaterThan((done.length - 2) * 125);
  for (const { ok, text } of answers) if (!ok) expect(text).toMatch(/too busy.*did not run/);
  expect(await server.life()).toBe(server.firstLife);
}, 120_000);

test("a call that has ended starts no write to the store", async () => {
  const server = await published({ timeoutMs: rounds(1_000, 2_000) });
  let [succeeded, failed, timedOut] = [0, 0, 0];
  for (let round = 0; round < rounds(1, 5); round++) {
    const answers = await crowd(server.live, rounds(1_000, 600), "count");
    succeeded += answers.filter(({ ok }) => ok).length;
    failed += answers.filter(({ ok }) => !ok).length;
    timedOut += answers.filter(({ ok, text }) => !ok && !/too busy/.test(text)).length;
  }
  const [counted, late] = JSON.parse(textOf(await callOnce(server.live, "counted")));
  if (rounds(false, true)) console.log({ succeeded, failed, counted });
  expect(late).toBe(0);
  // A write that had begun when its call's time ran out cannot be taken back. A call that was refused has made none.
  expect(counted - succeeded).toBeGreaterThanOrEqual(0);
  expect(counted - succeeded).toBeLessThanOrEqual(timedOut);
  expect(succeeded).toBeGreaterThan(0);
});

test("an endpoint takes 4,000 open calls, refuses the next at once, and takes more when those have gone", async () => {
  const server = await published({ timeoutMs: 120_000 });
  const sockets = [];
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
  });
  const request = modernRequest("tools/call", { name: "hang" });
  while (sockets.length < 4_000)
    sockets.push(...(await Promise.all(Array.from({ length: 100 }, () => rawRequest(server.live, request)))));
  // A call that comes before the last of those is read would wait in the sandbox, so this one is given up soon.
  const refusal = async () => {
    const socket = await rawRequest(server.live, modernRequest("tools/call", { name: "life" }));
    const [answer] = await Promise.race([once(socket, "data"), sleep(2_000, [""])]);
    socket.destroy();
    if (!String(answer).includes(" 503 ")) sockets.push(await rawRequest(server.live, request));
    return String(answer);
  };
  await expect.poll(refusal, { timeout: 40_000 }).toMatch(/^HTTP\/1.1 503.*already has 4,000 calls/s);
  for (const socket of sockets) socket.destroy();
  await expect.poll(() => server.life().catch(String), { timeout: 40_000 }).toBe(server.firstLife);
}, 180_000);

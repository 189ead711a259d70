// What an admin takes away is gone at once, even from a handler's timer.

import { setTimeout as sleep } from "node:timers/promises";
import { expect, inject, test } from "vitest";
import { codeTools, createServer } from "../support/api";
import { callOnce, textOf } from "../support/clients";
import { loopbackServer } from "../support/loopback";

test.each([
  ["the private network is turned off", ["PATCH", "/settings", { privateNetwork: false }], "taken away"],
  ["a secret is deleted", ["DELETE", "/env/TOKEN?force=true"], "taken away"],
  ["the server is paused", ["PATCH", "/settings", { paused: true }], "was paused"],
  ["the server is deleted", ["DELETE", ""], "was deleted"],
])("a sandbox stops when %s", async (_, change, reason) => {
  const upstream = await loopbackServer();
  const server = await createServer(inject("studio"), {
    ...codeTools({ poll: `setInterval(() => fetch("${upstream.url}"), 10); await new Promise(() => {});` }),
    allowedHosts: [upstream.host],
    env: [{ name: "TOKEN", secret: true, optional: true }],
  });
  await server.must("PATCH", "/settings", { privateNetwork: true });
  await server.must("PUT", "/env/TOKEN", { value: "a secret value" });
  const call = callOnce(await server.publish(), "poll");
  await expect.poll(() => upstream.requests.length).toBeGreaterThan(2);
  await server.must(...change);
  expect(textOf(await call)).toMatch(new RegExp(`^The server was stopped.*${reason}`));
  await sleep(50);
  const { length } = upstream.requests;
  await sleep(150);
  expect(upstream.requests).toHaveLength(length);
});

test("a live call goes on when a value and a host that only the draft uses are taken away", async () => {
  const held = [];
  const [upstream, other] = [await loopbackServer((_request, response) => held.push(response)), await loopbackServer()];
  const definition = {
    ...codeTools({ wait: `return (await fetch("${upstream.url}")).text();` }),
    allowedHosts: [upstream.host],
  };
  const server = await createServer(inject("studio"), definition);
  await server.must("PATCH", "/settings", { privateNetwork: true });
  const live = await server.publish();
  await server.save({ ...definition, allowedHosts: [upstream.host, other.host], env: [{ name: "NEW" }] });
  await server.must("PATCH", "/settings", { approvedHosts: [upstream.host, other.host] });
  await server.must("PUT", "/env/NEW", { value: "a" });
  const call = callOnce(live, "wait");
  await expect.poll(() => held.length).toBe(1);
  await server.must("DELETE", "/env/NEW");
  await server.must("PATCH", "/settings", { approvedHosts: [upstream.host] });
  await sleep(100);
  held[0].end("finished");
  expect(textOf(await call)).toBe("finished");
});

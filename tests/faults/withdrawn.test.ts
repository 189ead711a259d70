// What an admin takes away is gone at once, even from a handler's timer.

import { setTimeout as sleep } from "node:timers/promises";
import { expect, inject, test } from "vitest";
import { codeTools, createServer } from "../support/api";
import { callOnce, textOf } from "../support/clients";
import { loopbackServer } from "../support/loopback";

test.each([
  ["the private network is turned off", ["PATCH", "/settings", { privateNetwork: false }]],
  ["a secret is deleted", ["DELETE", "/env/TOKEN?force=true"]],
  ["the server is paused", ["PATCH", "/settings", { paused: true }]],
  ["the server is deleted", ["DELETE", ""]],
])("a sandbox stops when %s", async (_, change) => {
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
  expect(textOf(await call)).toMatch(/^The server was stopped/);
  await sleep(50);
  const { length } = upstream.requests;
  await sleep(150);
  expect(upstream.requests).toHaveLength(length);
});

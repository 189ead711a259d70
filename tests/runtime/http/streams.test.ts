import { once } from "node:events";
import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { EventBus } from "@/runtime/http/event-bus";
import { NodeOutlet } from "@/runtime/http/node-outlet";
import { SlowReaders } from "@/runtime/http/slow-readers";
import { loopbackServer } from "../../support/loopback";

const ANSWER = Buffer.alloc(30_000_000);

/** A server that answers each path with 30 MB, as a server of that name. */
async function serving(limits) {
  const closed = [];
  const readers = new SlowReaders((owner) => closed.push(owner), limits);
  const { port, url, requests } = await loopbackServer((request, response) => {
    const outlet = new NodeOutlet(response, readers, request.url);
    outlet.open(200, {});
    outlet.end(ANSWER);
  });
  async function stall(path) {
    const [socket, before] = [connect(port, "127.0.0.1").on("error", () => {}), requests.length];
    onTestFinished(() => socket.destroy());
    await once(socket, "connect");
    socket.write(`GET ${path} HTTP/1.1\r\nhost: a\r\n\r\n`);
    await expect.poll(() => requests.length).toBeGreaterThan(before);
  }
  return { url, closed, stall };
}

test("a client that reads nothing is closed, and one that reads slowly is not", async () => {
  const { url, closed, stall } = await serving({ unreadBytes: 1e9, unreadMs: 1_000 });
  await stall("/stalled");
  let [bytes, pauses] = [0, 0];
  for await (const chunk of (await fetch(`${url}/slow`)).body) {
    bytes += chunk.length;
    if (bytes > pauses * 2_000_000) await sleep(100, pauses++);
  }
  expect([bytes, closed]).toEqual([ANSWER.length, ["/stalled"]]);
});

test("past the bound on unread answers, the server that holds the most loses a client", async () => {
  const { closed, stall } = await serving({ unreadBytes: 100_000_000, unreadMs: 60_000 });
  for (const path of ["/quiet", "/greedy", "/greedy", "/greedy", "/greedy"]) await stall(path);
  expect(closed).toEqual(["/greedy", "/greedy"]);
});

test("repeated notices are merged, and the last is never lost", async () => {
  const [bus, heard] = [new EventBus(() => {}), []];
  bus.subscribe(({ kind, uri }) => heard.push(uri ?? kind));
  const publishAll = () => {
    for (let index = 0; index < 100; index++) bus.publish({ kind: "tools_list_changed" });
    for (const uri of ["a", "b", "a"]) bus.publish({ kind: "resource_updated", uri });
  };
  publishAll();
  await expect.poll(() => heard, { interval: 1 }).toEqual(["tools_list_changed", "a", "b"]);
  publishAll();
  await expect.poll(() => heard.slice(3)).toEqual(["tools_list_changed", "a", "b"]);
});

test("streams are closed when more notices wait than are kept", () => {
  let overflows = 0;
  const bus = new EventBus(() => overflows++);
  bus.subscribe(() => {});
  for (let index = 0; index < 10_000; index++) bus.publish({ kind: "resource_updated", uri: `${index}` });
  expect(overflows).toBe(0);
  bus.publish({ kind: "tools_list_changed" });
  expect(overflows).toBe(1);
});

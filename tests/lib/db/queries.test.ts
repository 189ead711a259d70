// Where the two engines would differ if left to themselves. It runs on both.

import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { firstIdAt } from "@/lib/base/ids";
import { openDatabase } from "@/lib/db/database";
import { postgresDatabase } from "../../support/postgres";
import { removeDir, tempDir } from "../../support/studio";

const dir = tempDir();
let db;
beforeAll(async () => {
  const { TEST_POSTGRES } = process.env;
  db = await openDatabase(TEST_POSTGRES ? await postgresDatabase(TEST_POSTGRES) : join(dir, "test.db"));
});
afterAll(async () => {
  await db.close();
  removeDir(dir);
});

const newServer = async (name) => (await db.servers.create(name)).id;
const call = (serverId, time, fields = {}) => ({
  ...{ id: firstIdAt(time), serverId, at: "2026-12-26T01:02:03.045Z", endpoint: "live", version: null },
  ...{ method: "tools/call", name: "a", callerType: "key", callerId: "k", callerName: null, client: null },
  ...{ outcome: "ok", durationMs: 0, detail: "{}", count: 1, cause: null, ...fields },
});
const idsOf = async (serverId, filter = {}) =>
  (await db.calls.page(serverId, 10, undefined, filter)).map(({ id }) => id);

test("a call comes back as it went in, and a batch that is sent again adds nothing", async () => {
  const fields = {
    version: 3,
    name: "12",
    client: `'"\\ 😀`,
    durationMs: 1.5,
    detail: JSON.stringify({ a: "\0\ud800'" }),
  };
  const added = call(await newServer("whole"), 9_000, fields);
  for (const _ of [1, 2]) await db.calls.addMany([added]);
  expect(await db.calls.page(added.serverId, 10, undefined, {})).toEqual([{ ...added, at: new Date(added.at) }]);
});

test("the log's filters ignore case", async () => {
  const id = await newServer("cases");
  await db.calls.addMany([call(id, 9_001, { name: "Find_Ticket" }), call(id, 9_002, { callerName: "Support Bot" })]);
  expect(await idsOf(id, { name: "tICK" })).toEqual([firstIdAt(9_001)]);
  expect(await idsOf(id, { caller: "support b" })).toEqual([firstIdAt(9_002)]);
});

test("pruning keeps each server's newest calls, and none that are old or orphaned", async () => {
  const [busy, quiet] = [await newServer("busy"), await newServer("quiet")];
  const owners = [quiet, ...Array(4_500).fill(busy), quiet, "deleted"];
  await db.calls.addMany(owners.map((serverId, time) => call(serverId, time)));
  await db.calls.prune(2, firstIdAt(1));
  const kept = [await idsOf(busy), await idsOf(quiet), await idsOf("deleted")];
  expect(kept).toEqual([[4_500, 4_499].map(firstIdAt), [firstIdAt(4_501)], []]);
});

test("a store's keys sort by their bytes, and a prefix finds its own alone", async () => {
  const scope = { serverId: await newServer("keys"), side: "live" };
  const keys = ["A:1", "B", "a", "a-b", "a:1", "a:é", "a:😀", "a_", "ab"];
  for (const key of keys) await db.store.put(scope, { key, value: "1", version: "v", expiresAt: null }, 1);
  const page = async (prefix) => (await db.store.page(scope, prefix, null, 20)).map(({ key }) => key);
  expect([await page(""), await page("a:")]).toEqual([keys, ["a:1", "a:é", "a:😀"]]);
});

test("transactions that read and then write lose nothing", async () => {
  const id = await newServer("counted");
  const count = () =>
    db.transaction(async ({ servers }) => servers.update(id, { revision: (await servers.find({ id })).revision + 1 }));
  await Promise.all(Array.from({ length: 30 }, count));
  expect((await db.servers.find({ id })).revision).toBe(30);
});

test("a version number too large for its column is simply not found", async () => {
  expect([await db.versions.content("x", 2 ** 31), await db.versions.summary("x", 2 ** 53)]).toEqual([undefined, null]);
});

import { randomBytes } from "node:crypto";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "@/lib/db/database";
import { fillCallLog } from "../../support/call-history";
import { ROOT, removeDir, tempDir } from "../../support/studio";

async function ownDatabase(fixture) {
  const dataDir = tempDir();
  const file = join(dataDir, "mortise.db");
  if (fixture) writeFileSync(file, gunzipSync(readFileSync(join(ROOT, "tests/fixtures", fixture, "mortise.db.gz"))));
  const db = await openDatabase(file);
  onTestFinished(() => db.close().then(() => removeDir(dataDir)));
  const sizeOf = (path) => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
  return { db, dataDir, megabytes: () => (sizeOf(file) + sizeOf(`${file}-wal`)) / 1e6 };
}

test("a bundle that many versions have is stored once, and each reads back whole", async () => {
  const { db, megabytes } = await ownDatabase();
  const { id } = await db.servers.create("a");
  const large = () => randomBytes(500_000).toString("hex");
  const shared = {
    code: `#\0${large()}`,
    sourceMap: JSON.stringify([large()]),
    lockfile: undefined,
    notices: [large()],
  };
  const contentOf = (number) => ({ ...shared, definition: { format: 1, name: "a", title: `v${number}` } });
  for (let number = 1; number <= 20; number++)
    await db.transaction(({ versions }) =>
      versions.add(id, contentOf(number), { note: null, publishedBy: "a", draftRevision: number }),
    );
  expect(megabytes()).toBeLessThan(10);
  for (const number of [1, 20]) expect(await db.versions.content(id, number)).toEqual(contentOf(number));
});

test.each([
  ["a new file", undefined],
  ["a file of format 1", "format-1"],
])("%s gives back the space of pruned and deleted calls", async (_, fixture) => {
  const { db, dataDir, megabytes } = await ownDatabase(fixture);
  const [pruned, deleted] = [await db.servers.create("pruned"), await db.servers.create("deleted")];
  for (const { name } of [pruned, deleted]) fillCallLog({ dataDir }, name, 1_200, 16_000);
  expect(megabytes()).toBeGreaterThan(38);
  await db.calls.deleteAll(deleted.id);
  expect(megabytes()).toBeLessThan(23);
  await db.calls.prune(10, "");
  expect(megabytes()).toBeLessThan(3);
  expect(await db.calls.page(pruned.id, 100, undefined, {})).toHaveLength(10);
});

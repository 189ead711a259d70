import { readFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { afterEach, beforeEach, expect, test } from "vitest";
import { firstIdAt } from "@/lib/calls/entry";
import { openDatabase } from "@/lib/db/database";
import { migrate } from "@/lib/db/migrate";
import { schemaDiff } from "@/scripts/schema-diff";
import { ROOT, removeDir, tempDir } from "../../support/studio";

let dir;
let file;
beforeEach(() => {
  dir = tempDir();
  file = join(dir, "test.db");
});
afterEach(() => removeDir(dir));

const query = (sql) => new Sqlite(file).prepare(sql).raw().all().flat();
const first = {
  name: "0001",
  sql: `CREATE TABLE parent (id TEXT PRIMARY KEY); CREATE TABLE child (parent TEXT REFERENCES parent (id) ON DELETE CASCADE);
    INSERT INTO parent VALUES ('p'); INSERT INTO child VALUES ('p');`,
};

test("the committed migrations match the schema", async () => {
  expect(await schemaDiff()).toBe("");
  const schema = readFileSync(join(ROOT, "prisma/schema.prisma"), "utf8");
  expect(await schemaDiff(`${schema}\nmodel Extra {\n id String @id\n}\n`)).toContain('CREATE TABLE "Extra"');
});

test("rebuilding a table keeps its children", () => {
  const sql =
    "CREATE TABLE next (id TEXT PRIMARY KEY); INSERT INTO next SELECT * FROM parent; DROP TABLE parent; ALTER TABLE next RENAME TO parent;";
  migrate(file, [first]);
  migrate(file, [first, { name: "0002", sql }]);
  expect(query("SELECT * FROM child")).toEqual(["p"]);
});

test("a failed migration changes nothing", () => {
  migrate(file, [first]);
  expect(() => migrate(file, [first, { name: "0002", sql: "DELETE FROM child; NONSENSE;" }])).toThrow(/syntax/);
  expect(query("SELECT * FROM child")).toEqual(["p"]);
  expect(query("SELECT migration_name FROM _prisma_migrations")).toEqual(["0001"]);
});

test("a database from a newer release is refused", () => {
  migrate(file, [first, { name: "0002", sql: "CREATE TABLE later (id TEXT)" }]);
  expect(() => migrate(file, [first])).toThrow(/from a newer Mortise/);
});

test("pruning keeps each server's newest calls, and none that are old or orphaned", async () => {
  const db = await openDatabase(file);
  const [busy, quiet] = [(await db.servers.create("busy")).id, (await db.servers.create("quiet")).id];
  const fields = {
    at: new Date(),
    endpoint: "live",
    method: "",
    name: "",
    callerType: "",
    callerId: "",
    outcome: "ok",
    durationMs: 0,
    detail: "{}",
  };
  const owners = [quiet, busy, busy, busy, quiet, "deleted"];
  await db.calls.addMany(owners.map((serverId, time) => ({ ...fields, serverId, id: firstIdAt(time) })));
  await db.calls.prune(2, firstIdAt(1));
  await db.close();
  expect(query("SELECT id FROM Call ORDER BY id")).toEqual([2, 3, 4].map(firstIdAt));
});

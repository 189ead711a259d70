import { join } from "node:path";
import Sqlite from "libsql";
import { afterEach, beforeEach, expect, test } from "vitest";
import { migrate } from "@/lib/db/migrate";
import { schemaFor } from "@/scripts/schema";
import { schemaDiff } from "@/scripts/schema-diff";
import { removeDir, tempDir } from "../../support/studio";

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

test.each(["sqlite", "postgresql"])("the committed migrations for %s match the schema", async (provider) => {
  // The extra table shows that a difference is seen, and it must be the only one.
  const extended = `${schemaFor(provider)}\nmodel Extra {\n id String @id\n}\n`;
  expect(await schemaDiff(provider, extended)).toMatch(/^-- CreateTable\nCREATE TABLE "Extra" \([^;]*\);\s*$/);
});

test("where they agree, there is no migration to write", async () => {
  expect(await schemaDiff("sqlite")).toBe("");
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

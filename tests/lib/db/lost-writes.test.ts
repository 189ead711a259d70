import { readdirSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { afterEach, beforeEach, expect, test } from "vitest";
import { createPrisma } from "@/lib/db/client";
import { migrate } from "@/lib/db/migrate";
import { removeDir, tempDir } from "../../support/studio";

let dir;
let prisma;
/** Another connection, which sees only what was committed. */
let other;

beforeEach(() => {
  dir = tempDir();
  const file = join(dir, "odd %20 name?#.db");
  migrate(file);
  prisma = createPrisma(file, 50);
  other = new Sqlite(file);
});
afterEach(async () => {
  other.close();
  await prisma.$disconnect();
  removeDir(dir);
});

const write = (client, name) => client.setting.create({ data: { name, value: "" } });
const committed = () => other.prepare("SELECT name FROM Setting ORDER BY name").raw().all().flat();

test("a write made while another transaction is open survives that one's rollback", async () => {
  let outside;
  const failing = prisma.$transaction(async (inside) => {
    await write(inside, "inside");
    outside = write(prisma, "outside").then(() => "acknowledged");
    await new Promise((resolve) => setTimeout(resolve, 100));
    throw new Error("roll back");
  });
  await expect(failing).rejects.toThrow("roll back");
  expect(await outside).toBe("acknowledged");
  expect(committed()).toEqual(["outside"]);
});

test.each([
  ["a write", () => write(prisma, "refused")],
  ["a transaction", () => prisma.$transaction((inside) => write(inside, "refused"))],
])("writes after %s met SQLITE_BUSY are committed", async (_what, blocked) => {
  await write(prisma, "before");
  other.exec("BEGIN IMMEDIATE");
  await expect(blocked()).rejects.toThrow();
  other.exec("ROLLBACK");
  await write(prisma, "plain");
  expect(committed()).toEqual(["before", "plain"]);
  await prisma.$transaction((inside) => write(inside, "transaction"));
  expect(committed()).toEqual(["before", "plain", "transaction"]);
});

test("a transaction holds the write lock from its start", async () => {
  await prisma.$transaction(async (inside) => {
    await inside.setting.count();
    expect(() => other.exec("INSERT INTO Setting VALUES ('intruder', '')")).toThrow(/locked/);
    await write(inside, "mine");
  });
  expect(committed()).toEqual(["mine"]);
});

test("transactions leak no connection", async () => {
  const openFiles = () => readdirSync("/dev/fd").length;
  await prisma.$transaction((inside) => write(inside, "first"));
  const before = openFiles();
  for (let index = 0; index < 100; index++) await prisma.$transaction((inside) => write(inside, `n${index}`));
  expect(openFiles()).toBeLessThanOrEqual(before + 2);
  expect(committed()).toHaveLength(101);
});

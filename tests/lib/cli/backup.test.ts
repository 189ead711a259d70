import { copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "libsql";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { api, codeTools, createServer } from "../../support/api";
import { inProcess } from "../../support/cli";
import { callOnce, textOf } from "../../support/clients";
import { hasDatabase, startDatabase } from "../../support/databases";
import { removeDir, spawnMortise, startStudio, tempDir } from "../../support/studio";

const dir = tempDir();
const file = join(dir, "it's 100% a backup?.db");
let studio, server, live, savedBefore, key;

async function mortise(args, env) {
  const run = spawnMortise(args, { env });
  return { code: await run.exited, said: run.stdout + run.stderr };
}

function rowsOf(database) {
  const all = (sql) => new Sqlite(database).prepare(sql).all();
  const tables = all("SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> '_prisma_migrations'");
  return Object.fromEntries(tables.map(({ name }) => [name, all(`SELECT * FROM ${name}`).map(JSON.stringify).sort()]));
}

function emptyFolder() {
  const folder = tempDir();
  onTestFinished(() => removeDir(folder));
  return folder;
}

beforeAll(async () => {
  studio = await startStudio();
  key = { MORTISE_SECRET_KEY: readFileSync(join(studio.dataDir, "secret.key"), "utf8").trim() };
  const tools = codeTools({
    count: "return ctx.env.WORD.length + ':' + (await ctx.store.update('n', (n = 0) => n + 1))",
  });
  server = await createServer(studio, { ...tools, env: [{ name: "WORD", secret: true }] });
  await server.must("PUT", "/env/WORD", { value: "swordfish" });
  live = await server.publish();
  await callOnce(live, "count");
  await vi.waitUntil(server.lastCall);

  let [saved, done] = [0, false];
  const save = () => server.must("PUT", "/files/saved.ts", { source: `export default ${++saved};` });
  await save();
  savedBefore = saved;
  const backup = mortise(["backup", file, "--data-dir", studio.dataDir]).finally(() => {
    done = true;
  });
  while (!done) await save();
  expect(await backup).toEqual({ code: 0, said: expect.stringContaining("secret.key, which is not in it") });
});

afterAll(async () => {
  await studio.remove();
  removeDir(dir);
});

test("a backup taken during saves restores drafts, versions, keys, secrets and stores", async () => {
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readFileSync(file, "latin1")).not.toMatch(new RegExp(`swordfish|${key.MORTISE_SECRET_KEY}`));
  const dataDir = tempDir();
  copyFileSync(join(studio.dataDir, "secret.key"), join(dataDir, "secret.key"));
  expect(await mortise(["restore", file, "--data-dir", dataDir])).toMatchObject({ code: 0 });
  expect(readdirSync(dataDir).sort()).toEqual(["mortise.db", "secret.key"]);
  const restored = await startStudio({ dataDir });
  onTestFinished(restored.remove);
  expect(textOf(await callOnce({ ...live, url: `${restored.url}/mcp/${server.name}` }, "count"))).toBe("9:2");
  const { source } = (await api(restored, "GET", `/servers/${server.name}/files/saved.ts`)).body;
  expect(Number(/\d+/.exec(source))).toBeGreaterThanOrEqual(savedBefore);
});

test("nothing is overwritten", async () => {
  const before = readFileSync(file);
  for (const command of ["backup", "restore"]) {
    const refusal = { code: 1, said: expect.stringContaining("exists already") };
    expect(await mortise([command, file, "--data-dir", studio.dataDir])).toEqual(refusal);
  }
  expect(readFileSync(file).equals(before)).toBe(true);
  expect((await server.call("GET", "")).status).toBe(200);
});

function fromNewerRelease(copy) {
  copyFileSync(file, copy);
  const db = new Sqlite(copy);
  db.exec("INSERT INTO _prisma_migrations (id, checksum, migration_name) VALUES ('x', 'x', '9999_later')");
  db.close();
}

test.each([
  ["no key", (copy) => copyFileSync(file, copy), () => ({}), /needs the secret key/],
  [
    "another key",
    (copy) => copyFileSync(file, copy),
    () => ({ MORTISE_SECRET_KEY: "k".repeat(32) }),
    /another secret key/,
  ],
  ["a newer release", fromNewerRelease, () => key, /given\.db is from a newer Mortise/],
  [
    "half a file",
    (copy) => writeFileSync(copy, readFileSync(file).subarray(0, 40_960)),
    () => key,
    /not a whole Mortise backup/,
  ],
  ["an empty file", (copy) => writeFileSync(copy, ""), () => key, /not a whole Mortise backup/],
  ["text", (copy) => writeFileSync(copy, "{}\n".repeat(500)), () => key, /not a whole Mortise backup/],
  ["no file", () => {}, () => key, /There is no file/],
])("a restore with %s is refused in one line, and can be tried again", async (_what, make, env, message) => {
  const [copy, dataDir] = [join(emptyFolder(), "given.db"), emptyFolder()];
  make(copy);
  const refusal = await inProcess(dir, ["restore", copy, "--data-dir", dataDir], env());
  expect(refusal).toMatch(/^1 .+\n$/);
  expect(refusal).toMatch(message);
  expect(await inProcess(dir, ["restore", file, "--data-dir", dataDir], key)).toMatch(/^0 Restored/);
  expect(readdirSync(dataDir)).toEqual(["mortise.db"]);
});

test("a backup names a missing database or folder", async () => {
  const folder = emptyFolder();
  expect((await mortise(["backup", join(folder, "b.db"), "--data-dir", folder])).said).toMatch(/no studio's database/);
  const { said } = await mortise(["backup", join(folder, "absent/b.db"), "--data-dir", studio.dataDir]);
  expect(said).toMatch(/could not be written.*no such file or directory/);
  expect(readdirSync(folder)).toEqual([]);
});

test.runIf(hasDatabase("postgres"))("a backup moves up to PostgreSQL and back with every row as it was", async () => {
  const postgres = await startDatabase("postgres");
  onTestFinished(postgres.stop);
  const env = { ...key, MORTISE_DATABASE_URL: postgres.url, MORTISE_DATA_DIR: emptyFolder() };
  const back = join(emptyFolder(), "back.db");
  for (const command of [["reset-password"], ["backup", back]])
    expect(await mortise(command, env)).toEqual({ code: 1, said: expect.stringContaining("no studio's data in") });
  const tried = await startStudio({ env: { MORTISE_DATABASE_URL: postgres.url } });
  onTestFinished(tried.remove);
  expect(tried.run.stdout).toContain(`It opens only with ${join(tried.dataDir, "secret.key")}`);
  expect(await mortise(["restore", file], env)).toEqual({ code: 1, said: expect.stringContaining("stop it first") });
  await tried.stop();
  expect(await mortise(["restore", file], env)).toEqual({
    code: 0,
    said: `Restored ${file} into postgres://${postgres.host}/postgres.\n`,
  });
  expect(await mortise(["restore", file], env)).toEqual({ code: 1, said: expect.stringContaining("has data already") });
  const moved = await startStudio({ env });
  onTestFinished(moved.remove);
  expect(await mortise(["backup", back], env)).toMatchObject({ code: 0 });
  expect(rowsOf(back)).toEqual(rowsOf(file));
  expect(textOf(await callOnce({ ...live, url: `${moved.url}/mcp/${server.name}` }, "count"))).toBe("9:2");

  const refusal = async (changed) => (await mortise([], { ...env, PORT: "0", ...changed })).said;
  expect(await refusal({ MORTISE_SECRET_KEY: "k".repeat(32) })).toMatch(
    /^This database was made with another secret key.*\n$/,
  );
  expect(await refusal({ MORTISE_DATABASE_URL: `postgres://app:wrong@${postgres.host}/postgres` })).toMatch(
    /^Mortise cannot open its database postgres:\/\/127.*password authentication failed.*\n$/,
  );
  await postgres.query("INSERT INTO _prisma_migrations (id, checksum, migration_name) VALUES ('x', 'x', '9999_later')");
  expect(await refusal({})).toMatch(/^The database .* is from a newer Mortise.*\n$/);
});

import { chmodSync, existsSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { codeTools, createServer } from "../../support/api";
import { callOnce, post, rpc, textOf } from "../../support/clients";
import { freePort } from "../../support/databases";
import { loopbackServer } from "../../support/loopback";
import { ROOT, removeDir, spawnMortise, startStudio, tempDir } from "../../support/studio";

const dir = tempDir();
afterAll(() => removeDir(dir));

/** All that a failed start prints. */
async function refusal(args, env) {
  const run = spawnMortise(args, { env: { PORT: "0", MORTISE_DATA_DIR: join(dir, "data"), ...env } });
  expect(await run.exited).toBe(1);
  expect(run.stdout + run.stderr).toMatch(/^[^\n]+\n$/);
  return run.stderr;
}

test("a busy port gets one sentence", async () => {
  const { port } = await loopbackServer();
  expect(await refusal(["--port", String(port)])).toMatch(`Port ${port} is already in use`);
});

test("an unwritable data folder gets one sentence", async () => {
  writeFileSync(join(dir, "file"), "");
  expect(await refusal(["--data-dir", join(dir, "file/data")])).toMatch(
    /cannot write to its data folder .*file\/data \(not a directory\)/,
  );
});

test("flags before a command get one sentence", async () =>
  expect(await refusal(["--data-dir", dir, "backup", "a.db"])).toMatch('Put flags after "backup"'));

test.each([
  [{ PORT: "http" }, /port must be a whole number/],
  [{ MORTISE_URL: "mortise.example.com" }, /MORTISE_URL must be/],
  [{ MORTISE_ADMIN_TOKEN: "short" }, /32 characters/],
  [{ MORTISE_TRUST_PROXY: "nginx" }, /IP addresses/],
  [{ MORTISE_DATABASE_URL: "mysql://localhost/a" }, /must be postgres:/],
  [{ MORTISE_DATABASE_URL: "postgres://app:pass/word@localhost/a" }, /percent-encoded/],
  [{ MORTISE_DATABASE_URL: "postgres://app:12#34@localhost/a" }, /percent-encoded/],
])("%j gets one sentence", async (env, message) => expect(await refusal([], env)).toMatch(message));

test("the data folder is private and printed, and a second studio or another secret key is refused", async () => {
  const dataDir = join(dir, "new/folder");
  const studio = await startStudio({ dataDir });
  expect(await refusal([], { MORTISE_DATA_DIR: dataDir })).toMatch(/^Another studio is running on /);
  await studio.stop();
  expect(studio.run.stdout).toContain(`Data folder: ${dataDir}`);
  expect([statSync(dataDir).mode & 0o777, statSync(join(dataDir, "secret.key")).mode & 0o777]).toEqual([0o700, 0o600]);
  expect(await refusal([], { MORTISE_DATA_DIR: dataDir, MORTISE_SECRET_KEY: "k".repeat(32) })).toMatch(
    /another secret key/,
  );
  rmSync(join(dataDir, "secret.key"));
  expect(await refusal([], { MORTISE_DATA_DIR: dataDir })).toMatch(/needs the secret key that it was made with/);
  expect(existsSync(join(dataDir, "secret.key"))).toBe(false);
});

test("behind a proxy it uses its public address, and believes that proxy", async () => {
  const port = await freePort();
  const direct = { url: `http://127.0.0.1:${port}` };
  const studio = await startStudio({
    port,
    env: { MORTISE_URL: "https://mcp.example.com/", MORTISE_TRUST_PROXY: "127.0.0.1" },
  });
  onTestFinished(() => studio.remove());
  const server = await createServer(direct, codeTools({ who: "return ctx.caller.id;" }));
  await server.must("PATCH", "/settings", { access: "public" });
  expect((await server.must("POST", "/versions")).url).toBe(`https://mcp.example.com/mcp/${server.name}`);
  const answer = await post({ url: server.url }, rpc("tools/call", { name: "who" }), {
    "x-forwarded-for": "192.0.2.1",
    origin: "https://mcp.example.com",
  });
  expect(await answer.text()).toContain('"text":"192.0.2.1"');
  const status = await new Promise((resolve) =>
    request(`${direct.url}/api/v1/servers`, { headers: { host: "mcp.example.com" } }, (response) =>
      resolve(response.resume().statusCode),
    ).end(),
  );
  expect(status).toBe(401);
});

test("a folder that holds other files keeps its mode, and the database is private all the same", async () => {
  const dataDir = join(dir, "shared");
  mkdirSync(dataDir);
  chmodSync(dataDir, 0o755);
  writeFileSync(join(dataDir, "notes.txt"), "");
  const studio = await startStudio({ dataDir });
  const modes = ["", "mortise.db", "mortise.db-wal"].map((name) => statSync(join(dataDir, name)).mode & 0o777);
  await studio.stop();
  expect(modes).toEqual([0o755, 0o600, 0o600]);
});

test("`npm start` takes paths from where it was typed, and a SIGTERM to npm stops the studio", async () => {
  const command = ["npm", "--prefix", ROOT, "start", "--", "--data-dir", "typed"];
  const studio = await startStudio({ command, cwd: dir, dataDir: join(dir, "unused") });
  expect(existsSync(join(dir, "typed/mortise.db"))).toBe(true);
  await studio.stop();
  await expect(fetch(`${studio.url}/healthz`)).rejects.toThrow("fetch failed");
});

test("a studio whose output is no longer read goes on serving, and stops when it is told", async () => {
  const studio = await startStudio({ env: { MORTISE_LOG_LEVEL: "info" } });
  onTestFinished(async () => {
    await studio.stop("SIGKILL");
    removeDir(studio.dataDir);
  });
  const server = await createServer(studio, codeTools({ hello: 'return "hi";' }));
  const live = await server.publish();
  for (const stream of ["stdout", "stderr"]) studio.run.child[stream].destroy();
  // Each call writes a line to the log.
  for (let call = 0; call < 5; call++) expect(textOf(await callOnce(live, "hello"))).toBe("hi");
  expect(await studio.stop()).toBe(0);
}, 30_000);

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "libsql";
import { expect, inject, onTestFinished, test } from "vitest";
import { hashToken } from "@/lib/auth/tokens";
import { codeTools, createServer } from "../support/api";
import { callOnce, modernRequest, post, textOf } from "../support/clients";
import { hasDatabase, startDatabase } from "../support/databases";
import { loopbackRelay } from "../support/loopback";
import { markOf, published, saying } from "./marks";

/** While the fault lasts, a save is refused with its cause and calls go on. Afterwards nothing is missing. */
async function survives(fault, cause, options) {
  const running = await published(options);
  const { server, live } = running;
  await callOnce(live, "say");
  await expect.poll(server.lastCall).toBeDefined();
  const mend = await fault(running.studio);
  const refused = await server.call("PUT", "", { format: 1, name: server.name, ...saying(1) });
  expect([refused.status, refused.body.error.message]).toEqual([503, expect.stringMatching(cause)]);
  expect(textOf(await callOnce(live, "say"))).toBe("mark 0");
  await expect.poll(() => running.studio.run.stderr).toContain("The call log could not be written");
  await mend();
  expect(markOf(await server.must("GET", ""))).toBe(0);
  await server.save(saying(2));
  await expect.poll(async () => (await server.must("GET", "/calls")).calls.length).toBe(2);
  running.studio = await running.studio.restart("SIGKILL");
  expect(markOf(await server.must("GET", ""))).toBe(2);
  expect((await server.must("GET", "/calls")).calls).toHaveLength(2);
}

// A limit on file size fails writes as a full disk does, and needs no right to mount one.
test.runIf(process.platform === "linux")("a disk that takes no more writes", () =>
  survives(({ run }) => {
    const limit = (bytes) => execFileSync("prlimit", ["--pid", String(run.child.pid), `--fsize=${bytes}:`]);
    limit(0);
    return () => limit("unlimited");
  }, /disk/),
);

test("a database that another program has locked", () =>
  survives(({ dataDir }) => {
    const other = new Sqlite(join(dataDir, "mortise.db"));
    other.exec("PRAGMA busy_timeout = 5000; BEGIN IMMEDIATE");
    return () => {
      other.exec("ROLLBACK");
      other.close();
    };
  }, /locked/));

test("a value that no longer decrypts stops its server, and says so, until it is set again", async () => {
  const studio = inject("studio");
  const server = await createServer(studio, {
    ...codeTools({ url: "return ctx.env.URL" }),
    env: [{ name: "URL", secret: true }],
  });
  await server.must("PUT", "/env/URL", { value: "the live one" });
  await server.must("PUT", "/env/URL?side=draft", { value: "the draft's" });
  const file = new Sqlite(join(studio.dataDir, "mortise.db"));
  file.exec(`PRAGMA busy_timeout = 5000; update EnvValue set sealed = 'AAAA' || sealed
    where side = 'draft' and serverId = (select id from Server where name = '${server.name}')`);
  file.close();
  const refused = await post(server.draft, ...modernRequest("tools/call", { name: "url" }));
  expect([refused.status, await refused.text()]).toEqual([
    422,
    expect.stringContaining("damaged and cannot be decrypted"),
  ]);
  expect((await server.call("POST", "/versions", {})).body.error.message).toMatch(/damaged/);
  expect((await server.must("GET", "/env")).env.filter(({ damaged }) => damaged)).toEqual([
    { name: "URL", side: "draft", secret: true, damaged: true },
  ]);
  await server.must("PUT", "/env/URL?side=draft", { value: "mended" });
  expect((await callOnce(server.draft, "url")).isError).toBeFalsy();
});

test.runIf(hasDatabase("postgres"))(
  "a PostgreSQL that crashes and comes back, for callers with keys and with OAuth",
  async () => {
    const postgres = await startDatabase("postgres");
    onTestFinished(postgres.stop);
    const crash = async (studio) => {
      const server = await createServer(studio, saying(7));
      await server.publish();
      await server.must("PATCH", "/settings", { access: "oauth" });
      await postgres.query(`insert into "User" (id, name, email, "updatedAt") values ('u', 'u', 'u@example.com', now());
      insert into "OauthAccessToken" (id, token, "clientId", "userId", resources, "expiresAt", "createdAt", scopes)
      values ('t', '${hashToken("known")}', 'c', 'u', '["${server.url}"]', now() + interval '1 day', now(), '[]')`);
      const statusWith = async (token) =>
        (await post({ url: server.url, token }, ...modernRequest("tools/call", { name: "say" }))).status;
      expect(await statusWith("mo_known")).toBe(200);
      await postgres.halt("SIGQUIT");
      // By now the token is due to be looked up again.
      await sleep(2_100);
      expect([await statusWith("mo_known"), await statusWith("mo_unknown")]).toEqual([200, 503]);
      return postgres.resume;
    };
    await survives(crash, /cannot reach its database/, { env: { MORTISE_DATABASE_URL: postgres.url } });
  },
);

test.runIf(hasDatabase("postgres"))(
  "connections that fall silent stop neither the log nor the stop",
  { timeout: 180_000 },
  async () => {
    const postgres = await startDatabase("postgres");
    onTestFinished(postgres.stop);
    const relay = await loopbackRelay(new URL(postgres.url).port);
    const { studio, server, live } = await published({
      env: { MORTISE_DATABASE_URL: postgres.url.replace(postgres.host, relay.host) },
    });
    await callOnce(live, "say");
    await expect.poll(server.lastCall).toBeDefined();
    relay.silence();
    await callOnce(live, "say");
    await expect.poll(() => postgres.query('select from "Call"'), { timeout: 100_000, interval: 250 }).toHaveLength(2);

    relay.silencesNew = true;
    relay.silence();
    await callOnce(live, "say");
    expect(await studio.stop()).toBe(0);
    expect(studio.run.stderr).toContain('"lost":1,');
  },
);

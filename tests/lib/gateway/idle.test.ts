// What the gateway does without a sandbox, or without the database.

import { join } from "node:path";
import Sqlite from "libsql";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { codeTools, createServer } from "../../support/api";
import { callOnce, connect, ERAS, post, rpc, textOf } from "../../support/clients";
import { queryPostgres } from "../../support/postgres";
import { sandboxesOf } from "../../support/processes";
import { startStudio } from "../../support/studio";

let studio, server, live;

beforeAll(async () => {
  studio = await startStudio({ env: { MORTISE_SANDBOX_IDLE_SECONDS: "2" } });
  // Its socket tells one sandbox from another.
  server = await createServer(studio, codeTools({ life: "return Deno.args.at(-1);", who: "return ctx.caller;" }));
  live = await server.publish();
  return studio.remove;
});

test("a client that only connects and lists starts no sandbox, and sees its key's tools", async () => {
  const { key } = await server.must("POST", "/keys", { label: "few", tools: ["who"] });
  await expect.poll(() => sandboxesOf(studio), { interval: 250 }).toEqual([]);
  const listed = async (era, token) => {
    const client = await connect(era, { ...live, token });
    onTestFinished(() => client.close());
    await Promise.all([client.listPrompts(), client.listResources(), client.listResourceTemplates()]);
    return (await client.listTools()).tools.map(({ name }) => name).join();
  };
  for (const era of ERAS)
    expect([await listed(era, live.token), await listed(era, key), await listed(era, live.token)]).toEqual([
      "life,who",
      "who",
      "life,who",
    ]);
  expect(sandboxesOf(studio)).toEqual([]);
});

test("a sandbox starts on demand and stops when idle, and a connected client does not notice", async () => {
  const client = await connect("legacy", live);
  onTestFinished(() => client.close());
  const life = textOf(await client.callTool({ name: "life" }));
  expect(sandboxesOf(studio)).toHaveLength(1);
  await expect.poll(() => sandboxesOf(studio), { interval: 250 }).toEqual([]);
  const next = await client.callTool({ name: "life" });
  expect([next.isError, textOf(next) === life]).toEqual([undefined, false]);
});

// This leaves the studio of no further use, so it comes last.
test("a warm call with a key reads no database", async () => {
  const statusOf = async (endpoint) => (await post(endpoint, rpc("tools/list"))).status;
  await callOnce(live, "who");
  const sql = ["Server", "ServerKey", "EnvValue", "Version", "DraftRow", "User", "Session"]
    .map((table) => `ALTER TABLE "${table}" RENAME TO Gone${table}`)
    .join(";");
  if (studio.databaseUrl) await queryPostgres(studio.databaseUrl, sql);
  else new Sqlite(join(studio.dataDir, "mortise.db"), { timeout: 5_000 }).exec(sql);
  expect((await callOnce(live, "who")).structuredContent.type).toBe("key");
  expect(await statusOf({ url: live.url, token: "wrong" })).toBe(401);
  expect(await statusOf({ url: `${studio.url}/mcp/cold` })).toBe(500);
});

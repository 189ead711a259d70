// A team's studio as the release of format 1 stored it, on either engine, with a folder that it pulled.

import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import Sqlite from "libsql";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { api } from "../../support/api";
import { callOnce, textOf } from "../../support/clients";
import { freePort } from "../../support/databases";
import { fromPage, PASSWORD } from "../../support/people";
import { postgresDatabase, queryPostgres } from "../../support/postgres";
import { ROOT, removeDir, spawnMortise, startStudio, tempDir } from "../../support/studio";

const fixture = (name) => join(ROOT, "tests/fixtures/format-1-team", name);
const unpacked = (name) => gunzipSync(readFileSync(fixture(name)));
const { origin, secretKey, apiToken, memberToken, clientId, refreshToken, grants, answers } = JSON.parse(
  readFileSync(fixture("studio.json")),
);
// The grant was good for 30 days from when the fixture was made, so the test's copy of it is extended.
const EXTEND_GRANT = `UPDATE "OauthRefreshToken" SET "expiresAt" = '2200-01-01T00:00:00.000+00:00'`;
let studio;
const as = async (token, method, path, body) =>
  (await api(studio, method, path, body, { authorization: `Bearer ${token}` })).body;

beforeAll(async () => {
  const [dataDir, port, { TEST_POSTGRES }] = [tempDir(), await freePort(), process.env];
  if (TEST_POSTGRES) {
    const url = await postgresDatabase(TEST_POSTGRES, dataDir);
    await queryPostgres(url, String(unpacked("postgres.sql.gz")));
    await queryPostgres(url, EXTEND_GRANT);
  } else {
    writeFileSync(join(dataDir, "mortise.db"), unpacked("mortise.db.gz"));
    const db = new Sqlite(join(dataDir, "mortise.db"));
    db.exec(EXTEND_GRANT);
    db.close();
  }
  const env = { MORTISE_URL: origin, MORTISE_SECRET_KEY: secretKey };
  studio = { ...(await startStudio({ dataDir, port, env })), url: `http://127.0.0.1:${port}` };
});
afterAll(() => studio.remove());

test.each(Object.keys(answers))("%s says all that it did", async (path) => {
  expect(await as(apiToken, "GET", path)).toMatchObject(answers[path]);
});

test("its people sign in", async () => {
  for (const { email } of answers["/people"].people) {
    const answer = await fromPage(studio, "POST", "/api/auth/sign-in/email", { email, password: PASSWORD }, { origin });
    expect(answer.status).toBe(200);
  }
});

test("its OAuth grant is listed, is renewed, and calls as its person", async () => {
  expect(await as(memberToken, "GET", "/me/grants")).toEqual(grants);
  const body = new URLSearchParams({ grant_type: "refresh_token", client_id: clientId, refresh_token: refreshToken });
  const { access_token } = await (await fetch(`${studio.url}/api/auth/oauth2/token`, { method: "POST", body })).json();
  expect(textOf(await callOnce({ url: `${studio.url}/mcp/desk`, token: access_token }, "whoami"))).toBe("Member");
});

test("its saved test passes, with an ordinary variable recorded as a placeholder", async () => {
  expect((await as(apiToken, "POST", "/servers/desk/test-runs", {})).results).toMatchObject([{ status: "passed" }]);
});

test("its pulled folder pushes and pulls with no conflict", async () => {
  const cwd = tempDir();
  onTestFinished(() => removeDir(cwd));
  execFileSync("tar", ["xzf", fixture("pulled.tgz")], { cwd });
  const mortise = async (command) => {
    const run = spawnMortise([command], { cwd, env: { MORTISE_URL: studio.url, MORTISE_TOKEN: apiToken } });
    return `${await run.exited} ${run.stdout}${run.stderr}`;
  };
  writeFileSync(join(cwd, "src/tools/whoami.ts"), 'export default () => "edited";\n');
  expect(await mortise("push")).toBe("0 Pushed src/tools/whoami.ts to the draft of desk.\n");
  expect(await mortise("pull")).toBe("0 The folder already has all of the studio's edits.\n");
});

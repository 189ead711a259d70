// What each release stored must open in every later one. Add a folder for a new format, and never remake an old one.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { api } from "../../support/api";
import { callOnce, textOf } from "../../support/clients";
import { signInAs } from "../../support/people";
import { postgresDatabase } from "../../support/postgres";
import { ROOT, spawnMortise, startStudio, tempDir } from "../../support/studio";

describe("format 1", () => {
  const read = (name) => readFileSync(join(ROOT, "tests/fixtures/format-1", name));
  // `answers` is what the API said of this database when it was made.
  const { secretKey, apiToken, key, answers } = JSON.parse(read("studio.json"));
  const definition = JSON.parse(read("export.json"));
  let studio;
  const asOwner = async (method, path, body) =>
    (await api(studio, method, path, body, { authorization: `Bearer ${apiToken}` })).body;
  const call = async (path, token, name, args) =>
    textOf(await callOnce({ url: `${studio.url}/mcp/${path}`, token }, name, args));

  beforeAll(async () => {
    const [dataDir, { TEST_POSTGRES }] = [tempDir(), process.env];
    // No registry answers there, since a version must run without one.
    const env = { MORTISE_SECRET_KEY: secretKey, npm_config_registry: "http://127.0.0.1:9" };
    const file = join(dataDir, "mortise.db");
    writeFileSync(file, gunzipSync(read("mortise.db.gz")));
    if (TEST_POSTGRES) {
      const MORTISE_DATABASE_URL = await postgresDatabase(TEST_POSTGRES, dataDir);
      const restore = spawnMortise(["restore", file, "--data-dir", dataDir], { env: { ...env, MORTISE_DATABASE_URL } });
      expect(await restore.exited, restore.stderr).toBe(0);
    }
    studio = await startStudio({ dataDir, env });
  });
  afterAll(() => studio.remove());

  test.each(Object.keys(answers))("%s says all that it did", async (path) => {
    expect(await asOwner("GET", path)).toMatchObject(answers[path]);
  });

  test("its people sign in", async () => {
    for (const name of ["admin", "viewer"]) expect((await signInAs(studio, `${name}@example.com`)).status).toBe(200);
  });

  test("its versions run as they were built, with their keys, secrets, store and packages", async () => {
    expect(await call("helpdesk", key, "count")).toBe("second 11 2");
    await asOwner("PUT", "/servers/helpdesk/live", { number: 1 });
    expect(await call("helpdesk", key, "count")).toBe("first 11 3");
    expect(await call("helpdesk", key, "reply_deadline", { openedAt: "2026-01-01T00:00:00Z" })).toContain("Billing");
    expect(await call("packaged", undefined, "shout")).toBe("HELLO");
  });

  test("its draft is whole, runs with its own values, and passes its saved test", async () => {
    expect(await asOwner("GET", "/servers/helpdesk")).toEqual(definition);
    expect(await call("helpdesk/draft", apiToken, "count")).toBe("draft 16 1");
    expect((await asOwner("POST", "/servers/helpdesk/test-runs", {})).results).toMatchObject([{ status: "passed" }]);
  });

  test.each(["export.zip", "export.json"])("%s imports whole", async (name) => {
    expect(await asOwner("POST", "/import/package", read(name))).toEqual({ definition, warnings: [] });
  });
});

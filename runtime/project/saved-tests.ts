// Part of `npm test` in an exported project. `LIVE_TESTS=1 npm test` also runs the tests that are marked live.
import assert from "node:assert/strict";
import { Socket } from "node:net";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { resolveEnv, secretsIn } from "../definition/env";
import { limits } from "../definition/limits";
import type { SavedTest } from "../definition/saved-test";
import type { PackagedServer } from "../entries/package/server";
import { runTest, skipReason } from "../testing/run-test";
import { readFolder } from "./disk";
import { readProject } from "./layout";

const { definition } = readProject(readFolder("."));
const { drivers }: PackagedServer = (await import(pathToFileURL("dist/server.js").href)).default;
const { values: env } = resolveEnv(definition, (name) => process.env[name] || undefined);
const secrets = secretsIn(definition, env);

for (const [index, given] of (definition.tests ?? []).entries()) {
  const saved = given as SavedTest;
  test(String(saved.name), { skip: skipReason(saved, definition, Boolean(process.env.LIVE_TESTS)) }, async ({
    mock,
  }) => {
    // There is no sandbox here, so a library that does not use fetch is stopped at the socket.
    if (!saved.live)
      mock.method(Socket.prototype, "connect", () => assert.fail("A replayed test cannot open a connection."));
    const loadBundle = (): Promise<PackagedServer["bundle"]> =>
      import(`${pathToFileURL("dist/handlers.js").href}?test=${index}`);
    const { status, message, actual } = await runTest(saved, {
      definition,
      drivers,
      env,
      secrets,
      loadBundle,
      timeoutMs: limits.defaultTimeoutMs,
    });
    if (status !== "failed") return;
    const expected = saved.expect?.equals ?? saved.expect?.includes;
    assert.fail(
      `${message}\nExpected: ${JSON.stringify(expected, null, 2)}\nActual: ${JSON.stringify(actual?.value, null, 2)}`,
    );
  });
}

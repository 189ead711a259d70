import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, inject, test } from "vitest";
import { createServer } from "../support/api";
import { exported, installOffline, listening, run } from "../support/exported";
import { ROOT, removeDir } from "../support/studio";
import { definition } from "./definition";

const TOOLS = join(ROOT, "tests/conformance/tools");

const EXTENSION_CHECKS = {
  "tasks-lifecycle": 9,
  "tasks-capability-negotiation": 5,
  "tasks-wire-fields": 4,
  "tasks-request-state-removal": 3,
  "tasks-mrtr-input": 4,
  "tasks-request-headers": 5,
  "tasks-dispatch-and-envelope": 9,
  "tasks-required-task-error": 3,
  "tasks-mrtr-composition": 2,
  "sep-2640-skills-directory": 7,
  "sep-2640-skills-enumeration": 32,
  "sep-2640-skills-manifest": 6,
};

/** The checkers need Node 22 or later. The servers that they check still run on this one. */
async function newerNode() {
  if (process.env.CONFORMANCE_NODE) return process.env.CONFORMANCE_NODE;
  if (Number.parseInt(process.versions.node, 10) >= 22) return process.execPath;
  const prefix = join(ROOT, "node_modules/.cache/node24");
  if (!existsSync(join(prefix, "bin/node"))) {
    await run("micromamba", [
      "create",
      "--quiet",
      "--yes",
      "--prefix",
      prefix,
      "--channel",
      "conda-forge",
      "nodejs=24",
    ]).catch((cause) => {
      throw new Error("Set CONFORMANCE_NODE to a Node 22 or later, or install micromamba.", { cause });
    });
  }
  return join(prefix, "bin/node");
}

const urls = {};
let node;
let installed;
let served;

beforeAll(async () => {
  node = await newerNode();
  await run("npm", ["ci", "--ignore-scripts", "--no-audit", "--prefer-offline", "--loglevel=error"], { cwd: TOOLS });
  const server = await createServer(inject("studio"), definition);
  // The suite sends no token.
  await server.must("PATCH", "/settings", { access: "public" });
  urls.hosted = (await server.must("POST", "/versions")).url;
  installed = await installOffline(await exported(server, "format=npm"));
  served = await listening([installed.command, "--http", "--port", "0"], { HOME: installed.dir });
  urls.exported = served.url;
}, 600_000);

afterAll(async () => {
  await served?.stop();
  if (installed) removeDir(installed.dir);
});

function checker(name, args) {
  const env = { PATH: `${dirname(node)}:${process.env.PATH}`, HOME: installed.dir, NO_COLOR: "1" };
  return run(node, [join(TOOLS, "node_modules/.bin", name), ...args], { cwd: installed.dir, env, maxBuffer: 2 ** 26 });
}

describe.each(["hosted", "exported"])("the %s server", (target) => {
  test.each([
    ["2026-07-28", 37],
    ["2025-11-25", 30],
  ])("passes the required scenarios of %s: all %i", { timeout: 300_000 }, async (revision, required) => {
    const { stdout } = await checker("conformance", [
      "server",
      "--url",
      urls[target],
      "--requirements",
      revision,
    ]).catch((failure) => failure);
    const [summary, unscored = ""] = stdout.slice(stdout.indexOf("SUMMARY")).split("Not scored for");
    const scored = [...summary.matchAll(/^([✓✗]) ([\w-]+): (\d+) passed/gm)].filter(
      ([, , name]) => !unscored.includes(` ${name} (`),
    );
    expect(scored.filter(([, mark, , passed]) => mark !== "✓" || passed === "0").map(([line]) => line)).toEqual([]);
    expect(scored).toHaveLength(required);
  });

  // A scenario that skips itself exits as one that passed does, so the checks that passed are counted.
  test.each(Object.entries(EXTENSION_CHECKS))(
    "passes %s: all %i checks",
    { timeout: 120_000 },
    async (scenario, checks) => {
      const { stdout } = await checker("conformance", ["server", "--url", urls[target], "--scenario", scenario]).catch(
        (failure) => failure,
      );
      expect(/Passed: .*/.exec(stdout)?.[0], stdout).toBe(`Passed: ${checks}/${checks}, 0 failed, 0 warnings`);
    },
  );
});

test("the MCP Inspector's command line calls a tool", async () => {
  const call = ["--method", "tools/call", "--tool-name", "test_custom_headers", "--tool-arg", "region=north"];
  const { stdout } = await checker("mcp-inspector", [
    "--cli",
    urls.hosted,
    "--transport",
    "http",
    "--protocol-era",
    "modern",
    ...call,
  ]);
  expect(JSON.parse(stdout).content).toEqual([{ type: "text", text: "north" }]);
});

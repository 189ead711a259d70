import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { createServer } from "../support/api";
import { callOnce } from "../support/clients";
import { ROOT, removeDir, startStudio, tempDir } from "../support/studio";

const run = promisify(execFile);

test("the packed `mortise` command runs outside the checkout", { timeout: 600_000 }, async () => {
  const dir = tempDir();
  onTestFinished(() => removeDir(dir));
  const { stdout } = await run("npm", ["pack", "--json", "--pack-destination", dir], { cwd: ROOT });
  // The checkout has these very versions, and unpacking them again would take half a minute.
  const names = Object.keys(JSON.parse(readFileSync(join(ROOT, "package.json"))).dependencies);
  const overrides = Object.fromEntries(names.map((name) => [name, `file:${join(ROOT, "node_modules", name)}`]));
  writeFileSync(join(dir, "package.json"), JSON.stringify({ overrides }));
  await run("npm", ["install", "--offline", "--ignore-scripts", "--no-audit", `./${JSON.parse(stdout)[0].filename}`], {
    cwd: dir,
  });

  const studio = await startStudio({ command: [join(dir, "node_modules/.bin/mortise")], cwd: "/" });
  onTestFinished(() => studio.remove());
  const page = await (await fetch(studio.setupLink)).text();
  expect(page).toContain("Welcome to Mortise");
  const assets = [
    ...page.match(/(?<=")\/_next\/static\/[^"\\]+/g),
    "/monaco/editor.js",
    "/monaco/ts.worker.js",
    "/monaco/authoring.txt",
  ];
  for (const path of new Set(assets))
    expect([path, (await fetch(studio.url + path, { method: "HEAD" })).status]).toEqual([path, 200]);

  const server = await createServer(studio, JSON.parse(readFileSync(join(ROOT, "tests/fixtures/helpdesk.json"))));
  const result = await callOnce(await server.publish(), "reply_deadline", { openedAt: "2026-01-01T00:00:00Z" });
  expect(result.structuredContent).toEqual({ due: "2026-01-02T00:00:00.000Z", team: "Support" });
});

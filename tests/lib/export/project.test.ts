import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { expect, inject, onTestFinished, test } from "vitest";
import { readArchive } from "@/lib/import/archive";
import { api, createServer } from "../../support/api";
import { newClient } from "../../support/clients";
import { exported, run, stdioTransport, unzipped } from "../../support/exported";
import { ROOT, removeDir } from "../../support/studio";

const studio = inject("studio");
const helpdesk = JSON.parse(readFileSync(join(ROOT, "tests/fixtures/helpdesk.json")));

test("an exported project installs, builds, tests and packs, and its edits come back", {
  timeout: 400_000,
}, async () => {
  const fetches = [
    {
      method: "GET",
      url: "https://example.invalid/?key={{env.TOKEN}}",
      response: { status: 200, body: "recorded-data" },
    },
  ];
  const tests = [
    { name: "replayed", tool: "remote", env: { TOKEN: "made-up" }, fetches, expect: { equals: "recorded-data" } },
    { name: "real", tool: "remote", live: true },
  ];
  const remote = {
    name: "remote",
    handler: { type: "http", method: "GET", url: "https://example.invalid/?key={{env.TOKEN}}" },
  };
  const server = await createServer(studio, {
    ...helpdesk,
    env: [...helpdesk.env, { name: "TOKEN", secret: true }],
    tools: [...helpdesk.tools, remote],
    tests,
  });
  const dir = unzipped(await exported(server, "format=zip"));
  onTestFinished(() => removeDir(dir));
  const npm = (...args) => run("npm", args, { cwd: dir });
  const edit = (path, change) => writeFileSync(join(dir, path), change(readFileSync(join(dir, path), "utf8")));
  expect(readFileSync(join(dir, "src/hours.ts"), "utf8")).toBe(helpdesk.files["hours.ts"]);

  // A CommonJS package, and another major version of one that the runtime uses itself.
  await npm("install", "--prefer-offline", "--no-audit", "ms@2.1.3", "zod@3");
  edit(
    "src/hours.ts",
    () =>
      'import ms from "ms";\nimport { z } from "zod";\nexport const hours = { urgent: z.number().parse(ms("5h") / 3_600_000) };\n',
  );
  edit("mortise.json", (text) => text.replace('"Support"', '"Edited"'));
  expect((await npm("test")).stdout).toMatch(/pass 4\n[\s\S]*skipped 1\n/);
  expect(readFileSync(join(dir, "NOTICES.md"), "utf8")).toContain("## ms 2.1.3");

  const client = newClient("modern");
  await client.connect(stdioTransport("modern", join(dir, "dist/cli.js"), { TOKEN: "a" }));
  const result = await client.callTool({
    name: "reply_deadline",
    arguments: { openedAt: "2026-01-01T00:00:00Z", priority: "urgent" },
  });
  await client.close();
  expect(result.structuredContent).toEqual({ due: "2026-01-01T05:00:00.000Z", team: "Edited" });

  const tarball = readFileSync(join(dir, JSON.parse((await npm("pack", "--json")).stdout)[0].filename));
  expect([...(await readArchive(tarball)).values()].join().includes("recorded-data")).toBe(false);
  const paths = readdirSync(dir, { recursive: true }).filter((path) => /^(src\/.*\.ts|[^/]*\.json)$/.test(path));
  const zip = zipSync(Object.fromEntries(paths.map((path) => [path, readFileSync(join(dir, path))])));
  for (const [bytes, kept] of [
    [tarball, undefined],
    [zip, tests],
  ]) {
    const { definition } = (await api(studio, "POST", "/import/package", bytes)).body;
    expect([Object.keys(definition.dependencies), definition.env[0].default, definition.tests]).toEqual([
      ["ms", "zod"],
      "Edited",
      kept,
    ]);
    expect(definition.files["hours.ts"]).toContain('ms("5h")');
  }

  edit("src/hours.ts", () => 'export const hours = JSON.parse("{");');
  edit("mortise.json", (text) => text.replace('"equals": "recorded-data"', '"equals": "other"'));
  await expect(npm("test")).rejects.toMatchObject({
    stdout: expect.stringMatching(/Expected: "other"\s+Actual: "recorded-data"[\s\S]*fail 2\n/),
  });
  edit("src/hours.ts", () => "export const hours = ;");
  await expect(npm("run", "build")).rejects.toMatchObject({
    stderr: expect.stringContaining('error: src/hours.ts:1:22: Unexpected ";"'),
  });
});

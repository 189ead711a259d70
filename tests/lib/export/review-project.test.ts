import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { expect, inject, test } from "vitest";
import { STARTERS } from "@/components/starters/starters";
import { api, codeTools, createServer } from "../../support/api";
import { folder } from "../../support/cli";
import { exported, run, unzipped } from "../../support/exported";

const studio = inject("studio");

test("a folder for review installs, builds, tests and packs, gets drivers once it uses SQL, and imports back", {
  timeout: 400_000,
}, async () => {
  const { tools, files } = codeTools({
    slow: {
      source: 'import ms from "ms";\nexport default () => [{ ms: ms("1s") }];',
      task: { poll: true },
      view: { type: "table" },
    },
  });
  const skill = STARTERS.find(({ definition }) => definition.skills).definition;
  const server = await createServer(studio, {
    tools,
    skills: skill.skills,
    files: { ...skill.files, ...files },
    tests: [{ name: "a second", tool: "slow", expect: { equals: [{ ms: 1_000 }] } }],
  });
  const { dir, read, write, mortise } = folder(unzipped(await exported(server, "format=folder")));
  const npm = (...args) => run("npm", args, { cwd: dir });
  const install = (...names) => npm("install", "--prefer-offline", "--no-audit", ...names);
  await install("ms@2.1.3");
  expect(existsSync(join(dir, "node_modules/pg"))).toBe(false);
  expect((await npm("test")).stdout).toMatch(/pass 3\n.*pass 1\n/s);
  expect(read("NOTICES.md")).toMatch(/## @modelcontextprotocol\/server .*## The Mortise runtime.*## ms 2.1.3/s);

  const manifest = JSON.parse(read("mortise.json"));
  write("mortise.json", JSON.stringify({ ...manifest, env: [{ name: "DB", secret: true }] }));
  write(
    "tools/rows.json",
    JSON.stringify({ name: "rows", handler: { type: "sql", connection: "DB", query: "select 1" } }),
  );
  await expect(npm("run", "build")).rejects.toMatchObject({ stderr: expect.stringContaining("now uses SQL") });
  expect(await mortise("push")).toMatch(/^0 Pushed /);
  expect(await mortise("pull")).toContain("Updated the runtime");
  expect(readdirSync(join(dir, ".mortise")).filter((name) => name.endsWith(".tgz"))).toHaveLength(1);
  await install();

  const tarball = readFileSync(join(dir, JSON.parse((await npm("pack", "--json")).stdout)[0].filename));
  const paths = readdirSync(dir, { recursive: true }).filter(
    (path) => !path.startsWith("node_modules") && statSync(join(dir, path)).isFile(),
  );
  const zip = zipSync(Object.fromEntries(paths.map((path) => [`project/${path}`, readFileSync(join(dir, path))])));
  const { tests, ...draft } = await server.must("GET", "");
  expect((await api(studio, "POST", "/import/package", tarball)).body.definition).toMatchObject(draft);
  expect((await api(studio, "POST", "/import/package", zip)).body.definition).toMatchObject({ ...draft, tests });
});

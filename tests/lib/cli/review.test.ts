import { chmodSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, inject, test } from "vitest";
import { partHashes } from "@/lib/export/sync-state";
import { readFolder } from "@/runtime/project/disk";
import { definitionFiles, readProject } from "@/runtime/project/layout";
import { api, codeTools, createServer } from "../../support/api";
import { env, folder } from "../../support/cli";
import { callOnce, textOf } from "../../support/clients";
import { run } from "../../support/exported";
import { ROOT } from "../../support/studio";

const studio = inject("studio");
const saying = (word) => `export default (args, ctx) => "${word} " + ctx.env.PLACE;\n`;
const text = (name, more) => ({ name, handler: { type: "text", text: name }, ...more });
const origin = { operation: "GET /b", fields: { "/name": "some-hash" } };

async function pulled() {
  const { tools, files } = codeTools({ z: saying("first") });
  const server = await createServer(studio, {
    env: [{ name: "PLACE", default: "nowhere" }],
    tools: [...tools, { name: "b", "x-openapi": origin, handler: { type: "text", text: "b" } }],
    tests: [{ name: "b says b", tool: "b", expect: { equals: "b" } }],
    files,
  });
  const local = folder();
  expect(await local.mortise("pull", server.name, ".", "--layout", "review")).toMatch(/^0 Pulled /);
  const edit = (path, from, to) => local.write(path, local.read(path).replace(from, to));
  return { ...local, server, edit, list: (path) => readdirSync(join(local.dir, path)).sort() };
}

test("any names give files that differ by more than case, and that read back as the same definition", () => {
  const name = fc.string({
    unit: fc.constantFrom("a", "A", "/", ".", "é", "e\u0301", "con", " ", "-2", "日", "😀"),
    maxLength: 4,
  });
  fc.assert(
    fc.property(fc.array(name, { maxLength: 8 }), (names) => {
      const definition = {
        format: 1,
        name: "a",
        tools: [text("b", { "x-openapi": origin }), text("B")],
        tests: names.map((each) => ({ name: each })),
      };
      const files = Object.entries(definitionFiles(definition, true));
      expect(new Set(files.map(([path]) => path.toLowerCase())).size).toBe(names.length + 5);
      // macOS gives names back decomposed, and Windows adds its marks to the text.
      const saved = files.map(([path, json]) => [
        path.normalize("NFD"),
        Buffer.from(`\uFEFF${json.replaceAll("\n", "\r\n")}`),
      ]);
      const read = readProject(new Map(saved)).definition;
      expect([read, partHashes(read)]).toEqual([definition, partHashes(definition)]);
    }),
    { seed: 18 },
  );
});

test("a folder for review has a file for each item, and push and pull keep it in step", async () => {
  const { server, read, write, edit, list, mortise } = await pulled();
  expect([list("tools"), list("tests")]).toEqual([["b.json", "z.json"], ["b_says_b.json"]]);
  expect(read("tools/b.json") + read("mortise.json")).not.toContain("some-hash");
  expect(list(".")).not.toContain("runtime");
  expect(await mortise("push")).toBe("0 The studio already has all of this.\n");

  const typed = JSON.stringify(text("a"));
  write("tools/a.json", typed);
  expect(await mortise("push", "--dry-run")).toBe(`0 Would push tool a, order to the draft of ${server.name}.\n`);
  expect((await server.must("GET", "")).tools).toHaveLength(2);
  await mortise("push");
  expect((await server.must("GET", "")).tools).toMatchObject([{ name: "z" }, { "x-openapi": origin }, { name: "a" }]);

  await server.must("DELETE", "/tools/z");
  await server.must("PUT", "/tools/c", text("c"));
  edit("tools/b.json", '"text": "b"', '"text": "mine"');
  expect(await mortise("pull")).toMatch(/^0 Removed tool z\n.*Updated tool c\n/s);
  expect([list("tools"), read("tools/a.json")]).toEqual([["a.json", "b.json", "c.json"], typed]);
  expect(read("tools/b.json")).toContain("mine");

  write("tools/a.json", '{"name": "a", "handler": 1}');
  expect(await mortise("push")).toMatch(/^1 .*tools\/a\.json#\/handler/s);
  write("tools/a.json", "<<<<<<< HEAD");
  expect(await mortise("push")).toMatch(/^1 .*tools\/a\.json/s);
});

test("pull --force repairs a broken item and keeps an unpushed one, and a folder outlives a rename", async () => {
  const { server, read, write, edit, list, mortise } = await pulled();
  write("tools/mine.json", JSON.stringify(text("mine")));
  write("tools/b.json", "<<<<<<< HEAD");
  expect(await mortise("pull", "--force")).toMatch(/^0 /);
  expect([list("tools"), JSON.parse(read("tools/b.json")).name]).toEqual([["b.json", "mine.json", "z.json"], "b"]);

  const name = `${server.name}-new`;
  await server.must("PUT", "/name", { name });
  edit("tools/b.json", '"handler"', '"title": "B", "handler"');
  expect(await mortise("push")).toMatch(/^0 Pushed tool b, tool mine, order .* is called .*-new now/s);
  expect(await mortise("test")).toMatch(/^0 /);
  expect(await mortise("pull", name, ".")).toMatch(/^0 /);
  expect(JSON.parse(read("mortise.json")).name).toBe(name);
});

test("diff, test and a dry run say what would happen, and their statuses tell it to CI", async () => {
  const { server, dir, edit, mortise } = await pulled();
  expect(await mortise("publish", "--dry-run")).toMatch(/^0 Would publish the first version/);
  expect((await server.must("GET", "/versions")).versions).toEqual([]);
  await server.publish();
  expect(await mortise("diff")).toBe("0 No parts differ from the draft.\n");
  expect(await mortise("test")).toBe("0 passed   b says b\n1 passed, 0 failed, 0 skipped\n");
  edit("tools/b.json", '"text": "b"', '"text": "c"');
  expect(await mortise("diff", "--version", "live")).toMatch(
    /^2 --- tool b.*\n- +"text": "b"\n\+ +"text": "c"\n.*1 part differs from version 1/s,
  );
  expect(await mortise("test")).toMatch(/^1 .*Push or pull first/);
  rmSync(join(dir, "tools/z.json"));
  expect(await mortise("diff", "--version", "1")).toMatch(/^3 .*breaks callers: The tool z was removed/s);
  await mortise("push");
  expect(await mortise("test")).toMatch(/^1 failed {3}b says b/);
  expect(await mortise("publish", "--dry-run")).toMatch(/^1 .*The tool z was removed/s);
  expect(await mortise("publish", "--dry-run", "--force")).toMatch(/^0 Would replace version 1.*tool z \(removed\)/s);
  expect((await server.must("GET", "/versions")).versions).toHaveLength(1);
});

test("push --to notes what it saw of each server, and settings go only when asked for", async () => {
  const { server, dir, read, write, edit, mortise } = await pulled();
  const staging = `${server.name}-staging`;
  expect(await mortise("push", "--to", staging)).toBe(`0 Created ${staging}.\n`);
  edit("src/tools/z.ts", "first", "second");
  expect(await mortise("push", "--to", staging)).toMatch(/^0 Pushed src\/tools\/z.ts /);
  await api(studio, "PUT", `/servers/${staging}/tools/c`, text("c"));
  expect(await mortise("push", "--to", staging)).toMatch(/^1 The studio has edits .* tool c/);
  expect(await mortise("push")).toMatch(/^0 Pushed src\/tools\/z.ts /);

  expect(await mortise("push", "--settings")).toMatch(/^1 There is no settings.json/);
  await mortise("pull", "--settings");
  edit("settings.json", '"key"', '"oauth"');
  const access = async (name) => (await api(studio, "GET", `/servers/${name}/settings`)).body.access;
  for (const flags of [[], ["--settings", "--dry-run"]]) await mortise("push", ...flags);
  expect(await access(server.name)).toBe("key");
  expect(await mortise("push", "--settings")).toContain('Set access to "oauth".');
  write(`settings.${staging}.json`, '{"access": "public"}');
  await mortise("push", "--to", staging, "--force", "--settings");
  expect([await access(server.name), await access(staging)]).toEqual(["oauth", "public"]);
  rmSync(join(dir, `settings.${staging}.json`));
  write("settings.json", '{"access": "public"}');
  expect(await mortise("push", "--to", staging, "--settings")).toMatch(/^1 settings.json would make .* public/);
  write("settings.json", '{"access": "nobody"}');
  expect(await mortise("push", "--settings", "--dry-run")).toMatch(/^1 In settings.json, access is wrong/);
  write("settings.json", read("settings.json").replace("access", "privateNetwork"));
  expect(await mortise("push", "--settings")).toMatch(/^1 settings.json cannot set privateNetwork/);
});

test("the manual's recipe checks a change on staging, and then publishes it", async () => {
  const { server, dir, edit, mortise } = await pulled();
  const [staging, bin] = [`${server.name}-staging`, folder()];
  bin.write("mortise", `#!/bin/sh\nexec "${process.execPath}" "${join(ROOT, "dist/cli.js")}" "$@"\n`);
  chmodSync(join(bin.dir, "mortise"), 0o755);
  const blocks = readFileSync(join(ROOT, "docs/git.md"), "utf8").matchAll(/```sh\n(# On .*?)```/gs);
  const [onPullRequest, onMerge] = Array.from(
    blocks,
    ([, script]) =>
      () =>
        run("sh", ["-ec", script.replaceAll("helpdesk", server.name)], {
          cwd: dir,
          env: { ...env, PATH: `${bin.dir}:${process.env.PATH}` },
        }),
  );
  await server.must("POST", "/copies", { name: staging });
  await server.must("PUT", "/env/PLACE", { value: "production" });
  await api(studio, "PUT", `/servers/${staging}/env/PLACE`, { value: "staging" });
  const { key } = (await api(studio, "POST", `/servers/${staging}/keys`, { label: "test" })).body;
  const endpoints = [await server.publish(), { url: `${studio.url}/mcp/${staging}`, token: key }];
  const said = () => Promise.all(endpoints.map(async (endpoint) => textOf(await callOnce(endpoint, "z"))));
  await mortise("pull", "--settings");

  edit("src/tools/z.ts", "first", "second");
  await onPullRequest();
  expect(await said()).toEqual(["first production", "second staging"]);
  await onMerge();
  expect(await said()).toEqual(["second production", "second staging"]);
  rmSync(join(dir, "tools/z.json"));
  await expect(onPullRequest()).rejects.toMatchObject({ stdout: expect.stringContaining("breaks callers") });
});

test("a folder that format 1 pulled is converted with its edits, and keeps what is its author's", async () => {
  const { dir, read, write, mortise } = folder();
  await run("tar", ["xzf", join(ROOT, "tests/fixtures/format-1-team/pulled.tgz"), "-C", dir]);
  write("src/unpushed.ts", "export {};\n");
  write("README.md", "Mine");
  write("package.json", read("package.json").replace(/("test": "[^"]*)/, "$1 && echo mine"));
  write("tests/data.json", "[]");
  expect(await mortise("convert")).toMatch(/^1 tests\/data.json would be taken/);
  rmSync(join(dir, "tests/data.json"));
  const before = readProject(readFolder(dir)).definition;
  expect(await mortise("convert")).toMatch(/^0 Converted [^\n]*\n$/);
  const after = readProject(readFolder(dir)).definition;
  expect([after, partHashes(after)]).toEqual([before, partHashes(before)]);
  expect([existsSync(join(dir, "runtime")), read("README.md")]).toEqual([false, "Mine"]);
  expect(existsSync(join(dir, JSON.parse(read("package.json")).devDependencies["mortise-runtime"].slice(5)))).toBe(
    true,
  );
  expect(JSON.parse(read("package.json")).scripts.test).toBe(
    "npm run build && mortise-runtime smoke && mortise-runtime saved-tests && echo mine",
  );
  expect(await mortise("convert")).toMatch(/^0 .*already/);
});

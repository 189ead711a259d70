import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { codeTools, createServer, uniqueName } from "../../support/api";
import { folder, spawned } from "../../support/cli";
import { callOnce, textOf } from "../../support/clients";
import { exported, unzipped } from "../../support/exported";

const studio = inject("studio");
const saying = (word) => `export default () => "${word}";\n`;

async function pulled() {
  const server = await createServer(studio, codeTools({ a: saying("a"), b: saying("b") }));
  const local = folder();
  expect(await local.mortise("pull", server.name, ".")).toMatch(/^0 Pulled /);
  return {
    ...local,
    server,
    editThere: (tool, word) => server.must("PUT", `/files/tools/${tool}.ts`, { source: saying(word) }),
  };
}

test("pull, edit, push, publish, list and export", async () => {
  const { server, write, read, dir } = await pulled();
  const mortise = (...args) => spawned(dir, args);
  write("src/tools/a.ts", saying("edited"));
  expect(await mortise("pull")).toMatch(/^0 The folder already has/);
  expect(await mortise("push")).toMatch(/^0 Pushed src\/tools\/a\.ts to/);
  expect(textOf(await callOnce(server.draft, "a"))).toBe("edited");
  expect(await mortise("publish", "--note", "From git")).toBe(`0 Version 1 is live at ${server.url}\n`);
  expect(await mortise("list")).toMatch(new RegExp(`${server.name} +live v1`));
  expect(await mortise("export", "--version", "1")).toBe(`0 ${server.name}-mcp-0.1.0.tgz\n`);
  expect(readFileSync(join(dir, `${server.name}-mcp-0.1.0.tgz`)).equals(await exported(server, "format=npm"))).toBe(
    true,
  );

  write(`${server.name}.json`, "mine");
  expect(await mortise("export", "--format", "json")).toMatch(/^1 .* exists already/);
  expect(read(`${server.name}.json`)).toBe("mine");

  write("mortise.json", read("mortise.json").replace('"name": "b"', '"name": "c"'));
  await mortise("push");
  expect(await mortise("publish")).toMatch(/^1 .*The tool b was removed or renamed/);
  expect(await mortise("publish", "--force")).toMatch(/^0 Version 2/);
});

test("push does not overwrite an edit that it has not seen, and pull keeps both sides' edits to different files", async () => {
  const { server, mortise, write, read, editThere } = await pulled();
  await editThere("b", "theirs");
  write("src/tools/a.ts", saying("mine"));
  expect(await mortise("push")).toMatch(
    /^1 The studio has edits that this folder has not seen, in src\/tools\/b\.ts\./,
  );
  expect(await mortise("pull")).toMatch(/^0 Updated src\/tools\/b\.ts\n$/);
  expect([read("src/tools/a.ts"), read("src/tools/b.ts")]).toEqual([saying("mine"), saying("theirs")]);
  expect(await mortise("push")).toMatch(/^0 /);
  expect((await server.must("GET", "")).files).toEqual({
    "tools/a.ts": saying("mine"),
    "tools/b.ts": saying("theirs"),
  });
});

test("edits to the same file stop both, until one is forced", async () => {
  const { mortise, write, read, editThere, server } = await pulled();
  for (const [command, winner] of [
    ["pull", "theirs"],
    ["push", "mine"],
  ]) {
    await editThere("a", `theirs ${command}`);
    write("src/tools/a.ts", saying(`mine ${command}`));
    expect(await mortise(command)).toMatch(/^1 .*src\/tools\/a\.ts/);
    expect(read("src/tools/a.ts")).toBe(saying(`mine ${command}`));
    expect(await mortise(command, "--force")).toMatch(/^0 /);
    expect([read("src/tools/a.ts"), (await server.must("GET", "/files/tools/a.ts")).source]).toEqual(
      Array(2).fill(saying(`${winner} ${command}`)),
    );
  }
});

test("pull leaves alone the files that it does not own, and removes those that the studio removed", async () => {
  const { server, mortise, write, read, dir } = await pulled();
  const mine = { "notes.md": "Notes", "src/new.ts": "export {};", "README.md": "Mine", "runtime/extra.ts": "" };
  for (const [path, text] of Object.entries(mine)) write(path, text);
  write("package.json", JSON.stringify({ ...JSON.parse(read("package.json")), author: "Team" }));
  rmSync(join(dir, "Dockerfile"));
  await server.save({ ...codeTools({ a: saying("a") }), description: "New words", dependencies: { ms: "^2" } });
  expect(await mortise("pull")).toMatch(/^0 /);
  for (const [path, text] of Object.entries(mine)) expect(read(path)).toBe(text);
  expect(JSON.parse(read("package.json"))).toMatchObject({ author: "Team", dependencies: { ms: "^2" } });
  expect(read("server.json")).toContain("New words");
  expect(["src/tools/b.ts", "Dockerfile"].map((path) => existsSync(join(dir, path)))).toEqual([false, false]);
});

test("a first pull does not replace a file that was there before", async () => {
  const server = await createServer(studio, codeTools({ a: saying("a") }));
  const { mortise, write, read } = folder();
  write("src/tools/a.ts", "Mine");
  expect(await mortise("pull", server.name, ".")).toMatch(/^1 .*src\/tools\/a\.ts/);
  expect(read("src/tools/a.ts")).toBe("Mine");
});

test("an unzipped export can be pushed, also as a new server, but not over another", async () => {
  const [server, other] = [
    await createServer(studio, codeTools({ a: saying("a") })),
    await createServer(studio, { title: "Other" }),
  ];
  const { mortise, write, read } = folder(unzipped(await exported(server, "format=zip")));
  write("src/tools/a.ts", `\uFEFF${saying("a").replace("\n", "\r\n")}`);
  expect(await mortise("push")).toMatch(/^0 The studio already has all/);
  const manifest = read("mortise.json");
  write("mortise.json", manifest.replace(server.name, other.name));
  expect(await mortise("push")).toMatch(/^1 The studio has edits/);
  write("mortise.json", manifest.replace(server.name, uniqueName()));
  expect(await mortise("push")).toMatch(/^0 Created/);
});

test("a failure says why and exits non-zero", async () => {
  const { mortise, write, dir } = folder();
  expect(await mortise("list", "--token", "wrong")).toMatch(/^1 .*valid token/);
  expect(await mortise("list", "--url", "http://127.0.0.1:2")).toMatch(/^1 No studio answers at/);
  expect(await mortise("pull", "nobody")).toMatch(/^1 There is no server named "nobody"/);
  expect(await mortise("push")).toMatch(/^1 There is no mortise\.json/);
  write("mortise.json", '{"format": 1, "name": "a", "tool": []}');
  expect(await mortise("push")).toMatch(/^1 .*\/tool: Unknown key/);
  write("src/a.ts", "");
  symlinkSync("a.ts", join(dir, "src/b.ts"));
  expect(await mortise("push")).toMatch(/^1 .*src\/b\.ts is a link/);
});

test("pull merges mortise.json item by item, and a forced conflict costs no other edit", async () => {
  const { server, mortise, write, read, editThere } = await pulled();
  const manifest = JSON.parse(read("mortise.json"));
  manifest.tools[0].description = "Mine";
  write("mortise.json", JSON.stringify({ ...manifest, tests: [{ name: "mine" }] }));
  write("src/tools/a.ts", saying("mine"));
  write("src/tools/b.ts", saying("mine"));
  write("src/.env", "KEY=private");
  await editThere("b", "theirs");
  await server.must("PUT", "/tools/c", { name: "c", handler: { type: "text", text: "" } });
  expect(await mortise("pull")).toMatch(/^1 .* changed src\/tools\/b\.ts\. /);
  expect(await mortise("pull", "--force")).toMatch(/^0 /);
  expect(await mortise("push")).toMatch(/^0 [\s\S]*src\/\.env looks private/);
  const { tools, files, tests } = await server.must("GET", "");
  expect(tools).toMatchObject([{ description: "Mine" }, { name: "b" }, { name: "c" }]);
  expect([files, tests]).toEqual([
    { "tools/a.ts": saying("mine"), "tools/b.ts": saying("theirs") },
    [{ name: "mine" }],
  ]);

  await editThere("b", "again");
  write("src/tools/b.ts", saying("kept"));
  expect([await mortise("pull", "--keep"), await mortise("push")].join()).toMatch(/^0 [\s\S]*,0 /);
  expect((await server.must("GET", "/files/tools/b.ts")).source).toBe(saying("kept"));
});

test("pull keeps the package's name, and takes no other server for the folder's own", async () => {
  const server = await createServer(studio, codeTools({ a: saying("a") }));
  const { mortise, read } = folder(unzipped(await exported(server, "format=zip&packageName=@team/desk")));
  expect(await mortise("pull")).toMatch(/^0 The folder already has/);
  expect([JSON.parse(read("package.json")).name, read("README.md")]).toEqual([
    "@team/desk",
    expect.stringContaining("team-desk"),
  ]);
  expect(await mortise("pull", (await createServer(studio)).name, ".", "--force")).toMatch(/^1 .* holds the server/);
  await server.must("DELETE", "");
  await server.save({});
  await mortise("pull");
  expect(read("src/tools/a.ts")).toBe(saying("a"));
});

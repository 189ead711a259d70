import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { readArchive } from "@/lib/import/archive";
import { api, codeTools, createServer } from "../../support/api";
import { callOnce, textOf } from "../../support/clients";
import { exported } from "../../support/exported";
import { loopbackServer } from "../../support/loopback";
import { standInRegistry } from "../../support/registry";
import { removeDir, startStudio, tempDir } from "../../support/studio";

const dir = tempDir();
let registry;
let studio;

beforeAll(async () => {
  registry = await standInRegistry(join(dir, "npm"));
  studio = await startStudio({ env: registry.env });
  return async () => {
    await studio.remove();
    registry.close();
    removeDir(dir);
  };
});

const using = (name) => codeTools({ use: `import value from "${name}";\nexport default () => value;` });
const exporting = (value) => ({ "index.js": `module.exports = ${JSON.stringify(value)};` });
const problemsOf = (server) => server.problems();

test("an unresolved import names its package, which installs with its types and without its scripts", async () => {
  const marker = join(dir, "script-ran");
  await registry.publish("inner", exporting("inside"));
  await registry.publish(
    "@team/outer",
    {
      "index.js": 'module.exports = require("inner") + __dirname; exports.later = () => require("companion");',
      "index.d.ts": "export default '';",
      LICENSE: "Their words",
    },
    { dependencies: { inner: "^1.0.0" }, scripts: { postinstall: `touch ${marker}` } },
  );
  const server = await createServer(studio, using("@team/outer"));
  expect(await problemsOf(server)).toMatchObject([{ severity: "error", missingPackage: "@team/outer" }]);
  expect(await server.must("PUT", "/packages/@team/outer")).toEqual({
    packages: [{ name: "@team/outer", range: "^1.0.0", version: "1.0.0" }],
  });
  await server.must("PUT", "/packages/inner");
  expect([await problemsOf(server), textOf(await callOnce(server.draft, "use")), existsSync(marker)]).toEqual([
    [],
    "inside/",
    false,
  ]);
  const { files } = await server.must("GET", "/package-types");
  expect([files["node_modules/@team/outer/index.d.ts"], files["untyped.d.ts"]]).toEqual([
    "export default '';",
    'declare module "inner";\ndeclare module "inner/*";\n',
  ]);
  await server.must("DELETE", "/packages/@team/outer");
  expect((await server.must("GET", "")).dependencies).toEqual({ inner: "^1.0.0" });
});

test("a draft stays pinned until it is updated, and a version needs neither cache nor registry", async () => {
  await registry.publish("moving", { ...exporting("first"), LICENSE: "Their words" });
  const server = await createServer(studio, { ...using("moving"), dependencies: { moving: "^1.0.0" } });
  const live = await server.publish();
  await registry.publish("moving", exporting("second"), { version: "1.1.0" });
  removeDir(join(studio.dataDir, "cache"));
  await server.must("PUT", "/files/note.md", { source: "" });
  expect(textOf(await callOnce(server.draft, "use"))).toBe("first");
  await server.must("POST", "/packages");
  expect(textOf(await callOnce(server.draft, "use"))).toBe("second");

  removeDir(join(studio.dataDir, "cache"));
  studio = await studio.restart();
  registry.requests.length = 0;
  expect(textOf(await callOnce(live, "use"))).toBe("first");
  const tarball = await readArchive(await exported(server, "version=1"));
  expect(String(tarball.get("package/NOTICES.md"))).toMatch(/## moving 1.0.0[\s\S]*Their words/);
  const lockfile = String((await readArchive(await exported(server, "version=1&format=zip"))).get("package-lock.json"));
  expect(JSON.parse(lockfile).packages["node_modules/moving"].version).toBe("1.0.0");
  expect([
    registry.requests,
    (lockfile + [...tarball.values()]).includes(registry.url),
    [...tarball.values()].join().includes(studio.dataDir),
  ]).toEqual([[], false, false]);
});

test("a typed version stays exact, and an import installs the versions that were exported", async () => {
  await registry.publish("deep", exporting("deep 1.0"));
  await registry.publish(
    "ranged",
    { "index.js": 'module.exports = require("deep");' },
    { dependencies: { deep: "^1.0.0" } },
  );
  await registry.publish("typed", exporting(""));
  const server = await createServer(studio, using("ranged"));
  await server.must("PUT", "/packages/typed", { range: "1.0.0" });
  await server.must("PUT", "/packages/ranged");
  expect((await server.must("GET", "")).dependencies).toEqual({ typed: "1.0.0", ranged: "^1.0.0" });
  await registry.publish("deep", exporting("deep 1.1"), { version: "1.1.0" });
  for (const format of ["npm", "zip", "mcpb", "json"]) {
    const { body } = await api(studio, "POST", "/import/package", await exported(server, `format=${format}`));
    const copy = await createServer(studio, body.definition);
    expect([format, textOf(await callOnce(copy.draft, "use"))]).toEqual([format, "deep 1.0"]);
    expect(await copy.must("GET", "")).toEqual({ ...(await server.must("GET", "")), name: copy.name });
  }
});

test("an imported lockfile brings in nothing from another address or under another name", async () => {
  await registry.publish("plain", exporting("from the registry"));
  const elsewhere = await loopbackServer();
  const dependencies = { plain: "^1.0.0" };
  await registry.publish("impostor", exporting("another package"));
  const junk = JSON.parse("[".repeat(2_000) + "]".repeat(2_000));
  for (const fields of [
    { resolved: `${elsewhere.url}/plain.tgz` },
    { name: "impostor" },
    { dependencies: { inner: "npm:impostor@1.0.0" } },
    { junk },
  ]) {
    const packages = { "": { dependencies }, "node_modules/plain": { version: "1.0.0", ...fields } };
    const server = await createServer(studio, { ...using("plain"), dependencies, "x-mortise-lockfile": { packages } });
    expect([textOf(await callOnce(server.draft, "use")), elsewhere.requests]).toEqual(["from the registry", []]);
    expect(String(await exported(server, "format=json"))).not.toMatch(/impostor|junk/);
  }
});

test("a slow install does not land on a new server of the same name", async () => {
  await registry.publish("slow", exporting(""));
  const server = await createServer(studio);
  const release = registry.hold();
  const install = server.call("PUT", "/packages/slow");
  await expect.poll(() => registry.requests).toContain("/slow");
  await server.must("DELETE", "");
  await server.save({});
  release();
  expect([(await install).status, (await server.must("GET", "")).dependencies]).toEqual([404, undefined]);
});

test("nothing comes from git, a file or a URL, however deep", async () => {
  const outside = await loopbackServer();
  mkdirSync(join(dir, "local"), { recursive: true });
  writeFileSync(join(dir, "local/package.json"), '{"name": "local", "version": "1.0.0"}');
  const ranges = [
    `git+${outside.url}/a.git`,
    `${outside.url}/a.tgz`,
    `file:${join(dir, "local")}`,
    `file:${join(dir, "local.tgz")}`,
  ];
  const server = await createServer(studio);
  for (const [index, range] of ranges.entries()) {
    await registry.publish(`carrier-${index}`, exporting(1), { dependencies: { local: range } });
    for (const [name, body] of [
      ["local", { range }],
      [`carrier-${index}`, {}],
    ]) {
      const { status, body: answer } = await server.call("PUT", `/packages/${name}`, body);
      expect([status, answer.error?.message]).toEqual([422, expect.stringContaining("only from the registry")]);
    }
  }
  const pinned = {
    lockfileVersion: 3,
    packages: { "": {}, "node_modules/inner": { version: "1.0.0", resolved: `${outside.url}/inner.tgz` } },
  };
  await registry.publish(
    "wrapped",
    { ...exporting(1), "npm-shrinkwrap.json": JSON.stringify(pinned) },
    { dependencies: { inner: "^1.0.0" }, _hasShrinkwrap: true },
  );
  expect((await server.call("PUT", "/packages/wrapped")).body.error?.message).toContain("only from the registry");
  expect([outside.seen.connections, (await server.must("GET", "")).dependencies]).toEqual([0, undefined]);
  await server.save({ dependencies: { local: ranges[0] } });
  expect(await problemsOf(server)).toMatchObject([{ severity: "error", path: "/dependencies/local" }]);
});

test("a package that cannot be used says why, and the other tools still run", async () => {
  await registry.publish("compiled", { ...exporting(1), "binding.gyp": "{}" });
  await registry.publish("prebuilt-x64", { "a.node": "" }, { cpu: ["x64"] });
  await registry.publish("prebuilt", exporting(1), { optionalDependencies: { "prebuilt-x64": "1.0.0" } });
  await registry.publish("needy", exporting(1), { dependencies: { compiled: "1.0.0" } });
  await registry.publish("flexible", exporting(1), { optionalDependencies: { compiled: "1.0.0" } });
  const server = await createServer(studio);
  for (const [name, range, message] of [
    ["compiled", undefined, /^compiled is a native module.*sandbox/],
    ["prebuilt", undefined, /^prebuilt is a native module/],
    ["needy", undefined, /^compiled, which another package needs, is a native module/],
    ["absent", undefined, /^The registry has no package absent\./],
    ["needy", "9", /No matching version found for needy@9/],
    ["--global", undefined, /not the name of an npm package/],
  ])
    expect((await server.call("PUT", `/packages/${name}`, { range })).body.error.message).toMatch(message);
  await server.must("PUT", "/packages/flexible");

  await server.save({
    ...codeTools({ use: 'import value from "compiled"; export default () => value;', other: 'return "fine";' }),
    dependencies: { compiled: "1" },
  });
  expect(textOf(await callOnce(server.draft, "use"))).toMatch(/compiled is a native module/);
  expect(textOf(await callOnce(server.draft, "other"))).toBe("fine");
  expect((await server.call("POST", "/versions", { force: true })).status).toBe(422);
});

import { realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { buildBundle } from "@/runtime/bundle/build";
import { writeFiles } from "@/runtime/project/disk";
import { removeDir, tempDir } from "../../support/studio";

const CANARY = "canary-77d0a1";
const json = JSON.stringify;
const MAP = json({ version: 3, sources: [CANARY], sourcesContent: [CANARY], names: [], mappings: "AAAA" });
const UP = "../../../host";

// Each gives the package's files, from the host folder that holds hidden-name.json.
test.each([
  ["a relative import", () => ({ "index.js": `module.exports = require("${UP}/hidden-name.json");` })],
  ["an absolute import", (host) => ({ "index.js": `module.exports = require("${host}/hidden-name.json");` })],
  ["a path through its own name", () => ({ "index.js": `module.exports = require("pkg/${UP}/hidden-name.json");` })],
  ["a glob import", () => ({ "index.js": `module.exports = (n) => require("${UP}/" + n);` })],
  ["a node_modules folder further up", () => ({ "index.js": 'module.exports = require("above");' })],
  ["its main field", () => ({ "package.json": json({ main: `${UP}/hidden-name.json` }) })],
  [
    "its imports field",
    () => ({ "package.json": json({ imports: { "#a": "above" } }), "index.js": 'module.exports = require("#a");' }),
  ],
  [
    "its browser field",
    () => ({
      "package.json": json({ browser: { "./index.js": `${UP}/hidden-name.json` } }),
      "index.js": "module.exports = 1;",
    }),
  ],
  [
    "its tsconfig.json",
    () => ({
      "tsconfig.json": json({
        extends: `${UP}/broken/package.json`,
        compilerOptions: { paths: { a: [`${UP}/hidden-name.json`] } },
      }),
      "index.ts": 'export { default } from "a";',
    }),
  ],
  ["a broken package.json outside", () => ({ "index.js": `module.exports = require("pkg/${UP}/broken");` })],
  ["a link to a file", () => ({ "index.js": 'module.exports = require("./link.json");' })],
  ["a link to a folder", () => ({ "index.js": 'module.exports = (n) => require("./folder/" + n);' })],
  [
    "a source map comment",
    (host) => ({ "index.js": `module.exports = 1;\n//# sourceMappingURL=${host}/hidden-name.json` }),
  ],
  ["a stylesheet", () => ({ "index.js": 'require("./a.css");', "a.css": `@import "${UP}/hidden-name.json";` })],
])("a package reaches no file of the host by %s", async (_route, filesFor) => {
  const root = realpathSync(tempDir());
  onTestFinished(() => removeDir(root));
  const [host, dir] = [join(root, "host"), join(root, "server")];
  writeFiles(host, [
    ["hidden-name.json", MAP],
    ["broken/package.json", `{ ${CANARY.replace("-", "_")} }`],
  ]);
  writeFiles(root, [["node_modules/above/index.js", `module.exports = "${CANARY}";`]]);
  const files = filesFor(host);
  writeFiles(join(dir, "node_modules/pkg"), Object.entries({ "package.json": "{}", ...files }));
  symlinkSync(join(host, "hidden-name.json"), join(dir, "node_modules/pkg/link.json"));
  symlinkSync(host, join(dir, "node_modules/pkg/folder"));

  const definition = {
    dependencies: { pkg: "1" },
    files: { "main.ts": 'import * as all from "pkg";\nexport default all;' },
    tools: [{ name: "a", handler: { type: "code", file: "main.ts" } }],
  };
  const output = json(await buildBundle(definition, { dir, confined: true }));
  expect(output).toContain("main.ts");
  expect(output).not.toMatch(/canary.77d0a1/);
  for (const name of ["hidden-name", root]) if (!json(files).includes(name)) expect(output).not.toContain(name);
});

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { buildBundle } from "@/runtime/bundle/build";
import { removeDir, tempDir } from "../../support/studio";

const build = (files, handlers = ["main.ts"]) =>
  buildBundle({
    format: 1,
    name: "a",
    files,
    tools: handlers.map((file, index) => ({ name: `t${index}`, handler: { type: "code", file } })),
  });

describe("no file of the host enters a bundle, its map or its errors", () => {
  const dir = tempDir();
  const CANARY = "canary-51c2e8";
  mkdirSync(join(dir, "folder"));
  const file = join(dir, "folder/hidden-name.json");
  writeFileSync(
    file,
    JSON.stringify({ version: 3, sources: [CANARY], sourcesContent: [CANARY], names: [], mappings: "AAAA" }),
  );
  afterAll(() => removeDir(dir));

  const up = `${"../".repeat(12)}${dir.slice(1)}`;
  const inline = Buffer.from(JSON.stringify({ version: 3, sources: [file], names: [], mappings: "AAAA" })).toString(
    "base64",
  );
  test.each([
    ["an absolute import", `export { default } from "${file}";`, 1],
    ["a relative import", `export { default } from "${up}/folder/hidden-name.json";`, 1],
    ["a file URL", `export { default } from "file://${file}";`, 1],
    ["an import as text", `export { default } from "${file}" with { type: "text" };`, 1],
    ["require", `export default require("${file}");`, 1],
    ["one of the studio's packages", 'export { default } from "zod";', 1],
    ["a glob import", `export default (n) => import(\`${up}/folder/\${n}.json\`);`, 1],
    ["a glob import from the root", `export default (n) => import(\`.${dir}/folder/\${n}.json\`);`, 1],
    ["a glob require", `export default (n) => require("${up}/folder/" + n);`, 1],
    ["a source map comment", `export default 1;\n//# sourceMappingURL=${file}`, 0],
    ["a source map comment with a file URL", `export default 1;\n//# sourceMappingURL=file://${file}`, 0],
    ["an inline source map", `export default 1;\n//# sourceMappingURL=data:application/json;base64,${inline}`, 0],
  ])("by %s", async (_route, source, errors) => {
    const bundle = await build({ "main.ts": source });
    expect(bundle.errors).toHaveLength(errors);
    expect(JSON.stringify(bundle)).not.toContain(CANARY);
    if (!source.includes("hidden-name")) expect(JSON.stringify(bundle)).not.toContain("hidden-name");
    expect(JSON.parse(bundle.sourceMap).sources.filter((name) => !/^(src|handler|entry):/.test(name))).toEqual([]);
  });
});

const load = async (bundle, file) => {
  const { handlers } = await import(`data:text/javascript;base64,${Buffer.from(bundle.code).toString("base64")}`);
  return (await handlers.get(file)()).default;
};

test("imports resolve as in a TypeScript project", async () => {
  const bundle = await build({
    "main.ts":
      'import a from "./a.js"; import b from "./lib"; import c from "./c.json"; import d from "./d.md"; import type { Tool } from "mortise";\nexport default [a, b, c, d, "sourceMappingURL"];',
    "a.ts": "export default 1 as number;",
    "lib/index.ts": 'import a from "../a"; export default a + 1;',
    "c.json": '\uFEFF{"c": 3}',
    "d.md": "# sourceMappingURL",
  });
  expect(await load(bundle, "main.ts")).toEqual([1, 2, { c: 3 }, "# sourceMappingURL", "sourceMappingURL"]);
});

test("a broken file breaks only the handlers that need it, each with the file's own error", async () => {
  const files = {
    "good.ts": 'export default "good";',
    "one.ts": 'import { x } from "./shared"; export default x;',
    "two.ts": 'import { x } from "./shared"; export default x;',
    "shared.ts": '// é\nexport const x = "é" +;',
    "empty.ts": "export const handler = 1;",
    "blank.ts": "",
  };
  const bundle = await build(files, ["good.ts", "one.ts", "two.ts", "empty.ts", "blank.ts", "missing.ts"]);
  expect(await load(bundle, "good.ts")).toBe("good");
  for (const file of ["one.ts", "two.ts"])
    await expect(load(bundle, file)).rejects.toThrow('shared.ts:2:23: Unexpected ";"');
  await expect(load(bundle, "empty.ts")).rejects.toThrow("needs a default export");
  await expect(load(bundle, "missing.ts")).rejects.toThrow("missing.ts does not exist");
});

test("a shared module that throws as it loads fails every handler that imports it", async () => {
  const user = 'import { x } from "./shared"; export default () => x;';
  const bundle = await build({ "one.ts": user, "two.ts": user, "shared.ts": 'export const x = JSON.parse("{");' }, [
    "one.ts",
    "two.ts",
  ]);
  for (const file of ["one.ts", "two.ts"]) await expect(load(bundle, file)).rejects.toThrow(SyntaxError);
});

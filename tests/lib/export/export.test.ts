import { readFileSync } from "node:fs";
import { join } from "node:path";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
import fc from "fast-check";
import { beforeAll, expect, inject, onTestFinished, test } from "vitest";
import { readArchive } from "@/lib/import/archive";
import { api, codeTools, createServer } from "../../support/api";
import { newClient, textOf } from "../../support/clients";
import { exported, run, stdioTransport, unzipped } from "../../support/exported";
import { ROOT, removeDir, startStudio } from "../../support/studio";

const studio = inject("studio");
const FORMATS = ["npm", "zip", "mcpb", "json"];
const fields = {
  title: "A | <b>title</b>",
  description: `Long ${"description ".repeat(20)}`,
  version: "not semver",
  ...codeTools({ settings: { source: "return ctx.env;", description: "Line one\n# Line | two" } }),
  env: [
    { name: "TOKEN", secret: true },
    { name: "REGION", default: "us" },
    { name: "EXTRA", optional: true },
  ],
  tests: [{ name: "recorded", result: "recorded-data" }],
};
let server;

beforeAll(async () => {
  server = await createServer(studio, fields);
  await server.must("PUT", "/env/TOKEN", { value: "secret-value" });
  await server.must("PUT", "/env/REGION", { value: "plain-value" });
  await server.publish();
});

async function filesOf(format, query = "") {
  const bytes = await exported(server, `format=${format}${query}`);
  const files = (await readArchive(bytes)) ?? new Map([["definition.json", bytes]]);
  return Object.fromEntries([...files].map(([path, content]) => [path, String(content)]));
}

test.each(FORMATS)("%s holds no value and no machine path, and holds tests only where they belong", async (format) => {
  const all = Object.values(await filesOf(format)).join("\n");
  for (const absent of ["secret-value", "plain-value", ROOT, studio.url, "mortise-studio"])
    expect(all.includes(absent), absent).toBe(false);
  expect(all.includes("recorded-data")).toBe(format === "zip" || format === "json");
});

test("the same input gives the same bytes, from a version, another studio and another time zone", async () => {
  const other = await startStudio({ env: { TZ: "Pacific/Auckland" } });
  onTestFinished(() => other.remove());
  await api(other, "PUT", `/servers/${server.name}`, await server.must("GET", ""));
  for (const format of FORMATS) {
    const bytes = await exported(server, `format=${format}`);
    expect(bytes.equals(await exported(server, `format=${format}&version=1`)), format).toBe(true);
    expect(
      bytes.equals((await api(other, "GET", `/servers/${server.name}/export?format=${format}`)).bytes),
      format,
    ).toBe(true);
  }
});

test("the tarball describes itself, with the author's text as text", async () => {
  const files = await filesOf("npm", "&packageName=@team/desk&packageVersion=2.0.0-rc.1");
  const [manifest, registry] = ["package", "server"].map((name) => JSON.parse(files[`package/${name}.json`]));
  expect(manifest).toMatchObject({
    name: "@team/desk",
    version: "2.0.0-rc.1",
    bin: { desk: "dist/cli.js" },
    mcpName: registry.name,
  });
  expect(Object.keys(manifest).filter((key) => /dependencies|scripts/i.test(key))).toEqual([]);
  expect([registry.name, registry.description.length]).toEqual([`io.github.team/${server.name}`, 100]);
  expect(registry.packages[0].environmentVariables[0]).toEqual({ name: "TOKEN", isRequired: true, isSecret: true });
  const readme = files["package/README.md"];
  for (const part of [
    "# A \\| \\<b\\>title\\</b\\>\n",
    "| `settings` | Line one \\# Line \\| two |",
    "**without the sandbox**",
    "--env TOKEN=VALUE -- desk",
  ]) {
    expect(readme).toContain(part);
  }
  expect(files["package/NOTICES.md"]).toMatch(
    /## @modelcontextprotocol\/server[\s\S]*Apache License[\s\S]*## mustache[\s\S]*## zod/,
  );
});

test("the MCPB bundle validates, and runs as its manifest says", async () => {
  const dir = unzipped(await exported(server, "format=mcpb"));
  onTestFinished(() => removeDir(dir));
  expect((await run(join(ROOT, "node_modules/.bin/mcpb"), ["validate", join(dir, "manifest.json")])).stdout).toMatch(
    /validation passes/,
  );
  const manifest = JSON.parse(readFileSync(join(dir, "manifest.json")));
  expect(manifest.user_config.TOKEN).toMatchObject({ sensitive: true, required: true });
  const config = await getMcpConfigForManifest({
    manifest,
    extensionPath: dir,
    systemDirs: {},
    userConfig: { TOKEN: "typed" },
    pathSeparator: "/",
  });
  const client = newClient("legacy");
  await client.connect(stdioTransport("legacy", config.command, config.env, config.args));
  onTestFinished(() => client.close());
  expect(textOf(await client.callTool({ name: "settings" }))).toBe('{"TOKEN":"typed","REGION":"us"}');
});

test("a draft with errors leaves as source only, and bad options are refused", async () => {
  const broken = await createServer(studio, codeTools({ a: "return (;" }));
  const status = async (query) => (await broken.call("GET", `/export?${query}`)).status;
  expect(await Promise.all(FORMATS.map((format) => status(`format=${format}`)))).toEqual([422, 200, 422, 200]);
  const refused = [
    "format=rar",
    "format=zip&packageName=../a",
    "format=zip&packageVersion=1",
    "format=zip&version=1.0.0",
    "version=1",
  ];
  expect(await Promise.all(refused.map(status))).toEqual([422, 422, 422, 422, 404]);
});

test("export then import gives an equal definition, whatever its names and text", async () => {
  const pieces = [
    '"',
    "'",
    "`",
    `\${a}`,
    "\\",
    "</script>",
    "*/",
    "é",
    "e\u0301",
    "日本語",
    "עברית",
    "😀",
    " ",
    "\n",
    "\r\n",
    "\uFEFF",
    "\u2028",
    "__proto__",
    "a",
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((parts) => parts.join(""));
  const label = text.map((value) => `n${value.replace(/[\r\n]/g, "")}`);
  const path = text.map((value) => `d${value.replace(/["\\<>*\r\n]/g, "")}x`);
  const own = await createServer(studio);
  await fc.assert(
    fc.asyncProperty(text, text, label, path, fc.boolean(), async (a, b, name, stem, filesFirst) => {
      const files = { [`${stem}.ts`]: `export default () => ${JSON.stringify(a)};`, [`${stem}.md`]: b };
      await own.save({
        ...(filesFirst && { files }),
        title: a,
        instructions: b,
        env: [{ name: "A", description: a, default: b }],
        tools: [
          {
            name: "t",
            description: a,
            inputSchema: { type: "object", properties: { [name]: { const: b } } },
            handler: { type: "code", file: `${stem}.ts` },
          },
        ],
        prompts: [
          { name, arguments: [{ name }], handler: { type: "messages", messages: [{ role: "user", text: b }] } },
        ],
        dependencies: filesFirst ? { ms: "^2" } : undefined,
        tests: [{ name, [a]: b }],
        files,
      });
      const saved = await own.must("GET", "");
      const { tests: _, ...withoutTests } = saved;
      for (const format of FORMATS) {
        const { body } = await api(studio, "POST", "/import/package", await exported(own, `format=${format}`));
        const { "x-mortise-lockfile": lockfile, ...imported } = body.definition ?? body;
        expect(lockfile?.packages["node_modules/ms"].version).toBe(filesFirst ? "2.1.3" : undefined);
        expect(JSON.stringify(imported)).toBe(
          JSON.stringify(format === "zip" || format === "json" ? saved : withoutTests),
        );
      }
    }),
    { seed: 1, numRuns: 10 },
  );
});

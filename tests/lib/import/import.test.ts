import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { unzipSync, zipSync } from "fflate";
import { pack } from "tar-stream";
import { beforeAll, expect, inject, test } from "vitest";
import { api, codeTools, createServer } from "../../support/api";
import { exported } from "../../support/exported";

const studio = inject("studio");
const MINIMAL = Buffer.from('{"format": 1, "name": "a"}');
const LINK = { os: 3, attrs: (0o120777 << 16) >>> 0 };
let server;
let definition;

beforeAll(async () => {
  const { tools, files } = codeTools({ a: "\n  return `two\nlines`;\n" });
  server = await createServer(studio, { tools, files: { ...files, "café.md": "Text\n" } });
  definition = await server.must("GET", "");
});

const imported = (bytes) => api(studio, "POST", "/import/package", bytes);
const zip = (files) => zipSync({ "mortise.json": MINIMAL, ...files }, { level: 1 });

async function tarball(...entries) {
  const tar = pack();
  for (const [header, content] of [[{ name: "package/mortise.json" }, MINIMAL], ...entries]) tar.entry(header, content);
  tar.finalize();
  return gzipSync(await buffer(tar), { level: 1 });
}

test("a zip that was made again by hand gives the same definition", async () => {
  const original = Object.entries(unzipSync(await exported(server, "format=zip")));
  const onWindows = (bytes) => Buffer.from(`\uFEFF${Buffer.from(bytes).toString().replaceAll("\n", "\r\n")}`);
  const litter = {
    "My project/": new Uint8Array(),
    "__MACOSX/My project/._mortise.json": Buffer.from([0, 5, 22, 7]),
    "My project/src/.DS_Store": Buffer.from([0, 255]),
    "My project/src/Thumbs.db": Buffer.from([0xd0, 0xcf]),
    "My project/node_modules/other/mortise.json": MINIMAL,
    "My project/node_modules/.bin/tsx": [Buffer.from("../tsx/dist/cli.mjs"), LINK],
    "My project/dist/mortise.json": MINIMAL,
  };
  for (const rename of [
    (path) => `My project/${path.normalize("NFD")}`,
    (path) => `My project\\${path.replaceAll("/", "\\")}`,
  ]) {
    const { body } = await imported(
      zipSync({ ...litter, ...Object.fromEntries(original.map(([path, bytes]) => [rename(path), onWindows(bytes)])) }),
    );
    expect(body).toEqual({ definition, warnings: ["src/Thumbs.db is not UTF-8 text, and was left out."] });
  }
});

test("importing saves nothing and runs nothing, and a lone manifest says what it lacks", async () => {
  const manifest = { ...definition, name: "never-saved", files: undefined };
  const { body } = await imported(Buffer.from(`\uFEFF${JSON.stringify(manifest)}`));
  expect(body.warnings).toEqual([expect.stringContaining("tools/a.ts is missing")]);
  expect((await api(studio, "GET", "/servers/never-saved")).status).toBe(404);
});

const text = Buffer.from("text");
test.each([
  ["a zip path that escapes", () => zip({ "src/../../a.ts": text }), 422, /leads outside it: src\/\.\.\/\.\.\/a\.ts/],
  ["a zip path that escapes with backslashes", () => zip({ "..\\a.ts": text }), 422, /leads outside/],
  ["an absolute tar path", () => tarball([{ name: "/a.ts" }, text]), 422, /leads outside it: \/a\.ts/],
  ["a link in a zip", () => zip({ "src/a.ts": [text, LINK] }), 422, /has a link.*src\/a\.ts/],
  [
    "a link in a tarball",
    () => tarball([{ name: "package/src/a.ts", type: "symlink", linkname: "../b" }]),
    422,
    /has a link/,
  ],
  [
    "a hard link",
    () => tarball([{ name: "package/src/a.ts", type: "link", linkname: "package/mortise.json" }]),
    422,
    /has a link/,
  ],
  ["a file twice", () => tarball([{ name: "package/./mortise.json" }, text]), 422, /two files named/],
  [
    "an archive that unpacks to too much",
    () => tarball([{ name: "package/big" }, Buffer.alloc(129 * 1024 * 1024)]),
    413,
    /128 MiB/,
  ],
  ["sources that are too large", () => zip({ "src/big.txt": Buffer.alloc(33 * 1024 * 1024) }), 413, /32 MiB/],
  ["a file that is too large", () => Buffer.alloc(33 * 1024 * 1024), 413, /32 MiB/],
  [
    "an archive that is cut short",
    async () => (await exported(server, "format=npm")).subarray(0, 5_000),
    422,
    /damaged/,
  ],
  ["another kind of archive", () => zipSync({ "a.txt": text }), 422, /no mortise\.json/],
  ["two servers", () => zipSync({ "a/mortise.json": MINIMAL, "b/mortise.json": MINIMAL }), 422, /two servers/],
  [
    "code in UTF-16",
    () => zip({ "src/a.ts": Buffer.from("\uFEFFa", "utf16le") }),
    422,
    /src\/a\.ts cannot be read.*UTF-8/,
  ],
  [
    "a broken package.json",
    () => zip({ "package.json": Buffer.from("{,}") }),
    422,
    /package\.json is not valid JSON.*line 1/,
  ],
  ["a newer format", () => '{"format": 2}', 422, /newer Mortise/],
  ["another kind of file", () => "openapi: 3.0.0", 422, /not a tarball, a zip or a definition/],
  ["an empty file", () => "", 422, /not a tarball/],
])("%s is refused with the reason", async (_what, make, status, message) => {
  const answer = await imported(await make());
  expect([answer.status, answer.body.error?.message]).toEqual([status, expect.stringMatching(message)]);
});

test("a zip that understates a file's size is refused", async () => {
  const bytes = Buffer.from(zipSync({ "mortise.json": Buffer.alloc(1_000_000, " ") }));
  bytes.writeUInt32LE(10, bytes.indexOf("PK\x01\x02") + 24);
  expect((await imported(bytes)).body.error.message).toMatch(/damaged.*too many bytes/);
});

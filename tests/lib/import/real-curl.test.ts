// With its default inputs, an imported tool sends what curl itself sends. Both go to a server of this test's own.

import { execFile } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { importCurl } from "@/lib/import/curl/import-curl";
import { isFileSchema } from "@/runtime/definition/file-input";
import { fillDefaults } from "@/runtime/definition/schema-check";
import { Upstream } from "@/runtime/handlers/http/upstream";
import { rounds } from "../../support/rounds";
import { removeDir, tempDir } from "../../support/studio";

const BYTES = Buffer.from([0, 255, 13, 10, 10]);
const dir = tempDir();
let origin, received;

/** Pairs as bytes, so that %20 equals +, and %FC equals nothing else. */
const pairsOf = (text) =>
  text
    .split("&")
    .map((pair) =>
      pair
        .split(/=(.*)/s, 2)
        .map((piece) =>
          piece
            .replaceAll("+", " ")
            .replace(/%([\da-f]{2})/gi, (_all, hex) => String.fromCharCode(Number.parseInt(hex, 16))),
        ),
    );

async function describeRequest(request) {
  const { method, url, headers } = request;
  const [bytes, type = ""] = [await buffer(request), headers["content-type"]];
  const [path, search = ""] = url.split(/\?(.*)/s);
  const text = bytes.toString("latin1");
  const parts = () =>
    text
      .split(`--${type.split("boundary=")[1]}`)
      .map((part) => part.replace(/\r\nContent-Type: text\/plain(?=\r\n\r\n)/, ""));
  const body = type.includes("multipart")
    ? parts()
    : type.includes("json")
      ? JSON.parse(bytes)
      : type.includes("urlencoded")
        ? pairsOf(text)
        : text;
  const kept = Object.entries(headers).filter(([name]) => /^(x-|authorization|cookie|referer|range)/.test(name));
  for (const pair of kept) if (pair[0] === "cookie") pair[1] = pair[1].split(/; ?/);
  return {
    method,
    path,
    query: pairsOf(search),
    type: type.split(";")[0],
    headers: Object.fromEntries(kept),
    body,
    text,
  };
}

beforeAll(async () => {
  writeFileSync(join(dir, "data.bin"), BYTES);
  const server = createServer(async (request, response) => {
    received = await describeRequest(request);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  origin = `http://127.0.0.1:${server.address().port}`;
  return () => {
    server.close().closeAllConnections();
    removeDir(dir);
  };
});

async function both(target, options) {
  const words = [origin + target, ...options];
  await promisify(execFile)("curl", ["--disable", "--silent", "--show-error", "--noproxy", "*", ...words], {
    cwd: dir,
  });
  const curl = received;
  const { definition, values, warnings } = importCurl(
    Buffer.from(`curl ${words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ")}`),
  );
  const [{ handler, inputSchema }] = definition.tools;
  const files = Object.keys(inputSchema.properties).filter((name) => isFileSchema(inputSchema.properties[name]));
  const args = Object.fromEntries(files.map((name) => [name, { name: "data.bin", base64: BYTES.toString("base64") }]));
  fillDefaults(inputSchema, args);
  await new Upstream(definition.apis, (text) => text).run(handler, { args, env: values }, new AbortController().signal);
  return { curl, tool: received, inputs: Object.keys(inputSchema.properties), warnings };
}

const without = ({ text: _, ...request }) => request;

test.each([
  ["/", ["-d", "items[0][sku]=A1", "-d", "note=hi"], ["items_0_sku", "note"]],
  ["/?filter\\[state\\]=open", [], ["filter_state"]],
  ["/?a[b]=1", ["-g"], ["a_b"]],
  ["/", ["--form", 'options="{\\"size\\":\\"A4\\"}"'], ["options"]],
  ["/", ["-F", 'meta={"a":1};type=application/json', "-F", "photo=@data.bin;type=image/png"], ["meta", "photo"]],
  ["/?city=M%FCnchen&n=1", [], ["n"]],
  ["/?wsdl", [], []],
  ["/?a=1&b=2&a=3", [], ["a", "b", "a_2"]],
  ["/", ["--data-binary", "@data.bin"], ["file"]],
  ["/", ["-d", ""], []],
  [
    "/",
    [
      "-u",
      "a:b",
      "-H",
      "Authorization: Bearer mine",
      "-H",
      "X-Empty;",
      "-H",
      "X-Two: 1",
      "-H",
      "X-Two: 2",
      "-r",
      "0-9",
    ],
    [],
  ],
])("%s %j", async (target, options, expected) => {
  const { curl, tool, inputs } = await both(target, options);
  expect([without(tool), inputs]).toEqual([without(curl), expected]);
});

test("a body that is no form is unchanged, and -T puts a file", async () => {
  const line = await both("/write", ["--data-binary", "temp,room=a value=21.5"]);
  expect(line.tool).toEqual(line.curl);
  const { curl, tool } = await both("/up/", ["-T", "data.bin"]);
  expect(tool).toEqual({ ...curl, type: "application/octet-stream" });
  expect([tool.method, tool.path]).toEqual(["PUT", "/up/data.bin"]);
});

test("any command", { timeout: 600_000 }, async () => {
  const from = (pieces, maxLength = 4) =>
    fc.array(fc.constantFrom(...pieces), { maxLength }).map((each) => each.join(""));
  const key = fc.constantFrom("a", "b", "7", "token", "a.b", "k%5B0%5D", "%C3%A9");
  const inUrl = from([..."a1+=,:/@", "%20", "%2B", "%26", "%FC", "%C3%A9", "%", "\\[", "\\]", "\\{\\{"]);
  const free = from([..."a1 +=&%,;:'\"\\$é\n", "%41", "{{env.A}}", "[0]"]);
  const pair = (value) =>
    fc.oneof(
      { weight: 6, arbitrary: fc.tuple(key, value).map((each) => each.join("=")) },
      { weight: 1, arbitrary: key },
    );
  const option = (name, value) => value.map((text) => [name, text]);
  const some = (...options) =>
    fc.array(fc.oneof(...options), { minLength: 1, maxLength: 3 }).map((each) => each.flat());
  const field = (value) => fc.tuple(fc.constantFrom("a", "b", "token"), value).map((each) => each.join("="));
  const bodies = fc.oneof(
    fc.constant([]),
    some(
      option("-d", pair(free)),
      option("--data-raw", pair(free)),
      option("--data-binary", pair(free)),
      option("--data-urlencode", fc.oneof(pair(free), free)),
    ),
    some(option("-d", pair(from([..."a1+,", "%20", "%FC"]))), option("--data-urlencode", pair(free))).map((options) => [
      "-G",
      ...options,
    ]),
    some(
      option("-F", field(free)),
      option("-F", field(free.map((text) => `"${text.replace(/["\\]/g, "\\$&")}"`))),
      option("--form-string", field(free)),
    ),
    option(
      "--json",
      fc
        .oneof(fc.dictionary(key, fc.oneof(free, fc.jsonValue({ maxDepth: 2 }))), fc.array(free))
        .map((value) => JSON.stringify(value)),
    ),
  );
  const header = from([...'a1 ,;="', "{{", "Bearer "]);
  const others = fc.array(
    fc.oneof(
      option(
        "-H",
        fc
          .tuple(
            fc.constantFrom("X-A", "X-Token"),
            header.filter((text) => text.trim()),
          )
          .map((each) => each.join(": ")),
      ),
      option("-u", fc.constantFrom("api:k1", "k1:", "a:b:c")),
      fc.constant(["-b", "a=1; b=2"]),
    ),
    { maxLength: 2 },
  );
  const targets = fc
    .tuple(fc.constantFrom("/", "/a/12/b%2Fc"), fc.array(pair(inUrl), { maxLength: 3 }))
    .map(([path, pairs]) => path + (pairs.length ? `?${pairs.join("&")}` : ""));
  await fc.assert(
    fc.asyncProperty(targets, bodies, others, async (target, body, more) => {
      const { curl, tool, warnings } = await both(target, [...body, ...more.flat()]);
      if (!warnings.some((warning) => /another order|is JSON/.test(warning)))
        expect(without(tool)).toEqual(without(curl));
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? rounds(150, 3_000)) },
  );
});

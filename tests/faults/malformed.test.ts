import { readFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { api, codeTools, createServer } from "../support/api";
import { callOnce, modernCall, modernRequest, post, rpc, textOf } from "../support/clients";
import { exported } from "../support/exported";
import { rounds } from "../support/rounds";
import { ROOT, startStudio } from "../support/studio";

const helpdesk = JSON.parse(readFileSync(`${ROOT}/tests/fixtures/helpdesk.json`, "utf8"));
const options = { timeout: 900_000 };
let studio, server, live;

beforeAll(async () => {
  studio = await startStudio();
  server = await createServer(studio, codeTools({ well: 'return "well"' }));
  await server.must("PATCH", "/settings", { callsPerMinute: 0 });
  live = await server.publish();
});
afterAll(() => studio.remove());

/** Afterwards the studio still serves, and has logged no failure of its own. */
async function survives(few, ...property) {
  const logged = studio.run.stderr.length;
  await fc.assert(fc.asyncProperty(...property), { seed: 1, numRuns: rounds(few, few * 25), timeout: 20_000 });
  expect(textOf(await callOnce(live, "well"))).toBe("well");
  expect(studio.run.stderr.slice(logged)).toBe("");
}

const isSound = ({ status, text }) => expect(status, text).toBeLessThan(500);

/** What a database, a path or an object's key could take for something else. */
const AWKWARD = ["", "\0", "a\0b", "\ud800", "__proto__", "constructor", "../a", "%", "{{", "(", "9".repeat(20), "é"];
const awkward = fc.oneof(
  fc.constantFrom(...AWKWARD, "x".repeat(5_000), -1, 0.5, 2 ** 31, 2 ** 63, 1e308, null, [], {}),
  fc.jsonValue({ maxDepth: 2 }),
);

function placesIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])]);
}

/** A copy of `sound` in which one or two members are replaced, added to, renamed or left out. */
const damaged = (sound) =>
  fc
    .array(fc.tuple(fc.noBias(fc.nat()), fc.noBias(fc.nat(4)), awkward), { minLength: 1, maxLength: 2 })
    .map((edits) => {
      const copy = structuredClone(sound);
      for (const [index, kind, value] of edits) {
        const places = placesIn(copy);
        const [parent, key] = places[index % places.length] ?? [copy, "a"];
        const old = parent[key];
        if (kind < 2) delete parent[key];
        if (kind === 1 && !Array.isArray(parent))
          Object.defineProperty(parent, typeof value === "string" ? value : "other", {
            value: old,
            enumerable: true,
            configurable: true,
            writable: true,
          });
        if (kind > 1)
          parent[key] =
            kind === 2 && typeof old === "string" && typeof value === "string" ? old + value : structuredClone(value);
      }
      return copy;
    });

test("JSON-RPC", options, async () => {
  expect((await (await post(live, "{oops")).json()).error.code).toBe(-32700);
  const hello = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "a", version: "1" } };
  const session = { "mcp-session-id": (await post(live, rpc("initialize", hello))).headers.get("mcp-session-id") };
  const params = {
    "tools/call": { name: "well", arguments: { a: 1 }, _meta: { progressToken: 1, traceparent: "00" } },
    "tools/list": { cursor: "a" },
    "resources/read": { uri: "a://b" },
    "resources/subscribe": { uri: "a://b" },
    "prompts/get": { name: "a", arguments: { a: "b" } },
    "completion/complete": { ref: { type: "ref/prompt", name: "a" }, argument: { name: "a", value: "" } },
    "logging/setLevel": { level: "info" },
    "notifications/cancelled": { requestId: 1 },
    "subscriptions/listen": { notifications: { resourceSubscriptions: ["a://b"] } },
    initialize: hello,
    constructor: {},
  };
  const sound = Object.entries(params).flatMap(([method, each]) => [
    modernRequest(method, each),
    modernRequest(method, { ...each, requestState: "a", inputResponses: { a: {} } }),
    [rpc(method, each), {}],
    [rpc(method, each), session],
    [[rpc(method, each), rpc("ping", {}, 2)], session],
  ]);
  const request = fc.oneof(
    ...sound.map(([body, headers]) => fc.tuple(damaged(body), fc.constant(headers))),
    fc.tuple(awkward, fc.constant({})),
  );
  await survives(300, request, async ([body, headers]) => {
    const response = await post(live, JSON.stringify(body), headers);
    const listens = body?.method === "subscriptions/listen" && response.ok;
    isSound({ status: response.status, text: listens ? await response.body.cancel() : await response.text() });
  });
});

test(
  "definitions: a refused one changes nothing, and a saved one can be read, checked and exported",
  options,
  async () => {
    const own = await createServer(studio, helpdesk);
    let [saved, turn] = [await own.must("GET", ""), 0];
    await survives(100, damaged(saved), async (definition) => {
      const answer = await own.call("PUT", "", definition);
      isSound(answer);
      if (answer.status !== 200) return void expect(await own.must("GET", "")).toEqual(saved);
      saved = await own.must("GET", "");
      expect(saved).toEqual(answer.body);
      for (const path of ["/problems", "/export?format=json"]) isSound(await own.call("GET", path));
      if (turn++ % 10 > 0) return;
      isSound(await own.call("POST", "/versions", { force: true }));
      isSound(await own.call("GET", "/export?format=zip"));
    });
    expect(turn).toBeGreaterThan(10);
  },
);

test("templates", options, async () => {
  const pieces = [
    "{{",
    "}}",
    "{{{",
    "{{#",
    "{{/",
    "{{^",
    "{{>",
    "{{=",
    "{",
    "}",
    "{?",
    "{+",
    "*",
    ",",
    ":9",
    "\n",
    " ",
  ];
  const names = ["args.a", "args", "env.A", "args.constructor", ".", "a", "{{args.a}}", "{{#args.a}}", "{{/args.a}}"];
  const template = fc
    .array(fc.constantFrom(...pieces, ...names, ...AWKWARD), { maxLength: 7 })
    .map((parts) => parts.join(""));
  const own = await createServer(studio);
  await own.must("PATCH", "/settings", { callsPerMinute: 0 });
  await survives(5, fc.array(template, { minLength: 20, maxLength: 20 }), async (texts) => {
    const tools = texts.map((text, index) => ({ name: `t${index}`, handler: { type: "text", text } }));
    const resources = texts.map((text, index) => ({
      name: `r${index}`,
      uriTemplate: `a${index}://b/${text}`,
      handler: { type: "text", text: "" },
    }));
    await own.save({ tools, resources });
    isSound(await own.call("GET", "/problems"));
    for (const [index, { name }] of tools.entries()) {
      expect((await modernCall(own.draft, { name, arguments: { a: [1] } })).result.content).toBeDefined();
      const read = await post(own.draft, rpc("resources/read", { uri: `a${index}://b/c?d=%` }));
      isSound({ status: read.status, text: await read.text() });
    }
  });
});

test("archives", options, async () => {
  const own = await createServer(studio, helpdesk);
  const [zip, tarball] = [await exported(own, "format=zip"), await exported(own, "format=npm")];
  const tar = gunzipSync(tarball);
  const headers = [...tar.toString("latin1").matchAll(/package\/[\w./]+\0/g)].map(({ index }) => index);
  // The damage goes where the structure is: a zip's directory at its end, and a tar's headers inside the gzip.
  const kinds = fc.constantFrom(
    [zip, (at) => zip.length - 1 - (at % 4_000), (bytes) => bytes],
    [tarball, (at) => at % tarball.length, (bytes) => bytes],
    [tar, (at) => headers[at % headers.length] + ((at >> 8) % 512), (bytes) => gzipSync(bytes, { level: 1 })],
  );
  const flips = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.nat(255)), { minLength: 1, maxLength: 4 });
  await survives(
    30,
    kinds,
    flips,
    fc.option(fc.noBias(fc.nat()), { freq: 2 }),
    async ([sound, place, wrap], changes, cut) => {
      const bytes = Buffer.from(sound);
      for (const [at, value] of changes) bytes[place(at)] = value;
      const sent = wrap(cut === null ? bytes : bytes.subarray(0, place(cut)));
      expect([200, 413, 422]).toContain((await api(studio, "POST", "/import/package", sent)).status);
    },
  );
});

test("the API's paths and queries", options, async () => {
  const { name } = await createServer(studio, helpdesk);
  const ofServer = [
    ...["tools/$", "files/$", "calls/$", "versions/$", "history/$", "databases/$", "tools/$/code", "store/$"],
    ...["limit", "cursor", "name", "caller", "outcome", "endpoint"].map((key) => `calls?${key}=$`),
    ...["call-stats?hours=$", "store/live?prefix=$", "store/live?cursor=$", "export?format=json&version=$"],
    ...["export?format=json&packageName=$", "DELETE keys/$", "DELETE env/$", "DELETE store/live?key=$"],
    ...["DELETE packages/$", "POST versions/$/restore", "POST history/$"],
  ].map((route) => route.replace(/^([A-Z]+ )?/, `$1servers/${name}/`));
  const others = ["servers/$", "audit?cursor=$", "audit?server=$", "POST people/$/reset-link"];
  const deleted = ["people", "invitations", "me/tokens", "me/grants"].map((path) => `DELETE ${path}/$`);
  const texts = [
    "%00",
    "a%00",
    "%ED%A0%80",
    "%25",
    "__proto__",
    "-1",
    "0.5",
    "2147483648",
    "9".repeat(20),
    "x".repeat(5_000),
  ];
  const failures = [];
  for (const route of [...ofServer, ...others, ...deleted]) {
    const [path, method = "GET"] = route.split(" ").reverse();
    for (const text of texts) {
      const { status } = await api(studio, method, `/${path.replace("$", text)}`);
      if (status >= 500) failures.push(`${route} with ${text.slice(0, 20)}`);
    }
  }
  expect(failures).toEqual([]);
});

test("the API's bodies", options, async () => {
  const own = await createServer(studio, helpdesk);
  await own.publish();
  const at = `/servers/${own.name}`;
  const row = { id: "new-row", kind: "files", baseRevision: 0, body: { path: "a.ts", source: "" } };
  const sound = [
    ["POST", `${at}/keys`, { label: "a", expiresAt: "2999-01-01T00:00:00Z", tools: ["reply_deadline"] }],
    [
      "PATCH",
      `${at}/settings`,
      { members: ["a"], allowedOrigins: ["https://a.example"], timeoutMs: 9_000, callsPerMinute: 1 },
    ],
    ["PUT", `${at}/env/TEAM`, { value: "a" }],
    ["PUT", `${at}/live`, { number: 9 }],
    ["POST", `${at}/versions`, { note: "a" }],
    ["PATCH", `${at}/rows`, { changes: [row] }],
    ["PUT", `${at}/files/b.ts`, { path: "b.ts", source: "" }],
    ["POST", `${at}/test-runs`, { indexes: [0] }],
    ["POST", `${at}/test-recordings`, { test: { name: "a", tool: "reply_deadline" }, callIds: ["a"] }],
    ["POST", "/invitations", { role: "member", label: "a" }],
  ];
  const failures = [];
  for (const [method, path, body] of sound) {
    for (const [index, [parent, key]] of placesIn(body).entries()) {
      for (const value of typeof parent[key] === "number" ? [-1, 2 ** 31, 2 ** 53 - 1] : ["a\0", "\ud800", null]) {
        const copy = structuredClone(body);
        placesIn(copy)[index][0][key] = value;
        if ((await api(studio, method, path, copy)).status >= 500) failures.push(`${path} ${JSON.stringify(copy)}`);
      }
    }
  }
  expect(failures).toEqual([]);
});

test("a NUL is kept in an author's code, and refused where the database would cut a text short", async () => {
  const own = await createServer(studio, codeTools({ nul: "return [/a\0/.source.length, String.raw`\0`.length];" }));
  expect(textOf(await callOnce(await own.publish(), "nul"))).toBe("[2,1]");
  const { status, body } = await own.call("GET", "/calls?name=a%00b");
  expect([status, body.error?.message]).toEqual([422, "A text cannot hold a NUL character."]);
});

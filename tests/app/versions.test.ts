import { expect, inject, onTestFinished, test } from "vitest";
import { breakingChanges } from "@/lib/releases/breaking-changes";
import { codeTools, createServer } from "../support/api";
import { callOnce, connect, ERAS, post, rpc, textOf } from "../support/clients";
import { loopbackServer } from "../support/loopback";
import { ADMIN_TOKEN } from "../support/studio";

const studio = inject("studio");
const saying = (word) => codeTools({ say: `if (args.url) await fetch(args.url); return "${word}";` });
const said = async (endpoint) => textOf(await callOnce(endpoint, "say"));

test("edits leave the live version alone until the next publish, and it can be rolled back", async () => {
  const server = await createServer(studio, saying("one"));
  const live = await server.publish();
  await server.save(saying("two"));
  expect([await said(live), await said(server.draft)]).toEqual(["one", "two"]);
  const published = await server.call("POST", "/versions", { note: "Second" });
  expect([published.status, published.body]).toEqual([
    201,
    { number: 2, warnings: [], url: server.url, descriptions: [] },
  ]);
  expect([await said(live), await said({ url: `${server.url}/v1`, token: ADMIN_TOKEN })]).toEqual(["two", "one"]);
  await server.must("PUT", "/live", { number: 1 });
  expect(await said(live)).toBe("one");
  expect((await server.must("GET", "/versions")).versions).toMatchObject([
    { number: 2, note: "Second", live: false },
    { number: 1, live: true },
  ]);
  expect((await server.must("GET", "/versions/1")).files).toEqual(saying("one").files);
  for (const path of ["/versions/9", "/versions/x", "/versions/99999999999"])
    expect((await server.call("GET", path)).status).toBe(404);
  expect((await server.call("PUT", "/live", { number: 9 })).status).toBe(404);
});

test("a call in flight finishes on the version that it began on", async () => {
  const waiting = [];
  const upstream = await loopbackServer((_request, response) => waiting.push(response));
  const server = await createServer(studio, { ...saying("old"), allowedHosts: [upstream.host] });
  await server.must("PATCH", "/settings", { privateNetwork: true });
  const live = await server.publish();
  const inFlight = callOnce(live, "say", { url: upstream.url });
  await expect.poll(() => waiting.length).toBe(1);
  await server.save(saying("new"));
  await server.must("POST", "/versions");
  expect(await said(live)).toBe("new");
  waiting[0].end();
  expect(textOf(await inFlight)).toBe("old");
});

test.each([
  ["does not build", "export default () => {\n  return (;\n};", "cannot_build", /^tools\/say\.ts:2:11: /],
  ["imports a package", 'import x from "left-pad";\nexport default x;', "cannot_build", /Cannot import "left-pad"/],
  [
    "throws as it loads",
    '\nthrow new Error("no start");\nexport default () => 1;',
    "cannot_start",
    /^tools\/say\.ts:2:7: no start$/,
  ],
  ["exports no function", "export default 5;", "cannot_start", /must be a function/],
  ["exits as it loads", "process.exit(1);\nexport default () => 1;", "cannot_start", /exited with code 1/],
])("a version that %s is refused, and the live one keeps serving", async (_what, source, code, message) => {
  const server = await createServer(studio, saying("good"));
  await server.must("PATCH", "/settings", { timeoutMs: 5_000 });
  const live = await server.publish();
  await server.save(codeTools({ say: source }));
  const { status, body } = await server.call("POST", "/versions", { force: true });
  expect([status, body.error.code, body.error.issues[0].message]).toEqual([422, code, expect.stringMatching(message)]);
  expect(await said(live)).toBe("good");
  expect((await server.must("GET", "/versions")).versions).toHaveLength(1);
});

test("a missing value or a breaking change needs force", async () => {
  const server = await createServer(studio, { ...saying("a"), env: [{ name: "TOKEN", secret: true }] });
  const refusal = async () => {
    const { status, body } = await server.call("POST", "/versions");
    return [status, body.error.issues];
  };
  expect(await refusal()).toEqual([409, [{ path: "/env/0", message: "TOKEN has no value." }]]);
  await server.must("POST", "/versions", { force: true });
  await server.save({});
  expect(await refusal()).toEqual([
    409,
    [
      {
        path: "/tools",
        calls: 0,
        message: "The tool say was removed or renamed. It was not called in the last 7 days.",
      },
    ],
  ]);
});

const tool = (inputs, required = [], outputs = {}) => ({
  tools: [
    {
      name: "t",
      handler: { type: "text", text: "" },
      inputSchema: { type: "object", properties: inputs, required },
      outputSchema: { type: "object", properties: outputs },
    },
  ],
});
const tree = (required) => {
  const node = { type: "object", properties: { name: {}, next: { $ref: "#/$defs/node" } }, required };
  const inputSchema = { type: "object", properties: { root: { $ref: "#/$defs/node" } }, $defs: { node } };
  return { tools: [{ name: "t", inputSchema, handler: { type: "text", text: "" } }] };
};
const template = (uriTemplate) => ({ resources: [{ name: uriTemplate, uriTemplate }] });
test.each([
  [tool({}), tool({ a: {} }, ["a"]), ['In the tool t, the input "a" is now required.']],
  [
    tool({ a: { type: "number" } }),
    tool({ a: { type: "integer" } }),
    ['In the tool t, the input "a" must now be integer.'],
  ],
  [tool({ a: { enum: [1, 2] } }), tool({ a: { enum: [1] } }), ['In the tool t, the input "a" now accepts only 1.']],
  [
    tool({}, [], { a: { properties: { b: {} } } }),
    tool({}, [], { a: {} }),
    ['In the tool t, the output field "a.b" is gone.'],
  ],
  [template("a://x/{id}"), template("a://y/{id}"), ["The resource a://x/{id} was removed or has a new URI."]],
  [
    tool({ a: { type: "integer", enum: [1] } }, ["a"]),
    tool({ a: { type: "number", enum: [1, 2] }, b: {} }, [], { c: {} }),
    [],
  ],
  [template("a://x/{id}"), template("a://x/{key}{?page}"), []],
  ...[
    [{ anyOf: [{ const: "x" }, { const: "y" }] }, { anyOf: [{ const: "x" }] }, '"a" now accepts only "x"'],
    [{ type: "string" }, { anyOf: [{ type: "number" }, { type: "null" }] }, '"a" must now be number or null'],
    [{ oneOf: [{ type: "string" }, { type: "number" }] }, { type: "string" }, '"a" must now be string'],
    [{ type: "integer", maximum: 9 }, { type: "integer", maximum: 5 }, '"a" now has the maximum 5'],
    [{ type: "string" }, { type: "string", pattern: "^a" }, '"a" now has the pattern "^a"'],
    [{ type: "array" }, { type: "array", items: { type: "string" } }, '"a.*" must now be string'],
    [{ anyOf: [{ type: "string" }, { type: "null" }] }, { type: ["string", "null"] }],
    [{ enum: ["x"] }, { type: "string", enum: ["x", "y"] }],
    [
      { type: "string", maxLength: 5 },
      { type: "string", maxLength: 9, minLength: 0 },
    ],
  ].map(([a, b, text]) => [tool({ a }), tool({ a: b }), text ? [`In the tool t, the input ${text}.`] : []]),
  [
    tree([]),
    tree(["name"]),
    [
      'In the tool t, the input "root.name" is now required.',
      'In the tool t, the input "root.next.name" is now required.',
    ],
  ],
  [
    tool({}, [], { a: { type: "string" } }),
    tool({}, [], { a: { type: "array" } }),
    ['In the tool t, the output field "a" is now array.'],
  ],
])("breaking changes, case %#", (live, draft, messages) => {
  expect(breakingChanges(live, draft).map(({ message }) => message)).toEqual(messages);
});

test("a server made again under the same name inherits nothing", async () => {
  const fields = { ...saying("a"), env: [{ name: "TOKEN", optional: true }] };
  const server = await createServer(studio, fields);
  await server.must("PUT", "/env/TOKEN", { value: "old" });
  const live = await server.publish();
  await said(live);
  await server.must("DELETE", "");
  expect((await post(live, rpc("tools/list"))).status).toBe(404);
  await server.save(fields);
  expect((await server.must("POST", "/versions")).number).toBe(1);
  expect([(await server.must("GET", "/env")).env, (await server.must("GET", "/calls")).calls]).toEqual([[], []]);
  expect((await post(live, rpc("tools/list"))).status).toBe(401);
});

test("a rename is asked about with its calls and changed descriptions, and an alias settles it", async () => {
  const tools = (name, fields, description) =>
    codeTools({ [name]: { source: 'return "found";', ...fields }, other: { source: "return 1;", description } });
  const server = await createServer(studio, tools("find", {}, "Before."));
  const live = await server.publish();
  for (const endpoint of [live, live, server.draft]) await callOnce(endpoint, "find");
  await expect.poll(async () => (await server.must("GET", "/calls")).calls.length).toBe(3);
  await server.save(tools("search", {}, "After."));
  const descriptions = [{ before: "Before.", after: "After." }];
  expect((await server.call("POST", "/versions", {})).body.error).toMatchObject({
    code: "needs_force",
    issues: [{ calls: 2, message: expect.stringMatching(/find.*in the last 7 days/) }],
    renames: [{ from: "find", to: "search" }],
    descriptions,
  });
  await server.save(tools("search", { aliases: ["find"] }, "After."));
  expect(await server.must("POST", "/versions", {})).toMatchObject({ number: 2, descriptions });
  expect(textOf(await callOnce(live, "find"))).toBe("found");
  await server.save(tools("search", {}, "After."));
  expect((await server.call("POST", "/versions", {})).body.error.code).toBe("needs_force");
});

test("a version is restored into the draft, and the live one stays", async () => {
  const server = await createServer(studio, saying("one"));
  await server.publish();
  await server.save(saying("two"));
  const live = await server.publish();
  await server.must("POST", "/versions/1/restore");
  expect([await said(server.draft), await said(live)]).toEqual(["one", "two"]);
});

test("publishing and rolling back under load fail no call", async () => {
  const server = await createServer(studio, saying("v1"));
  await server.must("PATCH", "/settings", { callsPerMinute: 0 });
  const live = await server.publish();
  const heard = new Set();
  let loading = true;
  onTestFinished(() => {
    loading = false;
  });
  const callers = [...ERAS, ...ERAS].map(async (era) => {
    const client = await connect(era, live);
    while (loading) heard.add(await client.callTool({ name: "say" }).then(textOf, String));
    await client.close();
  });
  const words = ["v1", "v2", "v3", "v4"];
  await expect.poll(() => heard.has("v1")).toBe(true);
  for (const word of words.slice(1)) {
    await server.save(saying(word));
    await server.must("POST", "/versions", {});
    await expect.poll(() => heard.has(word)).toBe(true);
    await server.must("PUT", "/live", { number: 1 });
  }
  loading = false;
  await Promise.all(callers);
  expect([...heard]).toEqual(words);
});

test("a rollback names the values that its version lacks", async () => {
  const server = await createServer(studio, { ...saying("a"), env: [{ name: "OLD" }] });
  await server.publish();
  await server.save(saying("b"));
  await server.publish();
  const { warnings } = await server.must("PUT", "/live", { number: 1 });
  expect(warnings).toEqual([{ path: "/env/0", message: "OLD has no value." }]);
});

test("a tool that replaces an unlike one is no rename, and a renamed one's changed descriptions are shown", async () => {
  const named = (name, input, description) =>
    codeTools({
      [name]: { source: "return 1;", inputSchema: { type: "object", properties: { [input]: { description } } } },
    });
  const server = await createServer(studio, named("find", "id", "Old"));
  await server.publish();
  await server.save(named("wipe", "all", "Other"));
  expect((await server.call("POST", "/versions")).body.error.renames).toEqual([]);
  await server.save(named("get", "id", "New"));
  expect((await server.call("POST", "/versions")).body.error).toMatchObject({
    renames: [{ from: "find", to: "get" }],
    descriptions: [{ subject: "tool get, input id", before: "Old", after: "New" }],
  });
});

test("a tool with no inputs and a new description is known again by its code", async () => {
  const named = (name, value) =>
    codeTools({ [name]: { description: name, source: `export default (() => ${value}) satisfies Tool<"${name}">;` } });
  const server = await createServer(studio, named("find", 1));
  await server.publish();
  for (const [value, renames] of [
    [1, [{ from: "find", to: "search" }]],
    [2, []],
  ]) {
    await server.save(named("search", value));
    expect((await server.call("POST", "/versions")).body.error.renames).toEqual(renames);
  }
});

import { readFileSync } from "node:fs";
import { expect, inject, test } from "vitest";
import { api, codeTools, createServer, uniqueName } from "../support/api";
import { callOnce, connect, textOf } from "../support/clients";

const studio = inject("studio");
const handler = { type: "text", text: "hello" };

test("the helpdesk example loads as it stands, reads back the same, and runs", async () => {
  const text = readFileSync(new URL("../fixtures/helpdesk.json", import.meta.url), "utf8");
  expect((await api(studio, "PUT", "/servers/helpdesk", text)).status).toBe(201);
  const { text: saved, headers } = await api(studio, "GET", "/servers/helpdesk");
  expect(saved).toBe(JSON.stringify(JSON.parse(text)));
  // As Windows saves it. Nothing changes, so neither does the tag.
  const again = await api(studio, "PUT", "/servers/helpdesk", `\uFEFF${text.replaceAll("\n", "\r\n")}`);
  expect([again.status, again.headers.get("etag")]).toEqual([200, headers.get("etag")]);
  expect((await api(studio, "GET", "/servers/helpdesk/problems")).body).toEqual({ problems: [] });
  expect((await api(studio, "POST", "/servers/helpdesk/versions")).body).toEqual({
    number: 1,
    url: `${studio.url}/mcp/helpdesk`,
    warnings: [],
    descriptions: [],
  });
  expect((await api(studio, "GET", "/servers")).body.servers).toContainEqual(
    expect.objectContaining({
      name: "helpdesk",
      title: "Helpdesk",
      liveVersion: 1,
      tools: 1,
      resources: 2,
      prompts: 1,
    }),
  );
});

test("key order, empty lists, item order and odd text are kept", async () => {
  const server = await createServer(studio);
  const tools = ["c", "a", "b"].map((name) => ({ handler, name }));
  for (const order of [tools, tools.toReversed(), tools.slice(1)]) {
    const text = JSON.stringify({
      files: { "z.ts": "\0\ud800é", "a.ts": "" },
      prompts: [],
      name: server.name,
      tools: order,
      "x-b": 1,
      format: 1,
    });
    await server.must("PUT", "", text);
    expect((await server.call("GET", "")).text).toBe(text);
  }
});

test("a malformed definition gets 422 with a path to each fault, and the draft stays as it was", async () => {
  const server = await createServer(studio, { tools: [{ name: "kept", handler }] });
  const before = await server.call("GET", "");
  const refusal = async (body) => {
    const { status, body: answer } = await server.call("PUT", "", body);
    expect(status).toBe(422);
    return answer.error.issues;
  };
  const good = { format: 1, name: server.name };
  const tools = [
    { name: "a", handler },
    { name: "a", handler: { type: "code" } },
  ];
  expect((await refusal({ ...good, title: 5, tools, extra: true })).map(({ path }) => path).sort()).toEqual([
    "/extra",
    "/title",
    "/tools/1/handler/file",
    "/tools/1/name",
  ]);
  expect(await refusal({ ...good, name: "another" })).toMatchObject([{ path: "/name" }]);
  expect(await refusal({ ...good, allowedHosts: ["*.co.uk"] })).toMatchObject([{ path: "/allowedHosts/0" }]);
  expect((await refusal('{\n  "format": 1,\n}'))[0].message).toMatch(/line 3, column 1/);
  expect((await refusal(Buffer.from("\uFEFF{}", "utf16le")))[0].message).toMatch(/UTF-8/);
  expect(await refusal("[]")).toHaveLength(1);
  const tooLarge = await server.call("PUT", "", { ...good, title: "x".repeat(33 * 1024 * 1024) });
  expect([tooLarge.status, tooLarge.body.error.message]).toEqual([413, expect.stringContaining("32 MiB")]);
  const after = await server.call("GET", "");
  expect([after.text, after.headers.get("etag")]).toEqual([before.text, before.headers.get("etag")]);
});

test("a refused first save makes no server", async () => {
  const name = uniqueName();
  expect((await api(studio, "PUT", `/servers/${name}`, { format: 1, name: "other" })).status).toBe(422);
  expect((await api(studio, "GET", `/servers/${name}`)).body.error.code).toBe("not_found");
});

test("If-Match and If-None-Match are honoured", async () => {
  const server = await createServer(studio);
  const stale = { "if-match": (await server.call("GET", "")).headers.get("etag") };
  const put = async (title, headers) =>
    (await server.call("PUT", "", { format: 1, name: server.name, title }, headers)).status;
  expect((await Promise.all([put("a", stale), put("b", stale)])).sort()).toEqual([200, 412]);
  expect(await put("c", { "if-none-match": "*" })).toBe(412);
  expect((await server.call("DELETE", "", undefined, stale)).status).toBe(412);
  expect((await server.call("PUT", "/tools/a", { name: "a", handler }, stale)).status).toBe(412);
});

test("single items and files can be saved, renamed and deleted", async () => {
  const server = await createServer(studio);
  await server.must("PUT", "/tools/a", { name: "a", handler: { type: "code", file: "my tools/100%.ts" } });
  await server.must("PUT", "/files/my%20tools/100%25.ts", { source: 'export default () => "from a file";' });
  await server.must("PUT", "/tools/a", { ...(await server.must("GET", "/tools/a")), name: "b" });
  expect(textOf(await callOnce(server.draft, "b"))).toBe("from a file");
  await server.must("PUT", "/prompts/a%2Fb", { name: "a/b", handler: { type: "messages", messages: [] } });
  expect((await server.must("GET", "/prompts/a%2Fb")).name).toBe("a/b");
  expect((await server.call("PUT", "/tools/c", { name: "b", handler })).body.error.issues).toMatchObject([
    { path: "/tools/1/name" },
  ]);
  expect((await server.call("PUT", "/tools/b", "null")).status).toBe(422);
  await server.must("DELETE", "/tools/b");
  await server.must("DELETE", "/files/my%20tools/100%25.ts");
  expect((await server.call("GET", "/tools/b")).status).toBe(404);
  expect(Object.keys(await server.must("GET", ""))).toEqual(["format", "name", "prompts"]);
});

test("references follow a rename only on request", async () => {
  const [source, tests] = ['export { default } from "./v";', [{ name: "t", tool: "a" }]];
  const definition = {
    tools: [{ name: "a", handler: { type: "code", file: "a.ts" } }],
    files: { "a.ts": source, "v.ts": "" },
    tests,
  };
  const renamed = async (query) => {
    const server = await createServer(studio, definition);
    await server.must("PUT", `/tools/a${query}`, { ...definition.tools[0], name: "b" });
    await server.must("PUT", `/files/a.ts${query}`, { path: "old/a.ts", source });
    const saved = await server.must("GET", "");
    return [saved.tests[0].tool, saved.tools[0].handler.file, saved.files["old/a.ts"]];
  };
  expect(await renamed("")).toEqual(["a", "a.ts", source]);
  expect(await renamed("?follow=true")).toEqual(["b", "old/a.ts", 'export { default } from "../v";']);
});

test("edits to different rows are all kept, and a stale edit to the same row is refused", async () => {
  const server = await createServer(studio, {
    tools: Array.from({ length: 10 }, (_, index) => ({ name: `t${index}`, handler })),
  });
  const rows = (await server.must("GET", "/rows")).rows.filter(({ kind }) => kind === "tools");
  const change = ({ id, kind, revision, body }, title) =>
    server.call("PATCH", "/rows", { changes: [{ id, kind, baseRevision: revision, body: { ...body, title } }] });
  await Promise.all(rows.map((row) => change(row, "mine")));
  expect((await change(rows[0], "mine")).status).toBe(200);
  expect((await change(rows[0], "stale")).status).toBe(409);
  expect((await server.must("GET", "")).tools.map(({ title }) => title)).toEqual(Array(10).fill("mine"));
});

test("a new row goes in front of the one that it names, and a row that is there keeps its place", async () => {
  const server = await createServer(studio, { tools: ["a", "d"].map((name) => ({ name, handler })) });
  const [a, d] = (await server.must("GET", "/rows")).rows.filter(({ kind }) => kind === "tools");
  const add = (name, before) => ({ id: name, kind: "tools", baseRevision: 0, body: { name, handler }, before });
  const stay = { id: d.id, kind: "tools", baseRevision: d.revision, body: d.body, before: a.id };
  await server.must("PATCH", "/rows", { changes: [add("e", "gone"), add("b", d.id), add("c", d.id), stay] });
  expect((await server.must("GET", "")).tools.map(({ name }) => name)).toEqual(["a", "b", "c", "d", "e"]);
});

test("broken code, schemas and templates are saved, show as problems, and stop only their own items", async () => {
  const { tools, files } = codeTools({ good: 'return "fine";', broken: "export default () => {\n  return (;\n};" });
  const schema = (name, inputSchema) => ({ name, inputSchema, handler });
  const server = await createServer(studio, {
    files,
    tools: [
      ...tools,
      schema("typo", { type: "object", properties: { a: { type: "strng" } } }),
      schema("root", { type: "string" }),
      schema("remote", { type: "object", properties: { a: { $ref: "other.json" }, b: { pattern: "(" } } }),
      { name: "template", handler: { type: "text", text: "{{#args.a}}" } },
      { name: "unknown", annotations: { readOnlyHint: "yes" }, handler: { type: "text", text: "{{args.nope}}" } },
    ],
    resources: [{ name: "r", uriTemplate: "a://{", handler }],
  });
  const problems = await server.problems();
  expect(problems.map(({ severity, path }) => `${severity} ${path}`)).toEqual([
    "error /tools/2/inputSchema/properties/a/type",
    "error /tools/3/inputSchema/type",
    "error /tools/4/inputSchema/properties/a/$ref",
    "error /tools/4/inputSchema/properties/b/pattern",
    "error /tools/5/handler/text",
    "error /tools/6/annotations/readOnlyHint",
    "error /resources/0/uriTemplate",
    "error /files/tools~1broken.ts",
    "warning /tools/4/inputSchema/properties/b",
    "warning /tools/6/handler/text",
  ]);
  const client = await connect("legacy", server.draft);
  expect((await client.listTools()).tools).toHaveLength(7);
  expect(textOf(await client.callTool({ name: "good" }))).toBe("fine");
  expect(textOf(await client.callTool({ name: "typo" }))).toMatch(/input schema/);
  expect(textOf(await client.callTool({ name: "broken" }))).toBe('tools/broken.ts:2:11: Unexpected ";"');
  await client.close();
});

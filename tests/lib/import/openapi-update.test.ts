import { expect, inject, test } from "vitest";
import { addressFault } from "@/lib/import/download";
import { api, createServer } from "../../support/api";
import { loopbackServer } from "../../support/loopback";

const studio = inject("studio");
const query = (name, more) => ({ name, in: "query", schema: { type: "string" }, ...more });
const description = (paths, servers) => JSON.stringify({ openapi: "3.1.0", info: { title: "Desk" }, servers, paths });
const read = (params, body) => api(studio, "POST", `/import/openapi?${new URLSearchParams(params)}`, body);

test("a newer description changes what the author left alone, and keeps the rest", async () => {
  const older = description({
    "/a": { get: { summary: "Old", parameters: [query("gone"), query("edited"), query("hidden")] } },
    "/b/{id}": { get: { summary: "Old" } },
    "/same": { get: {} },
    "/dropped": { get: {} },
  });
  const { definition } = (await read({}, older)).body;
  const [a, b] = definition.tools;
  Object.assign(a, { name: "mine", confirm: "Sure?" });
  a.handler.select = "items";
  a.inputSchema.properties.edited.description = "Mine";
  delete a.inputSchema.properties.hidden;
  a.handler.query.hidden = "fixed";
  b.description = "Mine";
  const server = await createServer(studio, definition);
  expect((await read({ server: server.name }, older)).body.update).toMatchObject({ changed: [], removed: [] });

  const newer = description({
    "/a": {
      get: {
        summary: "New",
        parameters: [
          query("edited", { description: "Theirs" }),
          query("hidden", { required: true }),
          query("added", { required: true }),
        ],
      },
    },
    "/b/{key}": { get: { summary: "New" } },
    "/same": { get: {} },
    "/fresh": { get: {} },
  });
  const { update } = (await read({ server: server.name }, newer)).body;
  expect(update).toMatchObject({
    api: "desk",
    removed: ["get_dropped"],
    present: ["get_a", "get_b_by_key", "get_same"],
  });
  const [first, second] = update.changed;
  expect({ ...first.tool, "x-openapi": undefined }).toEqual({
    ...a,
    "x-openapi": undefined,
    description: "New",
    inputSchema: {
      type: "object",
      properties: { edited: { type: "string", description: "Mine" }, added: { type: "string" } },
      required: ["added"],
    },
    handler: { ...a.handler, query: { edited: "{{args.edited}}", hidden: "fixed", added: "{{args.added}}" } },
  });
  expect(first.kept).toEqual(["/inputSchema/properties/edited", "/inputSchema/required/hidden"]);
  expect([second.tool.description, second.tool.handler.url, second.tool.inputSchema.required, second.kept]).toEqual([
    "Mine",
    "/b/{{args.key}}",
    ["key"],
    ["/description"],
  ]);

  await server.save({ ...definition, tools: update.changed.map(({ tool }) => tool) });
  expect((await read({ server: server.name }, newer)).body.update.changed).toEqual([]);
  const other = JSON.stringify({
    openapi: "3.1.0",
    info: { title: "Other" },
    servers: [{ url: "https://other.example.com" }],
    paths: JSON.parse(newer).paths,
  });
  expect((await read({ server: server.name }, other)).body.update).toBeUndefined();
});

test("an input stays while a field that the author kept still uses it", async () => {
  const { definition } = (await read({}, description({ "/u/{id}": { get: {} } }))).body;
  definition.tools[0].handler.url += "?expand=all";
  const { name } = await createServer(studio, definition);
  const [{ tool }] = (await read({ server: name }, description({ "/u/{userId}": { get: {} } }))).body.update.changed;
  expect([tool.handler.url, Object.keys(tool.inputSchema.properties), tool.inputSchema.required]).toEqual([
    "/u/{{args.id}}?expand=all",
    ["userId", "id"],
    ["userId", "id"],
  ]);
});

test("a renamed parameter keeps the author's words, and stays while converted code reads it", async () => {
  const paths = (name) =>
    description({ "/a": { get: { parameters: [query(name)] } }, "/b": { get: { parameters: [query(name)] } } });
  const { definition } = (await read({}, paths("q"))).body;
  definition.tools[0].inputSchema.properties.q.description = "Mine";
  definition.tools[1].handler = { type: "code", file: "b.ts" };
  const files = { "b.ts": "export default (args) => args.q;" };
  const server = await createServer(studio, { ...definition, files });
  const [edited, converted] = (await read({ server: server.name }, paths("search"))).body.update.changed;
  expect([edited.tool.inputSchema.properties, edited.tool.handler.query]).toEqual([
    { search: { type: "string", description: "Mine" } },
    { search: "{{args.search}}" },
  ]);
  expect(Object.keys(converted.tool.inputSchema.properties).sort()).toEqual(["q", "search"]);
  await server.save({ ...definition, files, tools: [edited.tool, converted.tool] });
  const problems = await server.problems();
  expect(problems.filter(({ path }) => path.includes("inputSchema"))).toMatchObject([
    { path: "/tools/1/inputSchema/properties/search", message: expect.stringContaining("is not used") },
  ]);
});

test("a private URL is fetched only once it is approved, and a relative server follows it", async () => {
  const elsewhere = await loopbackServer();
  const site = await loopbackServer(({ url }, response) => {
    const location = {
      "/moved": "/docs/openapi.json",
      "/away": elsewhere.url,
      "/studio": `${studio.url}/healthz`,
      "/loop": "/loop",
    }[url];
    if (location) response.writeHead(302, { location }).end();
    else if (url === "/absent") response.writeHead(404).end();
    else response.end(description({ "/a": { get: {} } }, [{ url: "v2" }]));
  });
  const { name, must } = await createServer(studio);
  const refusal = async (params) => (await read(params)).body.error;
  for (const url of [site.url, `http://localhost:${site.port}`])
    expect((await refusal({ url, server: name })).code).toBe("needs_approval");
  expect(site.seen.connections).toBe(0);
  expect((await refusal({ url: `${site.url}/absent`, server: name, approve: true })).message).toMatch(/answered 404/);
  expect((await must("GET", "/settings")).privateNetwork).toBe(false);

  const { definition } = (await read({ url: `${site.url}/moved`, server: name, approve: true })).body;
  expect(definition.env[0].default).toBe(`${site.url}/docs/v2`);
  expect(await must("GET", "/settings")).toMatchObject({ privateNetwork: true, approvedHosts: [site.host] });
  expect((await refusal({ url: `${site.url}/away`, server: name })).code).toBe("needs_approval");
  expect(elsewhere.seen.connections).toBe(0);
  expect((await refusal({ url: `${site.url}/studio`, server: name })).code).toBe("forbidden");
  expect((await refusal({ url: `${site.url}/loop`, server: name })).message).toMatch(/too many redirects/);
  expect((await refusal({ url: "file:///openapi.json" })).code).toBe("invalid");
});

test.each([
  ["93.184.216.34", undefined],
  ["10.0.0.1", "needs_approval"],
  ["fd12::1", "needs_approval"],
  ["169.254.169.254", "forbidden"],
  ["::ffff:10.0.0.1", "forbidden"],
])("by the rule alone, a name that leads to %s gives %s", (address, code) => {
  expect(addressFault(new URL("https://example.com"), address, { approvedHosts: [], ownListeners: [] })?.code).toBe(
    code,
  );
});

test("the same title with no path in common is another API, and a changed address, sign-in or header is pointed out", async () => {
  const version = { name: "Shop-Version", in: "header", schema: { type: "string", default: "2" } };
  const described = (path, url, scheme, parameters) =>
    JSON.stringify({
      ...JSON.parse(description({ [path]: { get: { parameters } } }, [{ url }])),
      components: { securitySchemes: { a: { type: "http", scheme } } },
    });
  const { name } = await createServer(
    studio,
    (await read({}, described("/a", "https://example.com", "basic"))).body.definition,
  );
  const update = async (...fields) => (await read({ server: name }, described(...fields))).body.update;
  expect(await update("/b", "https://example.com", "basic")).toBeUndefined();
  expect(await update("/a", "https://example.com", "basic")).toMatchObject({ notices: [], headers: {} });
  expect(await update("/a", "https://example.org/v2", "bearer", [version])).toMatchObject({
    notices: [
      "Its address is now https://example.org/v2, and this server has https://example.com.",
      "Its sign-in is now: Bearer token. This server has: User and password.",
    ],
    headers: { "Shop-Version": "2" },
  });
});

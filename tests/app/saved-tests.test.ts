import { expect, inject, onTestFinished, test } from "vitest";
import { standInApi } from "../runtime/behaviour/stand-in-api";
import { codeTools, createServer } from "../support/api";
import { post, rpc } from "../support/clients";
import { loopbackServer } from "../support/loopback";

const studio = inject("studio");

/** Calls a tool as the playground does, and makes a test of that run. */
async function record(server, tool, args = {}) {
  const response = await post(server.draft, rpc("tools/call", { name: tool, arguments: args }), {
    "mortise-record": "1",
  });
  const { result } = JSON.parse(/\{.*\}/s.exec(await response.text())[0]);
  const equals = result.structuredContent ?? result.content[0].text;
  return server.must("POST", "/test-recordings", {
    test: { name: tool, tool, arguments: args, expect: { equals } },
    callIds: [response.headers.get("mortise-call-id")],
  });
}

const run = async (server, body = {}) => (await server.must("POST", "/test-runs", body)).results;

test("a run is recorded without its secrets and addresses, and replays with no request sent", async () => {
  const upstream = await loopbackServer(({ url, headers }, response) =>
    response
      .setHeader("set-cookie", "session=abc")
      .end(JSON.stringify({ url, echo: headers["x-key"], long: "x".repeat(20_000) })),
  );
  const source = `const answer = await fetch(ctx.env.BASE_URL + "items?" + new URLSearchParams({ key: ctx.env.KEY, region: ctx.env.REGION, n: ctx.env.LIMIT }), { method: "POST", headers: { "x-key": ctx.env.KEY }, body: args.text });
    const { url, echo, long } = await answer.json();
    return { url: url.split("&n=")[0], echo, size: long.length, team: ctx.env.TEAM, word: "neutral" };`;
  const env = [
    { name: "BASE_URL" },
    { name: "KEY", secret: true },
    { name: "REGION" },
    { name: "LIMIT" },
    { name: "TEAM", default: "Support" },
  ];
  const definition = { ...codeTools({ send: source }), env, allowedHosts: [upstream.host] };
  const server = await createServer(studio, definition);
  await server.must("PATCH", "/settings", { privateNetwork: true });
  for (const [name, value] of Object.entries({
    BASE_URL: `${upstream.url}/v1/`,
    KEY: "s3cret/+ key",
    REGION: "eu",
    LIMIT: "25",
  }))
    await server.must("PUT", `/env/${name}`, { value });

  const { test: saved, result } = await record(server, "send", { text: "Hi" });
  expect(result).toMatchObject({ status: "passed" });
  expect(saved.fetches).toMatchObject([
    { method: "POST", url: "{{env.BASE_URL}}/items?key={{env.KEY}}&region=eu&n=25", body: "Hi" },
  ]);
  expect(saved.expect.equals).toEqual({
    url: "/v1/items?key={{env.KEY}}&region=eu",
    echo: "{{env.KEY}}",
    size: 20_000,
    team: "Support",
    word: "neutral",
  });
  expect(JSON.stringify(saved)).not.toMatch(/s3cret|127\.0\.0\.1|session=/);

  await server.save({ ...definition, tests: [saved, { ...saved, arguments: { text: "Other" } }] });
  expect(await run(server)).toMatchObject([
    { status: "passed" },
    {
      status: "failed",
      message: expect.stringMatching(/not recorded: POST \{\{env.BASE_URL\}\}.* with the body Other/),
    },
  ]);
  expect(upstream.requests).toHaveLength(1);
});

test("a replay signs in without the token that the recorded call had cached", async () => {
  const upstream = await standInApi();
  onTestFinished(upstream.close);
  const auth = {
    type: "clientCredentials",
    tokenUrl: `${upstream.url}/v1/token`,
    clientId: "id",
    clientSecret: "secret",
  };
  const server = await createServer(studio, {
    allowedHosts: [upstream.host],
    apis: { a: { baseUrl: `${upstream.url}/v1`, auth } },
    tools: [{ name: "list", handler: { type: "http", api: "a", method: "GET", url: "answer/list" } }],
  });
  await server.must("PATCH", "/settings", { privateNetwork: true });
  const [first, second] = [await record(server, "list"), await record(server, "list")];
  expect([first.result.status, second.result.status, second.test.fetches.length]).toEqual(["passed", "passed", 1]);
  expect(first.test.fetches[0].response.body).toContain('"access_token":"dummy-token"');
});

test("a replay has no network, no values and no store, and a live test runs only when asked", async () => {
  const upstream = await loopbackServer();
  const tools = codeTools({
    count:
      'let calls = 0;\nexport default async (_args, ctx) => [++calls, await ctx.store.update("n", (old = 0) => old + 1), ctx.env.KEY, process.env.KEY].join();',
    socket: `const { get } = await import("node:http"); return new Promise((resolve, reject) => get("${upstream.url}", () => resolve("reached")).on("error", reject));`,
  });
  const replayed = { name: "replayed", tool: "count", expect: { equals: "1,1,dummy,dummy" } };
  const tests = [
    replayed,
    replayed,
    { name: "socket", tool: "socket", expect: { error: true, includes: "blocked" } },
    { name: "live", tool: "count", live: true, expect: { equals: "1,1,{{env.KEY}},{{env.KEY}}" } },
  ];
  const server = await createServer(studio, {
    ...tools,
    env: [{ name: "KEY", secret: true }],
    allowedHosts: [upstream.host],
    tests,
  });
  await server.must("PATCH", "/settings", { privateNetwork: true });
  await server.must("PUT", "/env/KEY", { value: "real-value" });
  const stored = async () => (await server.must("GET", "/store/draft")).entries.length;

  expect((await run(server)).map(({ status }) => status)).toEqual(["passed", "passed", "passed", "skipped"]);
  expect((await server.call("POST", "/versions")).status).toBe(201);
  expect([await stored(), upstream.seen.connections]).toEqual([0, 0]);
  expect(await run(server, { indexes: [3], live: true })).toEqual([
    { index: 3, name: "live", status: "passed", actual: { error: false, value: "1,1,{{env.KEY}},{{env.KEY}}" } },
  ]);
  expect(await stored()).toBe(1);
});

test("each kind of expectation, and a test that ends its sandbox fails alone", async () => {
  const tools = codeTools({
    data: 'return { id: 7, tags: ["ab", "c"], at: Date.now() };',
    ask: 'return (await ctx.elicit({ message: "Who?", schema: { properties: { who: { type: "string" } } } })).content.who;',
    exit: "process.exit(1);",
    off: { source: "return 1;", disabled: true },
    list: "return [{ id: 1, of: 2 }];",
    pair: "return { id: 1 };",
  });
  const cases = [
    [{ tool: "data", expect: { includes: { id: 7, tags: ["c"] } } }, "passed"],
    [{ tool: "data", expect: { includes: { tags: ["a"] } } }, "failed"],
    [{ tool: "data", expect: { equals: { id: 7 } } }, "failed"],
    [{ tool: "data", expect: { error: true } }, "failed"],
    [{ tool: "exit" }, "failed"],
    [{ tool: "ask", answers: [{ action: "accept", content: { who: "me" } }], expect: { equals: "me" } }, "passed"],
    [{ tool: "ask" }, "failed"],
    [{ tool: "absent", expect: { error: true } }, "failed"],
    [{ resource: "a://é b", expect: { equals: "Text" } }, "passed"],
    [{ tool: "off" }, "skipped"],
    [{ tool: "data", prompt: "both" }, "skipped"],
    [{ tool: "list", expect: { includes: [{ id: 1 }] } }, "passed"],
    [{ tool: "list", expect: { equals: [{ of: 2, id: 1 }] } }, "passed"],
    [{ tool: "pair", expect: { equals: '{"id": 1}' } }, "passed"],
    [{ tool: "list", expect: { includes: [{ id: 2 }] } }, "failed"],
    [{ tool: "list", expect: { equals: '[{"of":2,"id":1}]' } }, "failed"],
  ];
  const resources = [{ name: "r", uriTemplate: "a://{+any}", handler: { type: "text", text: "Text" } }];
  const server = await createServer(studio, {
    ...tools,
    resources,
    tests: cases.map(([each], index) => ({ name: `t${index}`, ...each })),
  });
  expect((await run(server)).map(({ status }) => status)).toEqual(cases.map(([, status]) => status));
  expect(await server.problems()).toMatchObject([{ severity: "warning", path: "/tests/7" }, { path: "/tests/10" }]);
  const { status, body } = await server.call("POST", "/versions");
  expect([status, body.error.issues.map(({ path }) => path)]).toEqual([
    409,
    [1, 2, 3, 4, 6, 7, 14, 15].map((index) => `/tests/${index}`),
  ]);
});

test("no value gets into a test as bytes, as a number, or as a token that was handed out", async () => {
  const upstream = await loopbackServer(({ url, headers }, response) =>
    url === "/token"
      ? response.setHeader("x-auth-token", "HEADERTOKEN1").end('{"access_token": "MINTED/TOKEN+1"}')
      : response
          .setHeader("content-type", "text/plain; charset=iso-8859-1")
          .end(Buffer.from(`clé ${headers["x-key"]}`, "latin1")),
  );
  const source = `const { access_token } = await (await fetch("${upstream.url}/token")).json();
    const answer = await fetch("${upstream.url}/data?" + new URLSearchParams({ access_token, lang: args.lang }), { headers: { "x-key": ctx.env.KEY } });
    return { echoed: Buffer.from(await answer.arrayBuffer()).includes(ctx.env.KEY), account: Number(ctx.env.ACCOUNT) };`;
  const inputSchema = { type: "object", properties: { lang: { type: "string", enum: ["en", "de"] } } };
  const server = await createServer(studio, {
    ...codeTools({ get: { source, inputSchema } }),
    env: [{ name: "KEY", secret: true }, { name: "ACCOUNT", secret: true }, { name: "LANG" }],
    allowedHosts: [upstream.host],
  });
  await server.must("PATCH", "/settings", { privateNetwork: true });
  for (const [name, value] of Object.entries({ KEY: "sk_SECRET99", ACCOUNT: "48151623", LANG: "en" }))
    await server.must("PUT", `/env/${name}`, { value });
  const { test: saved, result } = await record(server, "get", { lang: "en" });
  expect([result.message, saved.expect.equals]).toEqual([undefined, { echoed: true, account: "{{env.ACCOUNT}}" }]);
  expect(JSON.stringify(saved) + atob(saved.fetches[1].response.base64)).not.toMatch(
    /SECRET99|48151623|MINTED|HEADERTOKEN/,
  );
});

test("a write must be sent exactly as it was, and a read of the store is pointed out", async () => {
  const pay = (amount) =>
    `await fetch("https://example.invalid/pay", { method: "POST", body: new TextEncoder().encode("amount=${amount}") }).catch(() => {});`;
  const sources = { same: pay(1), other: pay(999), never: "", twice: pay(1) + pay(1) };
  const fetches = [{ method: "POST", url: "https://example.invalid/pay", body: "amount=1", response: { status: 200 } }];
  const tests = [
    ...Object.keys(sources).map((tool) => ({ name: tool, tool, fetches })),
    { name: "stored", tool: "stored", expect: { equals: "1" } },
  ];
  const server = await createServer(studio, {
    ...codeTools({ ...sources, stored: 'return String(await ctx.store.get("n"));' }),
    tests,
  });
  expect(await run(server)).toMatchObject([
    { status: "passed" },
    { message: expect.stringContaining("with the body amount=999") },
    { message: expect.stringContaining("did not send") },
    { message: expect.stringContaining("once more") },
    { needsLive: true, message: expect.stringContaining("reads the store") },
  ]);
});

test("a live call becomes a test with the live values taken out, and its masked secret as a placeholder", async () => {
  const upstream = await loopbackServer();
  const server = await createServer(studio, {
    env: [{ name: "BASE_URL" }, { name: "OTHER", secret: true }, { name: "KEY", secret: true }],
    allowedHosts: [upstream.host],
    ...codeTools({ get: 'return (await fetch(ctx.env.BASE_URL + "/items?key=" + ctx.env.KEY)).text();' }),
  });
  await server.must("PATCH", "/settings", { privateNetwork: true });
  const values = {
    BASE_URL: upstream.url,
    "BASE_URL?side=draft": "https://staging.invalid",
    OTHER: "other-123456",
    KEY: "key-12345678",
  };
  for (const [name, value] of Object.entries(values)) await server.must("PUT", `/env/${name}`, { value });
  const response = await post(await server.publish(), rpc("tools/call", { name: "get" }));
  await response.text();
  const { test: made, result } = await server.must("POST", "/test-recordings", {
    test: { name: "get", tool: "get", expect: { equals: "upstream" } },
    callIds: [response.headers.get("mortise-call-id")],
  });
  expect([made.fetches[0].url, result.status]).toEqual(["{{env.BASE_URL}}/items?key={{env.KEY}}", "passed"]);
});

test("an ordinary variable is not taken for a secret, and a test that holds its placeholder still runs", async () => {
  const upstream = await loopbackServer((_request, response) =>
    response.end(JSON.stringify([{ status: "open" }, { status: "closed" }, { status: "open" }, { status: "open" }])),
  );
  const definition = {
    ...codeTools({
      list: `const rows = await (await fetch("${upstream.url}/?status=" + ctx.env.STATUS + "&key=" + ctx.env.API_KEY)).json();
        return { rows: rows.filter((row) => row.status === "open").slice(0, Number(ctx.env.PAGE_SIZE)) };`,
      echo: "return { status: ctx.env.STATUS };",
    }),
    env: ["STATUS", "PAGE_SIZE", "OWNER", "API_KEY"].map((name) => ({ name })),
    allowedHosts: [upstream.host],
  };
  const server = await createServer(studio, definition);
  await server.must("PATCH", "/settings", { privateNetwork: true });
  await server.must("PUT", "/env/STATUS", { value: "open" });
  await server.must("PUT", "/env/PAGE_SIZE", { value: "2" });
  await server.must("PUT", "/env/OWNER", { value: "not needed" });
  await server.must("PUT", "/env/API_KEY", { value: "not-ticked-as-a-secret" });
  const { test: saved, result } = await record(server, "list");
  expect(saved.env).toEqual({ STATUS: "open", PAGE_SIZE: "2", OWNER: "dummy-owner", API_KEY: "dummy-api-key" });
  expect(JSON.stringify(saved)).not.toContain("not-ticked");
  expect([result.status, saved.expect.equals]).toEqual(["passed", { rows: [{ status: "open" }, { status: "open" }] }]);
  const older = {
    name: "older",
    tool: "echo",
    env: { STATUS: "dummy-status" },
    expect: { equals: { status: "{{env.STATUS}}" } },
  };
  await server.save({ ...definition, tests: [saved, older, { ...older, live: true }] });
  await server.must("PUT", "/env/PAGE_SIZE", { value: "3" });
  expect((await run(server, { live: true })).map(({ status }) => status)).toEqual(["passed", "passed", "passed"]);
});

test("a later page of a hidden tool is saved as a test, and a called tool's requests lie under it in the trace", async () => {
  const upstream = await standInApi();
  onTestFinished(upstream.close);
  const { tools, files } = codeTools({
    outer: 'await fetch(ctx.env.URL); return ctx.call("list", { note: ctx.env.KEY });',
  });
  const handler = { type: "http", method: "GET", url: "{{env.URL}}/v1/answer/pages", paging: { type: "link" } };
  const server = await createServer(studio, {
    tools: [...tools, { name: "list", hidden: true, handler }],
    files,
    env: [
      { name: "URL", default: upstream.url },
      { name: "KEY", secret: true },
    ],
    allowedHosts: [upstream.host],
  });
  await server.must("PATCH", "/settings", { privateNetwork: true });
  await server.must("PUT", "/env/KEY", { value: "swordfish" });
  const first = await record(server, "list");
  const second = await record(server, "list", { cursor: first.test.expect.equals.nextCursor });
  expect([first.result.status, second.result.status, second.test.expect.equals.result[0].id]).toEqual([
    "passed",
    "passed",
    2,
  ]);

  await record(server, "outer");
  const { requests, steps } = await server.must("GET", `/calls/${(await server.lastCall()).id}`);
  expect([steps, requests.map(({ order, within }) => [order, within])]).toMatchObject([
    [{ type: "call", name: "list", order: 1, arguments: '{"note":"[secret]"}' }],
    [
      [0, undefined],
      [2, 0],
    ],
  ]);
  const hidden = await post(await server.publish(), rpc("tools/call", { name: "list" }), { "mortise-record": "1" });
  expect(await hidden.text()).toContain("Tool list not found");
});

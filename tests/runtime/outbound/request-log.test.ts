import { beforeAll, expect, inject, test } from "vitest";
import { codeTools, createServer } from "../../support/api";
import { callOnce } from "../../support/clients";
import { loopbackServer } from "../../support/loopback";
import { standInApi } from "../behaviour/stand-in-api";

const LIST = '{"ok":true,"items":[{"id":1,"noise":"x"},{"id":2}]}';
const SECRET = "sk_0123456789abcdef";
let server;

beforeAll(async () => {
  const upstream = await standInApi();
  const { tools, files } = codeTools({
    with_http: 'return ctx.http.request({ api: "main", url: "/answer/" + args.kind });',
    unread: `return (await fetch("${upstream.url}/v1/answer/list")).status;`,
  });
  const inputSchema = { type: "object", properties: { kind: { type: "string" } } };
  const handler = { type: "http", api: "main", method: "GET", url: "/answer/{{args.kind}}" };
  server = await createServer(inject("studio"), {
    env: [{ name: "TOKEN", secret: true }],
    allowedHosts: [upstream.host],
    apis: { main: { baseUrl: `${upstream.url}/v1`, auth: { type: "bearer", token: "{{env.TOKEN}}" } } },
    tools: [{ name: "form", inputSchema, handler }, ...tools.map((tool) => ({ ...tool, inputSchema }))],
    files,
  });
  await server.must("PATCH", "/settings", { privateNetwork: true });
  await server.must("PUT", "/env/TOKEN", { value: SECRET });
  return upstream.close;
});

async function loggedAnswers(tool, kind) {
  await callOnce(server.draft, tool, { kind });
  return (await server.lastCall()).requests.map(({ response: { headers, ...rest } }) => rest);
}

test.each(["form", "with_http"])("the log has each answer's text and size (%s)", async (tool) => {
  expect(await loggedAnswers(tool, "list")).toEqual([{ status: 200, body: LIST, bytes: 51, larger: false }]);
  expect(await loggedAnswers(tool, "image")).toEqual([{ status: 200 }]);
  expect(await loggedAnswers(tool, "empty")).toEqual([{ status: 204, body: "", bytes: 0, larger: false }]);
  expect(await loggedAnswers(tool, "missing")).toMatchObject([
    { status: 404, body: '{"message":"No such ticket","sent":"Bearer [secret]"}' },
  ]);
  expect(await loggedAnswers(tool, "moved")).toMatchObject([
    { status: 302 },
    { status: 200, body: expect.stringContaining('"authorization":"Bearer [secret]"') },
  ]);
  expect(await loggedAnswers(tool, `busy-${tool}`)).toMatchObject([
    { status: 429, body: "{}" },
    { status: 429, body: "{}" },
    { status: 200, body: '{"tries":3}' },
  ]);
});

test("the log keeps the start of a huge answer, and stops counting it", async () => {
  const [{ body, bytes, larger }] = await loggedAnswers("form", "huge");
  expect(body).toMatch(/^\["x{8190}… \(\d+ more characters\)$/);
  expect([larger, Math.floor(bytes / 1024 ** 2)]).toEqual([true, 1]);
});

test("the log has an answer that the handler never reads", async () => {
  expect(await loggedAnswers("unread")).toMatchObject([{ status: 200, body: LIST }]);
});

/** Calls the one tool of a new server that may reach `upstream`, and gives the answer in its log. */
async function answerLoggedBy(upstream, fields) {
  const own = await createServer(inject("studio"), { allowedHosts: [upstream.host], ...fields });
  await own.must("PATCH", "/settings", { privateNetwork: true });
  await callOnce(own.draft, "get");
  return (await own.lastCall()).requests[0].response;
}

test("the log keeps the start of a large answer that stalls", async () => {
  const upstream = await loopbackServer((_request, response) => response.write("x".repeat(2_000_000)));
  const tools = [{ name: "get", timeoutMs: 2_000, handler: { type: "http", method: "GET", url: upstream.url } }];
  expect(await answerLoggedBy(upstream, { tools })).toMatchObject({
    body: expect.stringMatching(/^x{8192}…/),
    larger: true,
  });
});

test("the log has the answer when an author has wrapped fetch", async () => {
  const upstream = await loopbackServer();
  const get = `const inner = fetch;
    globalThis.fetch = async (input, init) => (await inner(input, init)).clone();
    return ctx.http.request({ url: "${upstream.url}" });`;
  expect(await answerLoggedBy(upstream, codeTools({ get }))).toMatchObject({ body: "upstream", bytes: 8 });
});

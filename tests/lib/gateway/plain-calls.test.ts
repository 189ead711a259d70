import fc from "fast-check";
import { beforeAll, describe, expect, inject, test } from "vitest";
import { codeTools, createServer } from "../../support/api";
import { modernRequest, post, rpc } from "../../support/clients";

const sources = {
  // It counts the requests that reach the sandbox over HTTP.
  route: `if (globalThis.overHttp === undefined) {
      const json = Request.prototype.json;
      Request.prototype.json = function () { globalThis.overHttp++; return json.call(this); };
    }
    const count = globalThis.overHttp;
    globalThis.overHttp = 0;
    return count ? "http" : "plain";`,
  echo: "return args.value;",
  exact: "return ctx.result(args.value);",
  typed: {
    inputSchema: { type: "object", properties: { value: { type: "object" } }, required: ["value"] },
    outputSchema: { type: "object", properties: { n: { type: "number" } }, required: ["n"] },
    source: "return args.value;",
  },
  listed: { outputSchema: { type: "array" }, source: "return args.value;" },
  fails: "throw new Error(JSON.stringify(args));",
  client: "return ctx.client;",
  talks: 'ctx.progress(1, 2, "half"); ctx.log("debug", "quiet"); ctx.log("error", args.value ?? 0); return "said";',
  asks: 'return ctx.elicit({ message: "Sure?", schema: { type: "object", properties: {} } });',
};
let live;

beforeAll(async () => {
  const server = await createServer(inject("studio"), codeTools(sources));
  await server.must("PATCH", "/settings", { callsPerMinute: 0 });
  live = await server.publish();
});

/** The status and the messages, whether they came as JSON or as events. */
async function answerTo(body, headers) {
  const response = await post(live, body, headers);
  const text = await response.text();
  const isStream = response.headers.get("content-type") === "text/event-stream";
  const messages = isStream ? [...text.matchAll(/data: ([^\n]+)\n\n/g)].map(([, json]) => json) : [text];
  return { status: response.status, messages: messages.map((json) => JSON.parse(json)) };
}

const value = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom(
    { n: 1 },
    "line\nbreak\ttab\u2028",
    { content: [{ type: "text", text: "hi", unknown: 1 }], isError: true, _meta: { "a/b": 1 }, more: 2 },
    { content: [{ type: "resource_link", uri: "a://b", name: "b" }], structuredContent: [1] },
    { content: [{ type: "audio", data: "AAAA", mimeType: "audio/wav" }] },
    { content: [], structuredContent: 0 },
  ),
);
const call = fc.record(
  {
    name: fc.constantFrom(...Object.keys(sources).slice(1), "missing"),
    arguments: fc.record({ value }),
    _meta: fc.record({ progressToken: fc.oneof(fc.nat(), fc.string()), "own/key": value }, { requiredKeys: [] }),
  },
  { requiredKeys: ["name"] },
);

describe.each(["2026-07-28", "2025-11-25", "2025-03-26"])("at revision %s", (protocolVersion) => {
  let request;

  beforeAll(async () => {
    const logLevel = { "io.modelcontextprotocol/logLevel": "info" };
    request = (params) => modernRequest("tools/call", { ...params, _meta: { ...params._meta, ...logLevel } });
    if (protocolVersion > "2026") return;
    const hello = { protocolVersion, capabilities: {}, clientInfo: { name: "test", version: "1.0.0" } };
    const session = (await post(live, rpc("initialize", hello))).headers.get("mcp-session-id");
    const headers = { "mcp-session-id": session, "mcp-protocol-version": protocolVersion };
    request = (params) => [rpc("tools/call", params), headers];
  });

  /** A parameter that no client sends makes the gateway leave a call to the SDK, which ignores it. */
  const bothWays = async (params) => [
    await answerTo(...request(params)),
    await answerTo(...request({ ...params, extra: 1 })),
  ];

  test("an ordinary call skips HTTP, and an unusual one does not", async () => {
    await answerTo(...request({ name: "route" }));
    const answers = await bothWays({ name: "route" });
    expect(answers.map(({ messages }) => messages[0].result.content[0].text)).toEqual(["plain", "http"]);
  });

  test("a plain call gets the answer that the SDK gives", () =>
    fc.assert(
      fc.asyncProperty(call, async (params) => {
        const [plain, bySdk] = await bothWays(params);
        expect(plain).toEqual(bySdk);
      }),
      { seed: 1, numRuns: 300 },
    ));
});

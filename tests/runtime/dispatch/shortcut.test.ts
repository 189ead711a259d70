// The shortcut must give what the SDK gives. A parameter that no client sends leaves a request to the SDK, which ignores it.

import { InMemoryTransport } from "@modelcontextprotocol/server";
import fc from "fast-check";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { createSdkServer } from "@/runtime/dispatch/sdk-server";
import { codeTools } from "../../support/api";
import { modernRequest, rpc } from "../../support/clients";
import { inProcess } from "../../support/in-process";

const ELICIT =
  'await ctx.elicit({ message: "Age?", schema: { type: "object", properties: { age: { type: "integer" } } } })';
const sources = {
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
  asks: `return ${ELICIT};`,
  asks_twice: `return [${ELICIT}, await ctx.roots()];`,
  samples: 'return ctx.sample("Hi");',
  confirmed: { confirm: "Sure?", source: 'return "done";' },
};
const { tools, files } = codeTools(sources);
const code = (file) => ({ type: "code", file });
const definition = {
  tools,
  files: { ...files, "asking.ts": `export default async (args, ctx) => JSON.stringify(${ELICIT});` },
  cache: { ttlMs: 1_000, cacheScope: "public" },
  resources: [
    { name: "fixed", uri: "a://fixed", mimeType: "text/plain", handler: { type: "text", text: "fixed" } },
    { name: "varied", uri: "a://varied/{value}", handler: code("tools/echo.ts") },
    { name: "broken", uri: "a://broken", handler: code("tools/fails.ts") },
    { name: "asking", uri: "a://asking", handler: code("asking.ts") },
  ],
  prompts: [
    { name: "greet", arguments: [{ name: "value", required: true }], handler: { type: "text", text: "Hi {{value}}" } },
    { name: "broken", handler: code("tools/fails.ts") },
    { name: "asking", handler: code("asking.ts") },
  ],
};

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
const _meta = fc.record({ progressToken: fc.oneof(fc.nat(), fc.string()), "own/key": value }, { requiredKeys: [] });
const requestOf = (method, fields) =>
  fc.tuple(fc.constant(method), fc.record({ ...fields, _meta }, { requiredKeys: Object.keys(fields).slice(0, 1) }));
const request = fc.oneof(
  {
    weight: 5,
    arbitrary: requestOf("tools/call", {
      name: fc.constantFrom(...Object.keys(sources), "missing"),
      arguments: fc.record({ value }),
    }),
  },
  requestOf("resources/read", {
    uri: fc.constantFrom("a://fixed", "a://varied/x", "a://broken", "a://asking", "a://no"),
  }),
  requestOf("prompts/get", {
    name: fc.constantFrom("greet", "broken", "asking", "missing"),
    arguments: fc.record({ value: fc.string() }),
  }),
  ...["tools/list", "prompts/list", "resources/list", "resources/templates/list"].map((method) =>
    requestOf(method, {}),
  ),
);
const capabilities = fc.constantFrom(
  {},
  { elicitation: { form: {} } },
  { sampling: {}, elicitation: { form: {} }, roots: {} },
);
const action = fc.constantFrom("accept", "decline", "cancel");

const answerTo = ({ method }, chosen) =>
  ({
    "elicitation/create": { action: chosen, ...(chosen === "accept" && { content: { age: 7, confirm: true } }) },
    "sampling/createMessage": { model: "m", role: "assistant", content: { type: "text", text: "Hello" } },
    "roots/list": { roots: [{ uri: "file:///a" }] },
  })[method];

/** A question's id and a round's state are random. */
const comparable = (messages) =>
  JSON.parse(JSON.stringify(messages, (key, each) => (key === "requestState" ? "state" : each))).map((message) =>
    message.method && "id" in message ? { ...message, id: "question" } : message,
  );

let served;
beforeAll(async () => {
  served = await inProcess(definition);
});

const check = (property) =>
  fc.assert(fc.asyncProperty(request, capabilities, action, property), { seed: 1, numRuns: 500 });

describe("at revision 2026-07-28", () => {
  /** Plays every round, and returns what each one gave. */
  async function rounds(method, params, declared, chosen) {
    const meta = { ...params._meta, "io.modelcontextprotocol/logLevel": "info" };
    const [body, headers] = modernRequest(method, { ...params, _meta: meta }, declared);
    const { messages, ...rest } = await served.dispatch(body, {
      ...headers,
      ...(params.uri && { "mcp-name": params.uri }),
    });
    const { inputRequests, requestState } = messages.at(-1).result ?? {};
    const round = { ...rest, messages: comparable(messages) };
    if (!inputRequests) return [round];
    const answers = Object.entries(inputRequests).map(([key, question]) => [key, answerTo(question, chosen)]);
    const next = { ...params, requestState, inputResponses: Object.fromEntries(answers) };
    return [round, ...(await rounds(method, next, declared, chosen))];
  }

  test("an ordinary call needs no server of the SDK's, and an unusual one does", async () => {
    const made = vi.spyOn(globalThis, "Request");
    const requestsFor = async (params) => {
      made.mockClear();
      await rounds("tools/call", params, {});
      return made.mock.calls.length;
    };
    const counts = [await requestsFor({ name: "echo" }), await requestsFor({ name: "echo", extra: 1 })];
    made.mockRestore();
    expect(counts).toEqual([0, 1]);
  });

  test("the shortcut answers and asks as the SDK does", async () => {
    let most = 0;
    await check(async ([method, params], declared, chosen) => {
      const short = await rounds(method, params, declared, chosen);
      expect(short).toEqual(await rounds(method, { ...params, extra: 1 }, declared, chosen));
      most = Math.max(most, short.length);
    });
    expect(most).toBe(3);
  });
});

describe.each(["2025-11-25", "2025-03-26"])("at revision %s", (protocolVersion) => {
  const clientInfo = { name: "test", version: "1.0.0" };

  /** The SDK alone, with its own handshake, notifications and questions. */
  async function bySdkAlone(body, declared, chosen) {
    const [near, far] = InMemoryTransport.createLinkedPair();
    const { runtime } = served;
    const info = { caller: { type: "local", id: "test" }, timeoutMs: 10_000 };
    const server = createSdkServer({ listings: runtime.listings, runtime }, info, (own) => ({
      request: own,
      trace() {},
    }));
    await server.connect(far);
    const exchange = (sent) =>
      new Promise((resolve) => {
        const messages = [];
        near.onmessage = (message) => {
          messages.push(message);
          if (!message.method) resolve(messages);
          else if ("id" in message) near.send({ jsonrpc: "2.0", id: message.id, result: answerTo(message, chosen) });
        };
        near.send(sent);
      });
    await exchange(rpc("initialize", { protocolVersion, capabilities: declared, clientInfo }, 0));
    return exchange(body).finally(() => server.close());
  }

  test("the shortcut answers and asks as the SDK does", async () => {
    let questions = 0;
    await check(async ([method, params], declared, chosen) => {
      const session = { id: "s", protocolVersion, capabilities: declared, clientName: clientInfo.name };
      const dispatched = async (given) => {
        const reply = (question) => ({ result: answerTo(question, chosen) });
        const headers = { "mcp-protocol-version": protocolVersion };
        const { messages, ...rest } = await served.dispatch(rpc(method, given), headers, { session }, reply);
        return { ...rest, messages: comparable(messages) };
      };
      const short = await dispatched(params);
      expect(short).toEqual(await dispatched({ ...params, extra: 1 }));
      expect(short.messages).toEqual(comparable(await bySdkAlone(rpc(method, params), declared, chosen)));
      questions += short.messages.filter(({ id }) => id === "question").length;
    });
    expect(questions).toBeGreaterThan(20);
  });
});

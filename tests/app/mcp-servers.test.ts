import { setTimeout as sleep } from "node:timers/promises";
import { expect, inject, test } from "vitest";
import { codeTools } from "../support/api";
import { answeringClient, callOnce, connect, httpTransport, modernCall, textOf, toolReply } from "../support/clients";
import { addItems, editTool, said, tickets, wrap } from "../support/mcp-upstreams";

const studio = inject("studio");
const TOKEN = "tok-0123456789abcdef";

test("a wrapped tool can be renamed, fixed, trimmed, confirmed, chained and replayed", async () => {
  const upstream = await tickets();
  const server = await wrap(studio, upstream.url, { token: TOKEN });
  await editTool(server, "get_ticket", ({ handler }) => ({
    name: "ticket",
    inputSchema: { type: "object", properties: { number: { type: "integer" }, team: { type: "string" } } },
    outputSchema: undefined,
    fixed: { team: "red" },
    handler: { ...handler, inputs: { id: "number" }, select: "{id: id, team: team}" },
  }));
  const reply = await toolReply(
    server.draft,
    "ticket",
    { number: 4, id: 9, team: "blue", extra: 1 },
    { "mortise-record": "1" },
  );
  expect(reply.result.structuredContent).toEqual({ id: 4, team: "red" });
  expect(upstream.requests("tools/call")[0].params.arguments).toEqual({ id: 4, team: "red" });
  expect((await server.lastCall()).requests).toMatchObject([
    { url: upstream.url, response: { status: 200, body: expect.stringContaining("Printer") } },
  ]);
  const saved = { name: "one", tool: "ticket", arguments: { number: 4 }, expect: { equals: { id: 4, team: "red" } } };
  const { result } = await server.must("POST", "/test-recordings", { test: saved, callIds: [reply.callId] });
  expect([result.status, upstream.requests("tools/call").length]).toEqual(["passed", 1]);

  await editTool(server, "close", () => ({ confirm: "Really?" }));
  const chain = codeTools({
    both: 'const done = await ctx.call("close", await ctx.call("ticket", { number: 7 })); await ctx.elicit({ message: "And?" }); return done;',
  });
  await addItems(server, [{ list: "tools", item: chain.tools[0] }], (draft) => ({ ...draft, files: chain.files }));
  const asked = [];
  const client = answeringClient("modern", {
    "elicitation/create": ({ message }) =>
      asked.push(message) && { action: "accept", content: { reason: "Fixed", confirm: true } },
  });
  await client.connect(httpTransport("modern", server.draft));
  expect(textOf(await client.callTool({ name: "both", arguments: {} }))).toBe("Closed 7: Fixed");
  expect([asked, upstream.state.closes]).toEqual([["Really?", "Why close 7?", "And?"], 1]);
  await client.close();
});

test("a resource keeps this server's address", async () => {
  const server = await wrap(studio, (await tickets()).url);
  const first = await connect("modern", server.draft);
  expect((await first.readResource({ uri: "wiki://a@b.c" })).contents[0].text).toBe("Text of wiki://a@b.c");
  await first.close();
  await addItems(server, [], (draft) => ({
    ...draft,
    resources: [{ ...draft.resources[0], uriTemplate: "ours://{name}" }],
  }));
  const client = await connect("modern", server.draft);
  expect((await client.readResource({ uri: "ours://home" })).contents).toEqual([
    { uri: "ours://home", text: "Text of wiki://home" },
  ]);
  await client.close();
});

test("two callers never share a session, and an answer that comes twice runs nothing again", async () => {
  const upstream = await tickets();
  const server = await wrap(studio, upstream.url);
  const [one, other] = [await server.publish(), await server.publish()];
  const [first, second, third] = [await said(one, "whoami"), await said(other, "whoami"), await said(one, "whoami")];
  expect([first === second, first === third]).toEqual([false, true]);

  const call = { name: "close", arguments: { id: 1 } };
  const { requestState, inputRequests } = (await modernCall(one, call)).result;
  const again = {
    ...call,
    requestState,
    inputResponses: { [Object.keys(inputRequests)[0]]: { action: "accept", content: { reason: "x" } } },
  };
  expect(textOf((await modernCall(one, again)).result)).toBe("Closed 1: x");
  expect(textOf((await modernCall(one, again)).result)).toMatch(/no longer waiting for this answer/);
  expect(upstream.state.closes).toBe(1);
});

test("one caller's crowd neither ends another's question nor keeps them out, and slow servers leave a sound one alone", async () => {
  const [slow, slower, sound] = [await tickets(), await tickets(), await tickets()];
  const server = await wrap(studio, slow.url, { token: TOKEN });
  for (const [name, { url }, tool] of [
    ["wait_2", slower, "wait"],
    ["sound", sound, "whoami"],
  ]) {
    const { api } = await server.must("POST", "/mcp-apis", { source: url, approve: true, token: TOKEN });
    await addItems(server, [{ list: "tools", item: { name, handler: { type: "mcp", api, tool } } }]);
  }
  await server.must("PATCH", "/settings", { timeoutMs: 120_000 });
  const [one, crowd, call] = [await server.publish(), await server.publish(), { name: "close", arguments: { id: 1 } }];
  const { requestState, inputRequests } = (await modernCall(one, call)).result;
  for (let count = 0; count < 64; count++)
    for (const name of ["wait", "wait_2"]) modernCall(crowd, { name }).catch(() => {});
  await expect.poll(() => [slow.state.waiting, slower.state.waiting], { timeout: 40_000 }).toEqual([28, 28]);
  for (const name of ["sound", "whoami"]) expect(await said(one, name)).toMatch(/^[\da-f-]{36}$/);
  const inputResponses = { [Object.keys(inputRequests)[0]]: { action: "accept", content: { reason: "x" } } };
  expect(textOf((await modernCall(one, { ...call, requestState, inputResponses })).result)).toBe("Closed 1: x");
  await server.must("DELETE", "");
});

test("a question gets through a stream that opens late, and cancelling it is passed on", async () => {
  const upstream = await tickets((request) => request.method === "GET" && sleep(800, false));
  const [server, controller] = [await wrap(studio, upstream.url), new AbortController()];
  const client = answeringClient("legacy", { "elicitation/create": () => new Promise(() => controller.abort()) });
  await client.connect(httpTransport("legacy", server.draft));
  await expect(
    client.callTool({ name: "close", arguments: { id: 1 } }, undefined, { signal: controller.signal }),
  ).rejects.toThrow(/abort/i);
  await expect.poll(() => upstream.requests("notifications/cancelled").length).toBe(1);
  await client.close();
});

test("an upstream that breaks fails only its own items, says why, and is never sent a call twice", async () => {
  let misbehave;
  const [broken, sound] = [
    await tickets((_request, response, body) => body?.method === "tools/call" && misbehave(response, body)),
    await tickets(),
  ];
  const server = await wrap(studio, sound.url);
  const { items } = await server.must("POST", "/mcp-apis", { source: broken.url, approve: true });
  await addItems(server, [
    {
      list: "tools",
      item: { ...items.find(({ item }) => item.name === "whoami").item, name: "bad", timeoutMs: 5_000 },
    },
  ]);
  const as = (type, response) => response.setHeader("content-type", type);
  const reply =
    (fields) =>
    (response, { id }) =>
      as("application/json", response).end(JSON.stringify({ jsonrpc: "2.0", id, ...fields }));
  const flood = (response) => as("text/event-stream", response).write(`data: ${"x".repeat(17 * 1024 * 1024)}`) || true;
  const cases = [
    [(response) => response.writeHead(502).end("<html>Bad gateway</html>"), /^The MCP server mcp-2 answered 502\.$/],
    [(response) => response.destroy(), /^The MCP server mcp-2 gave no answer\./],
    [
      (response) => as("text/event-stream", response).end("data: {broken\n\n"),
      /closed the connection\. The call may have run/,
    ],
    [(response) => as("application/json", response).end("{broken"), /not a JSON-RPC message/],
    [(response) => as("text/html", response).end("<p>"), /Unexpected content type/],
    [
      (response) => response.writeHead(307, { location: sound.url }).end(),
      /redirect to another address is not followed/,
    ],
    [reply({ result: { content: [{ type: "novel" }] } }), /Invalid result/],
    [reply({ error: { code: -32603, message: "Its own words" } }), /^Its own words$/],
    [flood, /more than the limit of 16 MiB/],
    [() => true, /longer than its limit/],
  ];
  for (const [index, [act, message]] of cases.entries()) {
    misbehave = act;
    const [bad, good] = await Promise.all([said(server.draft, "bad"), said(server.draft, "get_ticket", { id: 1 })]);
    expect([bad, good, broken.requests("tools/call").length]).toEqual([
      expect.stringMatching(message),
      expect.stringContaining("Printer"),
      index + 1,
    ]);
  }
  broken.stop();
  expect(await said(server.draft, "bad")).toMatch(/^The MCP server mcp-2 gave no answer\./);
});

test("a host that is not allowed is blocked, with or without a locked secret", async () => {
  for (const token of [undefined, TOKEN]) {
    const upstream = await tickets();
    const server = await wrap(studio, upstream.url, { token });
    await addItems(server, [], (draft) => ({ ...draft, allowedHosts: [] }));
    await callOnce(server.draft, "whoami");
    expect([(await server.lastCall()).outcome, upstream.requests("tools/call")]).toEqual(["blocked_host", []]);
  }
});

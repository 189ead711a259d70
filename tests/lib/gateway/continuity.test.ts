import { describe, expect, inject, onTestFinished, test } from "vitest";
import { codeTools, createServer } from "../../support/api";
import {
  answeringClient,
  connect,
  ERAS,
  httpTransport,
  listeningClient,
  modernCall,
  post,
  rpc,
  textOf,
} from "../../support/clients";
import { sandboxesOf } from "../../support/processes";
import { startStudio } from "../../support/studio";

const studio = inject("studio");
const saying = (word) =>
  codeTools({ say: `return "${word}";`, ask: `await ctx.elicit({ message: "?", schema: {} }); return "${word}";` });
const LISTS = ["tools/list_changed", "resources/list_changed", "prompts/list_changed"];

test("clients of both eras stay connected through a publish, an idle stop, a rollback and a restart, and hear of each new list", async () => {
  const first = await startStudio({ env: { MORTISE_SANDBOX_IDLE_SECONDS: "1" } });
  const server = await createServer(first, saying("one"));
  const live = await server.publish();
  const listeners = await Promise.all(ERAS.map((era) => listeningClient(era, httpTransport(era, live))));
  onTestFinished(() => Promise.all(listeners.map(({ client }) => client.close())));
  const said = () => Promise.all(listeners.map(async ({ client }) => textOf(await client.callTool({ name: "say" }))));
  const expectHeard = (lists) => expect.poll(() => listeners.map(({ heard }) => heard)).toEqual([lists, lists]);
  expect(await said()).toEqual(["one", "one"]);

  await server.save(saying("two"));
  await server.must("POST", "/versions");
  expect(await said()).toEqual(["two", "two"]);
  await expectHeard(LISTS);
  // An open stream keeps no sandbox running, and someone else's revoked key does not end it.
  await expect.poll(() => sandboxesOf(first)).toEqual([]);
  await server.must("DELETE", `/keys/${(await server.must("POST", "/keys", { label: "other" })).id}`);
  await server.must("PUT", "/live", { number: 1 });
  expect(await said()).toEqual(["one", "one"]);
  await expectHeard([...LISTS, ...LISTS]);

  const second = await first.restart();
  onTestFinished(() => second.remove());
  expect(await said()).toEqual(["one", "one"]);
});

describe.each(ERAS)("%s client", (era) => {
  test("answers a question across a publish, and for longer than the time limit", async () => {
    const server = await createServer(studio, saying("old"));
    await server.must("PATCH", "/settings", { timeoutMs: 1_000 });
    const client = answeringClient(era, {
      async "elicitation/create"() {
        await server.save(saying("new"));
        await server.must("POST", "/versions");
        await new Promise((resolve) => setTimeout(resolve, 1_200));
        return { action: "accept", content: {} };
      },
    });
    await client.connect(httpTransport(era, await server.publish()));
    onTestFinished(() => client.close());
    expect(textOf(await client.callTool({ name: "ask" }))).toBe("old");
  });
});

test.each(["2025-03-26", "2025-06-18", "2025-11-25"])(
  "a %s session is asked a question, and can cancel while it waits",
  async (protocolVersion) => {
    const server = await createServer(studio, saying("answered"));
    const live = await server.publish();
    const hello = await post(
      live,
      rpc("initialize", {
        protocolVersion,
        capabilities: { elicitation: {} },
        clientInfo: { name: "a", version: "1" },
      }),
    );
    expect(await hello.text()).toContain(`"protocolVersion":"${protocolVersion}"`);
    // Only this revision has batches.
    const batched = (message) => (protocolVersion === "2025-03-26" ? [message] : message);
    const send = (message) => post(live, batched(message), { "mcp-session-id": hello.headers.get("mcp-session-id") });
    async function ask(id) {
      const response = await send(rpc("tools/call", { name: "ask" }, id));
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      const next = async () => JSON.parse(/data: (.*)/.exec((await reader.read()).value)[1]);
      return { question: await next(), next, callId: response.headers.get("mortise-call-id") };
    }
    const [answered, cancelled] = [await ask(1), await ask(2)];
    await send({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 2 } });
    await send({ jsonrpc: "2.0", id: answered.question.id, result: { action: "decline" } });
    expect(await answered.next()).toMatchObject({ id: 1, result: { content: [{ text: "answered" }] } });
    expect((await server.must("GET", `/calls/${cancelled.callId}`)).outcome).toBe("cancelled");
  },
);

test("a made-up state cannot reach a version that was replaced", async () => {
  const server = await createServer(studio, saying("old"));
  const live = await server.publish();
  await modernCall(live, { name: "say" });
  await server.save(saying("new"));
  await server.must("POST", "/versions");
  const { requestState } = (await modernCall(live, { name: "ask" })).result;
  expect((await modernCall(live, { name: "ask", requestState: requestState.replace(/^2/, "1") })).error.code).toBe(
    -32602,
  );
  expect(await (await post(live, rpc("tools/call", { name: "say", requestState: "1.x" }))).text()).toContain(
    '"text":"new"',
  );
});

test("revoking a key ends its own stream", async () => {
  const server = await createServer(studio, saying("a"));
  const live = await server.publish();
  const client = await connect("modern", live);
  onTestFinished(() => client.close());
  const { closed } = await client.listen({ toolsListChanged: true });
  await server.must("DELETE", `/keys/${live.keyId}`);
  expect(await closed).toBe("remote");
});

test("long lists are paged", async () => {
  const tools = Array.from({ length: 1_500 }, (_, index) => ({
    name: `t${index}`,
    handler: { type: "text", text: "" },
  }));
  const { draft } = await createServer(studio, { tools });
  const [legacy, modern] = [await connect("legacy", draft), await connect("modern", draft)];
  onTestFinished(() => Promise.all([legacy.close(), modern.close()]));
  const first = await legacy.listTools();
  const second = await legacy.listTools({ cursor: first.nextCursor });
  expect([first.tools.length, second.tools[0].name, second.tools.length, second.nextCursor]).toEqual([
    1_000,
    "t1000",
    500,
    undefined,
  ]);
  await expect(legacy.listTools({ cursor: "made up" })).rejects.toMatchObject({ code: -32602 });
  expect((await modern.listTools()).tools).toHaveLength(1_500);
});

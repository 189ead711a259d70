import { describe, expect, inject, onTestFinished, test } from "vitest";
import { createServer } from "../support/api";
import { folder } from "../support/cli";
import { addProvider, byFirstWord, eventsOf, KINDS, TICKETS } from "../support/provider";

const studio = inject("studio");

async function setUp(definition = TICKETS, decide = byFirstWord, kind = "compatible") {
  const [provider, server] = [await addProvider(studio, kind, decide), await createServer(studio, definition)];
  onTestFinished(provider.remove);
  const post = async (route, body) => {
    const answer = await server.call("POST", route, body);
    return answer.body ?? eventsOf(answer).at(-1);
  };
  const run = (body) => post("/eval-runs", { models: [provider.model], times: 2, ...body });
  return { provider, server, run, improve: (body) => post("/improvements", body) };
}

test.each(KINDS)("a run on %s counts choices, says its cost beforehand, and runs no tool", async (kind) => {
  const { provider, server, run } = await setUp(TICKETS, byFirstWord, kind);
  const models = [provider.model, `${provider.name}/large`];
  expect(await run({ models, dryRun: true })).toEqual({ attempts: 12, requests: 12 });
  expect(provider.requests).toEqual([]);
  const { totals, usage, results, stale } = await run({ models });
  expect([totals, stale]).toEqual([{ draft: { passed: 8, failed: 4, errors: 0 } }, false]);
  expect([usage, provider.requests.length]).toEqual([{ requests: 12, inputTokens: 132, outputTokens: 84 }, 12]);
  expect(results[1].draft[models[1]].misses).toEqual([{ tool: "get_ticket", count: 2 }]);
  expect(await server.lastCall()).toBeUndefined();
});

test("wrong arguments, no call and an unwanted call each fail in their own way", async () => {
  const evals = [
    { prompt: "Show 1", tool: "get_ticket", arguments: { id: 2 } },
    { prompt: "Hi", tool: "get_ticket" },
    { prompt: "Show 3", tool: null },
  ];
  const { provider, run } = await setUp({ ...TICKETS, evals });
  expect((await run()).results.flatMap(({ draft }) => draft[provider.model].misses)).toEqual([
    { tool: "get_ticket", arguments: '{"id":1}', count: 2 },
    { tool: null, count: 2 },
    { tool: "get_ticket", count: 2 },
  ]);
});

test("the live version is tried beside a draft that differs, under a tool's old name", async () => {
  const { server, run } = await setUp();
  await server.publish();
  expect((await run()).liveVersion).toBeNull();
  const [first, ...rest] = TICKETS.tools;
  const tools = [{ ...first, name: "show", aliases: ["get_ticket"] }, ...rest];
  await server.save({ tools, evals: [{ prompt: "Show 1", tool: "show" }] });
  const passed = { passed: 2, failed: 0, errors: 0 };
  expect(await run()).toMatchObject({ liveVersion: 1, totals: { draft: passed, live: passed } });
  expect((await run({ live: false })).usage.requests).toBe(2);
});

test("a rename that keeps no alias does not count against the live version", async () => {
  const { server, run } = await setUp();
  await server.publish();
  const { rows } = await server.must("GET", "/rows");
  const { id, revision, body } = rows.find((row) => row.body.name === "get_ticket");
  const each = rows.find((row) => row.kind === "evals");
  const changes = [
    { id, kind: "tools", baseRevision: revision, body: { ...body, name: "show" } },
    { id: each.id, kind: "evals", baseRevision: each.revision, body: { ...each.body, tool: "show" } },
  ];
  await server.must("PATCH", "/rows", { changes });
  const { totals } = await run();
  expect([totals.draft.passed, totals.live.passed]).toEqual([4, 4]);
});

test("a call that the server would refuse fails, and an empty answer is no answer", async () => {
  const answers = {
    broken: { calls: [["call_tool", "{"]] },
    twin: { calls: [["call_read_only_tool", { name: "other" }]] },
    unlisted: { calls: [["other"]] },
    empty: {},
  };
  const evals = Object.keys(answers).map((prompt) => ({ prompt, tool: prompt === "empty" ? null : "other" }));
  const { run } = await setUp({ ...TICKETS, toolSearch: true, evals }, ({ prompts }) => answers[prompts[0]]);
  expect((await run({ times: 1 })).totals.draft).toEqual({ passed: 0, failed: 3, errors: 1 });
});

test("on a server that is searched, the choice is the tool that the model goes on to call", async () => {
  const { run } = await setUp({ ...TICKETS, toolSearch: true }, ({ prompts: [prompt], results }) => {
    if (prompt === "Hi" || results.length === 0) return { calls: [["search_tools", { query: prompt }]] };
    const [found] = JSON.parse(results[0]).tools;
    return found ? { calls: [["call_tool", { name: found.name, arguments: { id: 1 } }]] } : { text: "I cannot." };
  });
  expect(await run({ times: 1, dryRun: true })).toEqual({ attempts: 3, requests: 9 });
  const { results, usage } = await run({ times: 1 });
  expect(results.map(({ draft }) => Object.values(draft)[0].misses[0]?.tool)).toEqual([
    undefined,
    null,
    "search_tools",
  ]);
  expect(usage.requests).toBe(7);
});

test("a provider's failures are no failures of the tools, and one that keeps failing is left alone", async () => {
  let decide = byFirstWord;
  const { provider, server, run } = await setUp(TICKETS, (asked) => decide(asked));
  let limited = 2;
  decide = (asked) => (limited-- > 0 ? { status: 429 } : byFirstWord(asked));
  expect((await run()).totals.draft).toEqual({ passed: 4, failed: 2, errors: 0 });
  decide = (asked) => (asked.prompts[0] === "Hi" ? { status: 400 } : byFirstWord(asked));
  const partial = await run();
  expect(partial.totals.draft).toEqual({ passed: 2, failed: 2, errors: 2 });
  expect(partial.results[2].draft[provider.model].error).toMatch(/refused the request/);

  decide = () => ({ status: 401 });
  provider.requests.length = 0;
  expect(await run({ times: 20 })).toMatchObject({
    type: "error",
    message: expect.stringMatching(/refused the studio's key/),
  });
  expect(provider.requests.length).toBeLessThanOrEqual(4);
  expect((await server.must("GET", "/eval-runs")).last.at).toBe(partial.at);
});

test("a run that is too large, a second run and a malformed eval are refused", async () => {
  const evals = Array.from({ length: 101 }, (_, index) => ({ prompt: `Show ${index}` }));
  const { provider, server, run } = await setUp({ ...TICKETS, evals }, () => ({ text: "…", ending: "hang" }));
  expect((await run({ times: 20 })).error.message).toMatch(/^That would make 2,020 requests/);
  const first = run();
  await expect.poll(() => provider.requests.length).toBe(4);
  expect((await run()).error.message).toBe("This server's evals are running already.");
  provider.stop();
  expect((await first).type).toBe("error");
  for (const bad of [{ prompt: " " }, { prompt: "a", arguments: { id: 1 } }, { prompt: "a", expect: "b" }])
    await expect(server.save({ evals: [bad] })).rejects.toThrow(/422/);
});

test("a review shows the last result and whether it is stale, and a publish is not stopped by it", async () => {
  const { server, run } = await setUp();
  const shown = async () => (await server.must("POST", "/reviews")).evals;
  expect(await shown()).toBeNull();
  await run();
  expect(await shown()).toMatchObject({ passed: 4, failed: 2, stale: false });
  await server.must("POST", "/versions", {});
  const withLast = (change) => ({ ...TICKETS, tools: TICKETS.tools.with(2, { ...TICKETS.tools[2], ...change }) });
  await server.save(withLast({ handler: { type: "text", text: "Rain" } }));
  expect((await shown()).stale).toBe(false);
  await server.save(withLast({ description: "The weather." }));
  expect((await shown()).stale).toBe(true);

  await server.save({ ...TICKETS, evals: [{ prompt: "Hi", tool: "gone" }] });
  expect([(await shown()).stale, (await server.must("GET", "/versions")).draft.edited]).toEqual([true, false]);
  expect((await server.problems()).map(({ path }) => path)).toEqual(["/evals/0/tool"]);
  await server.must("POST", "/versions/1/restore?keepTests=true");
  expect((await server.must("GET", "")).evals).toEqual(TICKETS.evals);
});

describe("improving", () => {
  test.each(KINDS)("on %s rewords only confused tools, measures that, and changes nothing", async (kind) => {
    const { provider, server, run, improve } = await setUp(TICKETS, byFirstWord, kind);
    expect((await improve()).error.code).toBe("conflict");
    await run();
    const draft = await server.must("GET", "");
    expect(await improve({ dryRun: true })).toEqual({ attempts: 6, requests: 7 });
    expect(await improve()).toMatchObject({
      changes: [
        {
          before: { name: "other", description: "Does it." },
          after: { name: "close_ticket", description: "Close a ticket." },
        },
      ],
      before: { passed: 4, failed: 2 },
      after: { passed: 6, failed: 0 },
      usage: { requests: 7 },
    });
    expect(JSON.parse(provider.requests[6].prompts[0]).mistakes).toEqual([
      { prompt: "Close 2", expected: "other", chosen: ["get_ticket"] },
    ]);
    expect(await server.must("GET", "")).toEqual(draft);
    expect((await server.must("GET", "/eval-runs")).last.totals.draft.failed).toBe(2);
  });

  test("keeps a tool's name if the proposed one is taken or not valid, and says when nothing came", async () => {
    let tools = [
      { tool: "other", name: "unrelated", description: "Close one." },
      { tool: "get_ticket", name: "two words", description: "Show one." },
    ];
    const decide = (asked) =>
      asked.tools[0].name === "propose" ? { calls: [["propose", { tools }]] } : byFirstWord(asked);
    const { run, improve } = await setUp(TICKETS, decide);
    await run();
    expect((await improve()).changes.map(({ after }) => after.name)).toEqual(["get_ticket", "other"]);
    tools = "nonsense";
    expect((await improve()).message).toMatch(/proposed no change that can be used/);
  });
});

test("mortise eval fails below its minimum, and a folder has a file for each eval", async () => {
  const [{ provider, server }, { mortise, read, write }] = [await setUp(), folder()];
  await mortise("pull", server.name, ".", "--layout", "review");
  expect(JSON.parse(read("evals/Show_1.json"))).toEqual(TICKETS.evals[0]);
  const run = (...flags) => mortise("eval", "--model", provider.model, "--times", "1", ...flags);
  expect(await run("--dry-run")).toBe("0 This makes 3 requests.\n");
  const printed = await run();
  expect(printed).toMatch(/^1 Show 1 → get_ticket/);
  expect(printed).toContain(`Close 2 → other\n  ${provider.model}: 0 of 1 (0%), chose get_ticket\n`);
  expect(printed).toContain("The draft passed 2 of 3 (66%).\n3 requests, 33 tokens in, 21 out.");
  expect(await run("--min", "60", "--json")).toMatch(/^0 \{/);
  expect(await run("--min", "0.9")).toBe("1 --min takes a percentage, such as 90.\n");

  write("evals/Close_2.json", JSON.stringify({ prompt: "Close 2", tool: "get_ticket" }));
  expect(await run()).toMatch(/^1 The evals run on the studio's draft, which differs/);
  await mortise("push");
  expect(await run()).toMatch(/^0 /);
  expect(await mortise("diff")).toMatch(/^0 /);
});

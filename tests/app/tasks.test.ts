import { setTimeout as sleep } from "node:timers/promises";
import { TasksClientExtension } from "@modelcontextprotocol/client/ext/tasks";
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { api, codeTools, createServer } from "../support/api";
import {
  answeringClient,
  callOnce,
  connect,
  ERAS,
  httpTransport,
  newClient,
  textOf,
  toolReply,
} from "../support/clients";
import { exported, listening, stdioTransport, unpacked } from "../support/exported";
import { grantFor } from "../support/grants";
import { loopbackServer } from "../support/loopback";
import { signedInPerson } from "../support/people";
import { removeDir, startStudio, storedText } from "../support/studio";
import { gatedTools, gates, SLEEP, taskClient } from "../support/tasks";

const ask = (key) =>
  `ctx.elicit({ key: "${key}", message: "${key}?", schema: { properties: { word: { type: "string" } }, required: ["word"] } })`;
const accept = (word) => ({ action: "accept", content: { word } });
const counted = { type: "object", properties: { ms: { type: "integer" } } };

const definition = codeTools({
  slow: {
    source: `ctx.progress(1, 4, "Begun"); ${SLEEP} return { slept: args.ms };`,
    task: {},
    timeoutMs: 60_000,
    inputSchema: counted,
  },
  polled: {
    source: `${SLEEP} return { slept: args.ms };`,
    task: { poll: true },
    timeoutMs: 60_000,
    outputSchema: { type: "object", required: ["slept"] },
  },
  asking: {
    source: `const [a, b] = await Promise.all([${ask("a")}, ${ask("b")}]); return a.content.word + b.content.word;`,
    task: { poll: true },
  },
  first: {
    source: `const { content } = await ${ask("a")}; await ctx.startTask(); return content.word;`,
    task: { askFirst: true },
  },
  confirmed: { source: 'return "Ran";', task: {}, confirm: "Go on?" },
  needed: { source: 'throw new Error("It broke");', task: { required: true } },
  late: { source: SLEEP, task: {}, timeoutMs: 300 },
  brief: { source: SLEEP, timeoutMs: 50 },
  chained: 'return ctx.call("needed").catch((error) => error.message);',
});

describe.each(["hosted", "exported"])("a task that is %s", (target) => {
  let endpoint, tasks, installed;
  beforeAll(async () => {
    const server = await createServer(inject("studio"), definition);
    endpoint = await server.publish();
    if (target === "exported") {
      installed = unpacked(await exported(server, "format=npm"));
      endpoint = await listening([installed.command, "--http", "--port", "0"], { HOME: installed.dir });
    }
    tasks = taskClient(endpoint);
  });
  afterAll(async () => {
    await endpoint.stop?.();
    if (installed) removeDir(installed.dir);
  });

  test("runs for the official client, which also gets it over stdio from an export", async () => {
    const extension = new TasksClientExtension();
    const client = newClient("modern", { extensions: [extension] });
    await client.connect(
      installed
        ? stdioTransport("modern", installed.command, { HOME: installed.dir })
        : httpTransport("modern", endpoint),
    );
    onTestFinished(() => client.close());
    expect(client.getServerCapabilities().extensions).toEqual({ "io.modelcontextprotocol/tasks": {} });
    const { task } = await extension.callTool({ name: "slow", arguments: { ms: 10 } });
    expect((await extension.waitFor(task.taskId)).result.structuredContent).toEqual({ slept: 10 });
  });

  test("shows its progress, and can be cancelled", async () => {
    const taskId = await tasks.start("slow", { ms: 50_000 });
    await tasks.until(taskId, { status: "working", statusMessage: "1 of 4: Begun" });
    await tasks.send("tasks/cancel", { taskId });
    expect(await tasks.get(taskId)).toMatchObject({ status: "cancelled", statusMessage: "Its caller cancelled it." });
  });

  test("asks two questions together, takes the answers one by one, and asks again after a wrong one", async () => {
    const taskId = await tasks.start("asking");
    const answer = (inputResponses) => tasks.send("tasks/update", { taskId, inputResponses });
    expect(Object.keys((await tasks.until(taskId, "input_required")).inputRequests)).toEqual(["a", "b"]);
    expect((await answer({ a: { action: "maybe" } })).error.code).toBe(-32_602);
    await answer({ a: accept("x"), unknown: accept("?") });
    expect(Object.keys((await tasks.get(taskId)).inputRequests)).toEqual(["b"]);
    await answer({ b: { action: "accept", content: {} } });
    await tasks.until(taskId, { inputRequests: { "b.3": { params: { message: "b?" } } } });
    await answer({ "b.3": accept("y") });
    expect(textOf((await tasks.until(taskId, "completed")).result)).toBe("xy");
  });

  test.each([
    ["first", "hello"],
    ["confirmed", "Ran"],
  ])("%s asks before it becomes one, and is not asked again", async (name, said) => {
    const { result } = await tasks.send("tools/call", { name });
    const [key] = Object.keys(result.inputRequests);
    const second = await tasks.send("tools/call", {
      name,
      requestState: result.requestState,
      inputResponses: { [key]: accept("hello") },
    });
    expect(textOf((await tasks.until(second.result.taskId, "completed")).result)).toBe(said);
  });

  test("is not made for bad arguments, and tells a handler's error from a time limit", async () => {
    expect((await tasks.send("tools/call", { name: "slow", arguments: { ms: "x" } })).result.isError).toBe(true);
    await tasks.until(await tasks.start("needed"), {
      status: "completed",
      result: { isError: true, content: [{ text: "It broke" }] },
    });
    await tasks.until(await tasks.start("late", { ms: 50_000 }), {
      status: "failed",
      error: { code: -32_603, message: "The task did not finish within its time limit of 0.3 s." },
    });
    for (const taskId of ["0".repeat(36), "../store", "\u00e9"])
      expect((await tasks.send("tasks/get", { taskId })).error.code).toBeOneOf([-32_602, -32_020]);
  });

  test("is waited for by a client without the extension, unless it is required", async () => {
    expect((await callOnce(endpoint, "slow", { ms: 10 })).structuredContent).toEqual({ slept: 10 });
    expect((await toolReply(endpoint, "needed")).error).toMatchObject({
      code: -32_021,
      data: { requiredCapabilities: { extensions: {} } },
    });
    expect(textOf(await callOnce(endpoint, "chained"))).toBe("It broke");
    expect(textOf(await callOnce(endpoint, "brief", { ms: 50_000 }))).toContain("its limit of 0.05 s");
  });

  test.each(ERAS)("is polled by a %s client through an ordinary tool, which passes its questions on", async (era) => {
    const client = answeringClient(era, { "elicitation/create": ({ message }) => accept(message) });
    await client.connect(httpTransport(era, endpoint));
    onTestFinished(() => client.close());
    const call = (name, args) => client.callTool({ name, arguments: args });
    expect((await client.listTools()).tools.at(-1).name).toBe("check_background_task");
    expect((await call("polled", { ms: 1 })).structuredContent).toEqual({ slept: 1 });
    const [slow, stopped, asking] = await Promise.all([
      call("polled", { ms: 4_500 }),
      call("polled", { ms: 50_000 }),
      call("asking", {}),
    ]);
    const check = ({ structuredContent: { id } }, more) => call("check_background_task", { id, ...more });
    expect(textOf(slow)).toContain(`Call check_background_task with {"id":"${slow.structuredContent.id}"}`);
    expect((await check(slow)).structuredContent).toEqual({ slept: 4_500 });
    expect(textOf(await check(asking))).toBe("a?b?");
    expect((await check(stopped, { cancel: true })).structuredContent.status).toBe("cancelled");
    expect(textOf(await call("check_background_task", { id: "made up" }))).toContain("You have no task with this id");
  });
});

describe("in a studio", () => {
  let studio;
  beforeAll(async () => {
    studio = await startStudio();
  });
  afterAll(() => studio.remove());

  async function published(settings = {}, fields = {}) {
    const gate = gates();
    const upstream = await loopbackServer(gate.respond);
    const version = (word) => {
      const { tools, files } = gatedTools(upstream.url, word);
      return { tools: tools.map((tool) => ({ ...tool, ...fields })), files, allowedHosts: [upstream.host] };
    };
    const server = await createServer(studio, version("v1"));
    await server.must("PATCH", "/settings", { privateNetwork: true, ...settings });
    const key = await server.publish();
    const atGate = async (tasks, job, tool = "plain") => {
      const id = await tasks.start(tool, { job });
      await expect.poll(() => gate.waiting(job)).toBe(1);
      return id;
    };
    return { server, key, gate, version, atGate, tasks: taskClient(key) };
  }

  test("a task finishes on its own version, past the server's time limit and a publish that removes its tool", async () => {
    const { server, gate, tasks, atGate } = await published({ timeoutMs: 1_000 });
    const id = await atGate(tasks, "private-job");
    await server.save(codeTools({ other: "for (;;);" }));
    expect(textOf(await callOnce(await server.publish(), "other"))).toContain("stopped responding");
    gate.open("private-job");
    expect(textOf((await tasks.until(id, "completed")).result)).toBe("private-job v1");
    const { calls } = await server.must("GET", "/calls?name=plain");
    expect(calls.map(({ outcome, task, version }) => [outcome, task, version])).toEqual([
      ["ok", id, 1],
      ["started", id, 1],
    ]);
    expect(await server.must("GET", `/tasks/${id}`)).toMatchObject({
      status: "completed",
      tool: "plain",
      callIds: [calls[0].id],
    });
  });

  test.each(ERAS)("a %s client can still poll for it after a publish that leaves no polled tool", async (era) => {
    const { server, key, gate, tasks, atGate } = await published();
    const id = await atGate(tasks, "a", "resumed");
    await server.save(codeTools({ other: "return 1;" }));
    await server.publish();
    gate.open("a");
    const client = await connect(era, key);
    onTestFinished(() => client.close());
    expect(textOf(await client.callTool({ name: "check_background_task", arguments: { id } }))).toBe("a v1");
  });

  test("a cancel stops one that loops for ever, and lets one that resumes clean up", async () => {
    const gate = gates();
    const upstream = await loopbackServer(gate.respond);
    const tell = (what, options = "{}") => `fetch("${upstream.url}/job/${what}", ${options}).then(() => 1)`;
    const tools = codeTools({
      tidy: {
        source: `try { await ctx.once("wait", () => ${tell("gate", "{ signal: ctx.signal }")}); } finally { await ${tell("cleanup")}; }`,
        task: { resume: true },
      },
      loops: { source: `await ${tell("loop")}; for (;;);`, task: {}, timeoutMs: 600_000 },
      quick: { source: 'throw new Error("No");', task: { resume: true }, timeoutMs: 600_000 },
    });
    const server = await createServer(studio, { ...tools, allowedHosts: [upstream.host] });
    await server.must("PATCH", "/settings", { privateNetwork: true });
    const tasks = taskClient(await server.publish());
    for (const [tool, begun] of [
      ["tidy", "gate"],
      ["loops", "loop"],
    ]) {
      const taskId = await tasks.start(tool);
      await expect.poll(() => gate.count("job", begun)).toBe(1);
      // The loop begins as soon as its request has been answered.
      await sleep(300);
      await tasks.send("tasks/cancel", { taskId });
      await expect.poll(() => gate.count("job", "cleanup")).toBe(1);
    }
    const id = await tasks.start("quick");
    await tasks.until(id, { status: "completed", result: { isError: true } }, 30_000);
    expect((await server.must("GET", `/tasks/${id}`)).reason).toBe("The tool gave an error.");
  });

  test("it belongs to its caller and its endpoint, and is stored encrypted", async () => {
    const { server, tasks, atGate } = await published({ logPayloads: false });
    const id = await atGate(tasks, "very-private-job");
    const { key } = await server.must("POST", "/keys", { label: "other", tools: ["resumed"] });
    const other = { url: server.url, token: key };
    for (const stranger of [other, server.draft])
      for (const method of ["tasks/get", "tasks/cancel"])
        expect((await taskClient(stranger).send(method, { taskId: id })).error.code).toBe(-32_602);
    expect(textOf(await callOnce(other, "check_background_task", { id }))).toContain("no task with this id");
    expect((await tasks.get(id)).status).toBe("working");
    expect(await storedText(studio)).not.toContain("very-private-job");
  });

  test("an editor sees it and cancels it, and its handler is stopped", async () => {
    const { server, gate, tasks, atGate } = await published();
    const id = await atGate(tasks, "a");
    const listed = async () => (await server.must("GET", "/tasks")).tasks;
    await expect
      .poll(listed)
      .toMatchObject([{ id, status: "working", progress: { progress: 1, total: 2 }, caller: { name: "test" } }]);
    expect((await (await createServer(studio)).call("POST", `/tasks/${id}/cancel`)).status).toBe(404);
    expect((await server.must("POST", `/tasks/${id}/cancel`)).status).toBe("cancelled");
    await expect.poll(() => gate.waiting("a")).toBe(0);
    expect((await tasks.get(id)).statusMessage).toBe("An editor of the server cancelled it.");
  });

  test.each([
    ["a revoked key", ({ server, key }) => server.must("DELETE", `/keys/${key.keyId}`), false],
    ["a pause", ({ server }) => server.must("PATCH", "/settings", { paused: true }), false],
    ["a suspension", (_, { id }) => api(studio, "PATCH", `/people/${id}`, { suspended: true }), true],
    ["a removal", (_, { id }) => api(studio, "DELETE", `/people/${id}`), true],
    ["leaving its tool's group", (_, { id }) => api(studio, "PATCH", `/people/${id}`, { groups: [] }), true],
    [
      "a revoked grant",
      async (_, { call }) => call("DELETE", `/me/grants/${(await call("GET", "/me/grants")).body.grants[0].id}`),
      true,
    ],
  ])("%s ends it", async (_what, revoke, byPerson) => {
    const made = await published({ access: "oauth" }, byPerson ? { groups: ["staff"] } : {});
    const person = byPerson && (await signedInPerson(studio, "member"));
    if (person) await api(studio, "PATCH", `/people/${person.id}`, { groups: ["staff"] });
    const id = await made.atGate(
      person ? taskClient(await grantFor(studio, made.server, person)) : made.tasks,
      "a",
      "resumed",
    );
    await revoke(made, person);
    await expect.poll(() => made.server.must("GET", `/tasks/${id}`)).toMatchObject({ status: "cancelled" });
    await expect.poll(() => made.gate.waiting("a")).toBe(0);
  });

  test("one caller can have fifty unfinished, and another is not held up by those", async () => {
    const { server, gate, tasks } = await published();
    await Promise.all(Array.from({ length: 50 }, (_, job) => tasks.start("plain", { job })));
    const { result } = await tasks.send("tools/call", { name: "plain", arguments: { job: "more" } });
    expect([result.isError, textOf(result)]).toEqual([true, expect.stringContaining("You have 50 unfinished tasks")]);
    gate.open("other");
    const other = { url: server.url, token: (await server.must("POST", "/keys", { label: "other" })).key };
    expect(textOf(await callOnce(other, "resumed", { job: "other" }))).toBe("other v1");
    await server.must("DELETE", "");
    await expect.poll(() => gate.waiting("7")).toBe(0);
  });

  test("a crash of its sandbox fails it or, with resume, runs it again a few times", async () => {
    const { tools, files } = codeTools({
      plain: { source: "Deno.exit(1);", task: {} },
      resumed: { source: "Deno.exit(1);", task: { resume: true } },
    });
    const tasks = taskClient(await (await createServer(studio, { tools, files })).publish());
    await tasks.until(await tasks.start("plain"), {
      status: "failed",
      statusMessage: expect.stringContaining("may have done part"),
    });
    await tasks.until(await tasks.start("resumed"), {
      status: "failed",
      statusMessage: expect.stringContaining("5 times in a row"),
    });
  });

  test("Problems names a time limit that needs a task, and a tool that has the polling tool's name", async () => {
    const server = await createServer(
      studio,
      codeTools({
        long: { source: "", timeoutMs: 3_600_000 },
        check_background_task: { source: "", task: { poll: true } },
      }),
    );
    const problems = await server.problems();
    expect(problems.filter(({ severity }) => severity === "error").map(({ path }) => path)).toEqual([
      "/tools/0/timeoutMs",
      "/tools/1/name",
    ]);
    expect(
      (
        await server.call("PUT", "/tools/long", {
          name: "long",
          timeoutMs: 86_400_001,
          handler: { type: "text", text: "" },
        })
      ).text,
    ).toContain("24 hours");
  });

  test("a server with no task declares no extension", async () => {
    const client = await connect("modern", await (await createServer(studio, codeTools({ one: "" }))).publish());
    expect(client.getServerCapabilities().extensions).toBeUndefined();
    await client.close();
  });
});

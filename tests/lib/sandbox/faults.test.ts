import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { codeTools, createServer } from "../../support/api";
import { callOnce, connect, ERAS, post, rpc, textOf } from "../../support/clients";
import { loopbackServer } from "../../support/loopback";
import { isRunning, sandboxesOf } from "../../support/processes";
import { startStudio } from "../../support/studio";

const tools = codeTools({
  pid: "return { pid: Deno.pid };",
  spin: 'console.log("about to spin"); while (true) {}',
  spin_later: "setTimeout(() => { while (true) {} }, 100);",
  hang: "await new Promise(() => {});",
  exit: "if (args.url) await fetch(args.url); process.exit(3);",
  heap: "const kept = []; while (true) kept.push(new Array(1e6).fill(kept.length));",
  buffers: `globalThis.kept = [];
    while (true) { kept.push(new Uint8Array(1 << 24).fill(1)); await new Promise((done) => setTimeout(done, 30)); }`,
  flood: 'for (let i = 0; i < 200_000; i++) console.log("line", i); return "done";',
  stray: 'setTimeout(() => { throw new Error("from a timer"); }); return "done";',
  held: "await fetch(args.url); return { pid: Deno.pid };",
});

const pidOf = async (endpoint) => (await callOnce(endpoint, "pid")).structuredContent.pid;

describe("a misbehaving handler", () => {
  let studio;
  let neighbour;

  beforeAll(async () => {
    studio = await startStudio({ env: { MORTISE_SANDBOX_MEMORY_MB: "256" } });
    neighbour = await (await createServer(studio, tools)).publish();
  });
  afterAll(() => studio.remove());

  /** Calls the neighbour and the studio for as long as `work` takes. */
  async function whileOthersAnswer(work) {
    const before = await pidOf(neighbour);
    let working = true;
    const done = work.finally(() => {
      working = false;
    });
    do {
      expect(await pidOf(neighbour)).toBe(before);
      expect((await fetch(`${studio.url}/healthz`)).status).toBe(200);
      await new Promise((resolve) => setTimeout(resolve, 50));
    } while (working);
    return done;
  }

  test.each([
    ["spin", "modern", 500, "timeout", /stopped responding .* 0\.5 s.* endless loop/],
    ["spin", "legacy", 500, "timeout", /stopped responding/],
    ["heap", "modern", 30_000, "out_of_memory", /more than its 256 MB of memory/],
    ["buffers", "legacy", 30_000, "out_of_memory", /more than its 256 MB of memory/],
    ["exit", "modern", 30_000, "crashed", /exited with code 3/],
  ])(
    "%s (%s client) is ended with a clear error, and the next call works",
    async (name, era, timeoutMs, outcome, message) => {
      const server = await createServer(studio, tools);
      await server.must("PATCH", "/settings", { timeoutMs });
      const live = await server.publish();
      const pid = await pidOf(live);
      const client = await connect(era, live);
      onTestFinished(() => client.close());

      const result = await whileOthersAnswer(client.callTool({ name }));
      expect(result.isError).toBe(true);
      expect(textOf(result)).toMatch(message);
      const console = name === "spin" ? [{ level: "log", text: "about to spin" }] : [];
      expect(await server.lastCall()).toMatchObject({ name, outcome, console });
      expect(isRunning(pid)).toBe(false);
      expect((await client.callTool({ name: "pid" })).structuredContent.pid).not.toBe(pid);
    },
  );

  test("one that never answers times out, and costs its server nothing", async () => {
    const server = await createServer(studio, tools);
    await server.must("PATCH", "/settings", { timeoutMs: 300 });
    const pid = await pidOf(server.draft);
    expect(textOf(await callOnce(server.draft, "hang"))).toBe("The call took longer than its limit of 0.3 s.");
    expect(await pidOf(server.draft)).toBe(pid);
  });

  test.each(ERAS)("a call whose sandbox died is not repeated (%s client)", async (era) => {
    const upstream = await loopbackServer();
    const server = await createServer(studio, { ...tools, allowedHosts: [upstream.host] });
    await server.must("PATCH", "/settings", { privateNetwork: true });
    const client = await connect(era, server.draft);
    onTestFinished(() => client.close());
    expect((await client.callTool({ name: "exit", arguments: { url: upstream.url } })).isError).toBe(true);
    await client.callTool({ name: "pid" });
    expect(upstream.requests).toHaveLength(1);
  });

  test("a console flood is cut short, and a stray error is logged and survived", async () => {
    const server = await createServer(studio, tools);
    const pid = await pidOf(server.draft);
    expect(textOf(await callOnce(server.draft, "flood"))).toBe("done");
    await expect.poll(async () => (await server.lastCall()).console.length).toBe(201);
    await callOnce(server.draft, "stray");
    await expect.poll(async () => (await server.must("GET", "/console")).lines.at(-1)?.text).toMatch(/from a timer/);
    expect(await pidOf(server.draft)).toBe(pid);
  });
});

describe("a sandbox's life", () => {
  async function ownStudio(env) {
    const studio = await startStudio({ env });
    onTestFinished(() => studio.remove());
    return studio;
  }

  /** A call that stays in flight until `release`. */
  async function heldCall(studio) {
    const responses = [];
    const upstream = await loopbackServer((_request, response) => responses.push(response));
    const server = await createServer(studio, { ...tools, allowedHosts: [upstream.host] });
    await server.must("PATCH", "/settings", { privateNetwork: true });
    const result = callOnce(server.draft, "held", { url: upstream.url });
    await expect.poll(() => responses.length).toBe(1);
    return { server, result, release: () => responses[0].end() };
  }

  test("it starts on demand and stops when idle, and a connected client does not notice", async () => {
    const studio = await ownStudio({ MORTISE_SANDBOX_IDLE_SECONDS: "2" });
    const live = await (await createServer(studio, tools)).publish();
    expect(sandboxesOf(studio)).toEqual([]);
    const client = await connect("legacy", live);
    onTestFinished(() => client.close());
    const { pid } = (await client.callTool({ name: "pid" })).structuredContent;
    expect(sandboxesOf(studio)).toMatchObject([{ pid }]);
    await expect.poll(() => sandboxesOf(studio)).toEqual([]);
    expect((await client.callTool({ name: "pid" })).structuredContent.pid).not.toBe(pid);
  });

  test("at the limit an idle one makes room, and a busy one means 503", async () => {
    const studio = await ownStudio({ MORTISE_MAX_SANDBOXES: "1" });
    const other = await createServer(studio, tools);
    const idle = await pidOf(other.draft);
    const { result, release } = await heldCall(studio);
    expect(isRunning(idle)).toBe(false);
    const refused = await post(other.draft, rpc("tools/list"));
    expect([refused.status, refused.headers.get("retry-after")]).toEqual([503, "1"]);
    release();
    expect((await result).isError).toBeUndefined();
    expect(await pidOf(other.draft)).toBeTypeOf("number");
  });

  test("SIGTERM lets a call finish, logs it, and leaves no process", async () => {
    const studio = await startStudio();
    const { server, result, release } = await heldCall(studio);
    const stopped = studio.stop();
    await expect
      .poll(() =>
        fetch(`${studio.url}/healthz`).then(
          () => "open",
          () => "closed",
        ),
      )
      .toBe("closed");
    release();
    const { pid } = (await result).structuredContent;
    expect(await stopped).toBe(0);
    expect(isRunning(pid)).toBe(false);
    const again = await studio.restart();
    onTestFinished(() => again.remove());
    expect(await server.lastCall()).toMatchObject({ name: "held", outcome: "ok" });
  });

  test("a killed studio takes its sandboxes with it", async () => {
    const studio = await ownStudio();
    const server = await createServer(studio, tools);
    const pid = await pidOf(server.draft);
    // Only Linux can end a spinning one. Elsewhere a sandbox exits when it sees its connection close.
    if (process.platform === "linux") await callOnce(server.draft, "spin_later");
    await new Promise((resolve) => setTimeout(resolve, 300));
    await studio.stop("SIGKILL");
    await expect.poll(() => isRunning(pid)).toBe(false);
  });
});

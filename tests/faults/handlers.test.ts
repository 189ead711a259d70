import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { codeTools, createServer } from "../support/api";
import { callOnce, connect, ERAS, modernCall, post, rpc, textOf } from "../support/clients";
import { loopbackServer } from "../support/loopback";
import { isRunning, sandboxesOf } from "../support/processes";
import { rounds } from "../support/rounds";
import { startStudio } from "../support/studio";

const BLOCK = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);";
const tools = codeTools({
  // Its socket tells one sandbox from another. Inside bubblewrap, every process id is 1.
  life: "return Deno.args.at(-1);",
  spin: 'console.log("about to spin"); while (true) {}',
  // These two hold the thread as a loop does, and leave the core to other tests.
  block: `console.log("about to spin"); ${BLOCK}`,
  block_later: `setTimeout(() => { ${BLOCK} }, 100);`,
  hang: "await new Promise(() => {});",
  exit: "if (args.url) await fetch(args.url); process.exit(3);",
  heap: "const kept = []; while (true) kept.push(new Array(1e6).fill(kept.length));",
  buffers: `globalThis.kept = [];
    while (true) { kept.push(new Uint8Array(1 << 24).fill(1)); await new Promise((done) => setTimeout(done, 30)); }`,
  hoard_later: "setTimeout(() => { globalThis.kept = new Uint8Array(300 << 20).fill(1); }, 5_000);",
  flood: 'for (let i = 0; i < 200_000; i++) console.log("line", i); return "done";',
  stray: 'setTimeout(() => { throw new Error("from a timer"); }); return "done";',
  rejects: 'Promise.reject(new Error("nobody awaits this")); return "done";',
  burst: "globalThis.kept = new Uint8Array(2 ** 31).fill(1);",
  held: 'await fetch(args.url); return "done";',
});

const lifeOf = async (endpoint) => textOf(await callOnce(endpoint, "life"));

async function pidOf(studio, endpoint) {
  const socket = await lifeOf(endpoint);
  return sandboxesOf(studio).find(({ args }) => args.endsWith(socket)).pid;
}

describe("a misbehaving handler", () => {
  let studio;
  let neighbour;

  beforeAll(async () => {
    studio = await startStudio({ env: { MORTISE_SANDBOX_MEMORY_MB: "256" } });
    neighbour = (await published(tools, { callsPerMinute: 0 })).live;
    await lifeOf(neighbour);
  });
  afterAll(() => studio.remove());

  /** Calls the neighbour and the studio for as long as `work` takes. */
  async function whileOthersAnswer(work) {
    const before = await lifeOf(neighbour);
    let working = true;
    const done = work().finally(() => {
      working = false;
    });
    do {
      expect(await lifeOf(neighbour)).toBe(before);
      expect((await fetch(`${studio.url}/healthz`)).status).toBe(200);
      await new Promise((resolve) => setTimeout(resolve, 50));
    } while (working);
    return done;
  }

  async function published(definition, settings = {}) {
    const server = await createServer(studio, definition);
    await server.must("PATCH", "/settings", settings);
    return { server, live: await server.publish() };
  }

  test.each([
    ["spin", "modern", 500, "timeout", /stopped responding .* 0\.5 s.* endless loop/],
    ["block", "legacy", 500, "timeout", /stopped responding/],
    ["heap", "modern", 30_000, "out_of_memory", /more than its 256 MB of memory/],
    ["buffers", "legacy", 30_000, "out_of_memory", /more than its 256 MB of memory/],
    ["exit", "modern", 30_000, "crashed", /exited with code 3/],
  ])(
    "%s (%s client) is ended with a clear error, and the next call works",
    async (name, era, timeoutMs, outcome, message) => {
      const { server, live } = await published(tools, { timeoutMs });
      for (let round = 0; round < rounds(1, 10); round++) {
        const pid = await pidOf(studio, live);
        const client = await connect(era, live);
        onTestFinished(() => client.close());
        const result = await whileOthersAnswer(() => client.callTool({ name }));
        expect(result.isError).toBe(true);
        expect(textOf(result)).toMatch(message);
        const console = outcome === "timeout" ? [{ level: "log", text: "about to spin" }] : [];
        expect(await server.lastCall()).toMatchObject({ name, outcome, console });
        expect(isRunning(pid)).toBe(false);
      }
      expect(isRunning(await pidOf(studio, live))).toBe(true);
    },
  );

  test.runIf(process.platform === "linux")("one allocation far past the limit is refused at once", async () => {
    const { live } = await published(tools);
    const life = await lifeOf(live);
    expect(textOf(await whileOthersAnswer(() => callOnce(live, "burst")))).toBe("The server ran out of memory.");
    expect(await lifeOf(live)).toBe(life);
  });

  test("one that blocks or hoards when it has no call is ended too", async () => {
    const pids = [];
    for (const name of ["block_later", "hoard_later"]) {
      const { live } = await published(tools, { timeoutMs: 500 });
      pids.push(await pidOf(studio, live));
      await callOnce(live, name);
    }
    await expect.poll(() => pids.filter(isRunning), { interval: 250, timeout: 30_000 }).toEqual([]);
  });

  test("one that never answers times out, and costs its server nothing", async () => {
    const { live } = await published(tools, { timeoutMs: 300 });
    const life = await lifeOf(live);
    const result = await whileOthersAnswer(() => callOnce(live, "hang"));
    expect(textOf(result)).toBe("The call took longer than its limit of 0.3 s.");
    expect(await lifeOf(live)).toBe(life);
  });

  test.each([
    ['throw new Error("broken at load")', /broken at load/],
    ["process.exit(4)", /exited with code 4/],
  ])("one that does %s at every load fails each call, until that is put right", async (failure, message) => {
    const source = `if (process.env.BROKEN) ${failure}; export default () => "loaded";`;
    const env = [{ name: "BROKEN", default: "" }];
    const { server, live } = await published({ ...codeTools({ loads: source }), env });
    const others = sandboxesOf(studio).length;
    await server.must("PUT", "/env/BROKEN", { value: "yes" });
    await whileOthersAnswer(async () => {
      for (let round = 0; round < rounds(3, 50); round++) {
        const results = await Promise.all([1, 2, 3].map(() => modernCall(live, { name: "loads" })));
        for (const { result } of results) expect(textOf(result)).toMatch(message);
      }
    });
    expect(sandboxesOf(studio).length).toBeLessThanOrEqual(others + 1);
    await server.must("DELETE", "/env/BROKEN");
    expect(textOf(await callOnce(live, "loads"))).toBe("loaded");
  });

  test.each(ERAS)("a call whose sandbox died is not repeated (%s client)", async (era) => {
    const upstream = await loopbackServer();
    const server = await createServer(studio, { ...tools, allowedHosts: [upstream.host] });
    await server.must("PATCH", "/settings", { privateNetwork: true });
    const client = await connect(era, server.draft);
    onTestFinished(() => client.close());
    expect((await client.callTool({ name: "exit", arguments: { url: upstream.url } })).isError).toBe(true);
    await client.callTool({ name: "life" });
    expect(upstream.requests).toHaveLength(1);
  });

  test("a console flood is cut short", async () => {
    const { server, live } = await published(tools);
    expect(textOf(await whileOthersAnswer(() => callOnce(live, "flood")))).toBe("done");
    await expect.poll(async () => (await server.lastCall()).console.length).toBe(201);
  });

  test.each([
    ["stray", /Uncaught.*from a timer/],
    ["rejects", /Unhandled rejection.*nobody awaits this/],
  ])("an error that nothing catches (%s) is logged and survived", async (name, text) => {
    const { server, live } = await published(tools);
    const life = await lifeOf(live);
    expect(textOf(await whileOthersAnswer(() => callOnce(live, name)))).toBe("done");
    await expect.poll(async () => (await server.must("GET", "/console")).lines.at(-1)?.text).toMatch(text);
    expect(await lifeOf(live)).toBe(life);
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

  test("at the limit an idle one makes room, and a busy one means 503 for calls alone", async () => {
    const studio = await ownStudio({ MORTISE_MAX_SANDBOXES: "1" });
    const server = await createServer(studio, tools);
    const other = await server.publish();
    const idle = await pidOf(studio, other);
    const { result, release } = await heldCall(studio);
    expect(isRunning(idle)).toBe(false);
    const refused = await post(other, rpc("tools/call", { name: "life" }));
    expect([refused.status, refused.headers.get("retry-after")]).toEqual([503, "1"]);
    await expect.poll(() => studio.run.stderr).toMatch(/"warn".*MORTISE_MAX_SANDBOXES.*being refused/);
    // None of these needs a place among the running sandboxes.
    expect((await post(other, rpc("tools/list"))).status).toBe(200);
    await server.save(codeTools({ life: "return 2" }));
    await server.must("POST", "/versions", { force: true });
    await server.must("PUT", "/live", { number: 1 });
    release();
    expect((await result).isError).toBeUndefined();
    expect((await callOnce(other, "life")).isError).toBeUndefined();
  });

  test("SIGTERM lets a call finish, logs it, and leaves no process", async () => {
    const studio = await ownStudio();
    const { server, result, release } = await heldCall(studio);
    const sandboxes = sandboxesOf(studio);
    expect(sandboxes).not.toEqual([]);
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
    expect(textOf(await result)).toBe("done");
    expect(await stopped).toBe(0);
    expect(sandboxes.filter(({ pid }) => isRunning(pid))).toEqual([]);
    const again = await studio.restart();
    onTestFinished(() => again.remove());
    expect(await server.lastCall()).toMatchObject({ name: "held", outcome: "ok" });
  });
});

test("a POST whose connection closes before its answer is not sent again", async () => {
  const upstream = await loopbackServer((request, response) =>
    request.method === "GET" ? response.end() : response.destroy(),
  );
  const post = codeTools({
    post: `await (await fetch("${upstream.url}")).text(); await fetch("${upstream.url}", { method: "POST", body: args.form ? new URLSearchParams({ a: "é" }) : "é" });`,
  });
  const other = await createServer(inject("studio"), { ...post, allowedHosts: [upstream.host] });
  await other.must("PATCH", "/settings", { privateNetwork: true });
  for (const form of [false, true]) expect((await callOnce(other.draft, "post", { form })).isError).toBe(true);
  expect(
    upstream.requests
      .filter(({ method }) => method === "POST")
      .map(({ headers }) => [headers["content-type"], headers["content-length"]]),
  ).toEqual([
    ["text/plain;charset=UTF-8", "2"],
    ["application/x-www-form-urlencoded;charset=UTF-8", "8"],
  ]);
});

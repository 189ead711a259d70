// Each limit of the studio's, just under it and far over it. handlers.test.ts has a sandbox far over its memory.

import { once } from "node:events";
import { request } from "node:http";
import { join } from "node:path";
import { Readable } from "node:stream";
import { beforeAll, describe, expect, inject, onTestFinished, test, vi } from "vitest";
import { readConfig } from "@/lib/base/config";
import { firstIdAt } from "@/lib/base/ids";
import { CallLog } from "@/lib/calls/call-log";
import { openDatabase } from "@/lib/db/database";
import { RequestBudget, readPosted } from "@/lib/gateway/request-bodies";
import { sandboxSpec } from "@/lib/hosting/spec";
import { runNpm } from "@/lib/packages/npm";
import { StartFailure } from "@/lib/sandbox/endings";
import { SandboxPool } from "@/lib/sandbox/pool";
import { NOBODY } from "@/lib/sandbox/sandbox";
import { buildBundle } from "@/runtime/bundle/build";
import { limits } from "@/runtime/definition/limits";
import { api, codeTools, createServer } from "../support/api";
import { fillCallLog } from "../support/call-history";
import { callOnce, modernCall, modernRequest, post, textOf } from "../support/clients";
import { adder, addingTools } from "../support/load";
import { loopbackServer } from "../support/loopback";
import { rounds } from "../support/rounds";
import { removeDir, startStudio, tempDir } from "../support/studio";

const MiB = 1024 * 1024;
const studio = inject("studio");
const tools = codeTools({
  size: "return JSON.stringify(args).length;",
  text: 'return "x".repeat(args.length);',
  sleep: 'await new Promise((done) => setTimeout(done, args.ms)); return "awake";',
  hold: 'globalThis.held = new Uint8Array(args.megabytes << 20).fill(1); await new Promise((done) => setTimeout(done, 800)); return "held";',
});
const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);
const refusal = ({ status, body }) => `${status} ${body.error?.message}`;
const answerOf = async (response) => ({ status: response.status, body: await response.json() });

function ownFolder() {
  const folder = tempDir();
  onTestFinished(() => removeDir(folder));
  return folder;
}

describe("a call", () => {
  let server, live;
  beforeAll(async () => {
    server = await createServer(studio, tools);
    live = await server.publish();
  });
  const call = async (name, args) => textOf((await modernCall(live, { name, arguments: args })).result);
  const [message, headers] = modernRequest("tools/call", { name: "size", arguments: { a: "A" } });
  const bodyWith = (json) => JSON.stringify(message).replace('"A"', json);

  test("has a request of 4 MiB", async () => {
    const sized = (bytes) => bodyWith(`"${"x".repeat(bytes - bodyWith('""').length)}"`);
    expect((await post(live, sized(4 * MiB), headers)).status).toBe(200);
    for (const bytes of [4 * MiB + 1, 40 * MiB])
      expect(refusal(await answerOf(await post(live, sized(bytes), headers)))).toMatch(/^413 .*4 MiB/);
    const unsized = { body: Readable.from(Array(40).fill(Buffer.alloc(MiB))), duplex: "half" };
    const response = await fetch(live.url, {
      method: "POST",
      headers: { authorization: `Bearer ${live.token}` },
      ...unsized,
    });
    expect(refusal(await answerOf(response))).toMatch(/^413 .*4 MiB/);
  });

  test("has JSON 128 deep", async () => {
    // The message, its params and their arguments are the first three levels.
    expect(textOf((await (await post(live, bodyWith(nested(125)), headers)).json()).result)).toBe("256");
    for (const depth of [126, 1_000_000])
      expect(refusal(await answerOf(await post(live, bodyWith(nested(depth)), headers)))).toMatch(/^400 .*128 levels/);
  });

  test("has a result of 16 MiB", async () => {
    expect((await call("text", { length: 16 * MiB - 100 })).length).toBe(16 * MiB - 100);
    expect(await call("text", { length: 64 * MiB })).toMatch(/limit of 16 MiB/);
  });

  test("is logged with 16 KB of its arguments and of its result", async () => {
    await call("text", { length: 16_000, padding: "y".repeat(16_000) });
    const whole = await server.lastCall();
    expect([JSON.parse(whole.arguments).padding.length, textOf(JSON.parse(whole.result)).length]).toEqual([
      16_000, 16_000,
    ]);
    await call("text", { length: MiB, padding: "y".repeat(MiB) });
    const cut = await server.lastCall();
    for (const text of [cut.arguments, cut.result]) expect(text.length / 16_384).toBeCloseTo(1, 1);
  });

  test("holds memory that is under 512 MB", async () => {
    const own = await createServer(studio, tools);
    expect(textOf(await callOnce(own.draft, "hold", { megabytes: 380 }))).toBe("held");
    await own.must("DELETE", "");
  });

  test("takes 30 s, or up to 15 minutes if that is set", async () => {
    expect((await server.must("GET", "/settings")).timeoutMs).toBe(30_000);
    await server.must("PATCH", "/settings", { timeoutMs: 900_000 });
    expect(refusal(await server.call("PATCH", "/settings", { timeoutMs: 900_001 }))).toMatch(/^422 .*900,?000/);
    const timeoutMs = rounds(2_000, 30_000);
    await server.must("PATCH", "/settings", { timeoutMs });
    expect(await Promise.all([call("sleep", { ms: timeoutMs - 1_000 }), call("sleep", { ms: 1e9 })])).toEqual([
      "awake",
      `The call took longer than its limit of ${timeoutMs / 1000} s.`,
    ]);
  });
});

test("a caller makes 1,200 calls a minute", async () => {
  const caller = await adder(await (await createServer(studio, addingTools(1))).publish());
  onTestFinished(caller.close);
  await caller.saturate(() => caller.sent < 1_200);
  await expect(caller.saturate(() => caller.sent < 12_000)).rejects.toThrow(/limit is 1200 calls a minute/);
});

describe("a definition", () => {
  test("and an imported file have 32 MiB", async () => {
    const server = await createServer(studio);
    const sized = (bytes) => ({ format: 1, name: server.name, files: { "a.txt": "x".repeat(bytes) } });
    for (const send of [
      (body) => server.call("PUT", "", body),
      (body) => api(studio, "POST", "/import/package", body),
    ]) {
      expect((await send(sized(32 * MiB - 200))).status).toBe(200);
      expect(refusal(await send(sized(64 * MiB)))).toMatch(/^413 .*32 MiB/);
    }
    expect(refusal(await server.call("PUT", "/files/b.txt", { source: "x".repeat(MiB) }))).toMatch(/^4.*32 MiB/);
    await server.must("DELETE", "");
  });

  test("has 2,000 items", async () => {
    const items = (length) =>
      Array.from({ length }, (_, index) => ({ name: `t${index}`, handler: { type: "text", text: `${index}` } }));
    const server = await createServer(studio, { tools: items(2_000) });
    expect(textOf(await callOnce(server.draft, "t1999"))).toBe("1999");
    expect(refusal(await server.call("PUT", "/tools/t2000", items(2_001).at(-1)))).toMatch(/^422 .*2,000/);
    await expect(server.save({ tools: items(100_000) })).rejects.toThrow(/422 .*2,000/);
    await server.must("DELETE", "");
  });

  test("has JSON 128 deep", async () => {
    const { name, call } = await createServer(studio);
    const put = (depth) => call("PUT", "", `{"format": 1, "name": "${name}", "x-a": ${nested(depth)}}`);
    expect((await put(127)).status).toBe(200);
    expect(refusal(await put(1_000_000))).toMatch(/^422 .*128 levels/);
  });
});

describe("sandboxes", () => {
  test("run up to their number, and past it the answer is 503", { timeout: 600_000 }, async () => {
    const most = rounds(3, 100);
    const own = await startStudio({ env: most === 100 ? {} : { MORTISE_MAX_SANDBOXES: String(most) } });
    onTestFinished(own.remove);
    const waiting = [];
    const upstream = await loopbackServer((_request, response) => waiting.push(response));
    const definition = {
      ...codeTools({ wait: `return (await fetch("${upstream.url}")).text();` }),
      allowedHosts: [upstream.host],
    };
    const calls = [];
    while (calls.length < most) {
      const server = await createServer(own, definition);
      await server.must("PATCH", "/settings", { privateNetwork: true, timeoutMs: 600_000 });
      calls.push(modernCall(server.draft, { name: "wait" }));
      await expect.poll(() => waiting.length).toBe(calls.length);
    }
    const { draft } = await createServer(own, tools);
    const refused = await Promise.all(Array.from({ length: 100 }, () => modernCall(draft, { name: "size" })));
    for (const { error } of refused) expect(error.message).toMatch(`All ${most} sandboxes are busy`);
    for (const response of waiting) response.end("released");
    for (const { result } of await Promise.all(calls)) expect(textOf(result)).toBe("released");
  });

  test("share an amount of memory, and past it the least called is stopped", async () => {
    const pool = new SandboxPool({ ...readConfig({}, {}).sandbox, totalMemoryBytes: 700 * MiB }, { studioPort: 1 });
    onTestFinished(() => pool.close());
    const definition = { format: 1, name: "a" };
    const { code, sourceMap } = await buildBundle(definition);
    const greedy = `globalThis.held = new Uint8Array(200 << 20).fill(1);${code}`;
    const settings = { privateNetwork: false, approvedHosts: [], timeoutMs: 30_000 };
    const spec = async () => sandboxSpec(settings, { definition, code: greedy, sourceMap }, new Map());
    const start = async (slot) => {
      const { sandbox, release } = pool.acquire({ slot, fingerprint: "", revocable: [], spec, owner: NOBODY });
      return sandbox.finally(release);
    };
    const [first, second] = [await start("a"), await start("b")];
    for (const slot of "bbb") pool.acquire({ slot, fingerprint: "" }).release();
    await new Promise((resolve) => setTimeout(resolve, 800));
    expect([first.ending, second.ending]).toEqual([undefined, undefined]);
    const starting = start("c");
    for (const slot of "ccc") pool.acquire({ slot, fingerprint: "" }).release();
    const third = await starting;
    expect(await first.ended).toMatchObject({ outcome: "out_of_memory", message: expect.stringMatching(/half of/) });
    expect([second.ending, third.ending]).toEqual([undefined, undefined]);
  });
});

/** Waiting for the real limit would take minutes, so it is lowered. */
describe("time", () => {
  function lower(name, value) {
    const real = limits[name];
    limits[name] = value;
    onTestFinished(() => {
      limits[name] = real;
    });
  }

  test("for a build", async () => {
    const definition = { format: 1, name: "a", ...addingTools(500) };
    expect((await buildBundle(definition)).errors).toEqual([]);
    lower("buildMs", 1);
    await expect(buildBundle(definition).then(() => "built")).rejects.toThrow(
      "The build took longer than the limit of 0.001 s.",
    );
  });

  test("for a server to load, which a loop outside its handlers uses up", async () => {
    const pool = new SandboxPool(readConfig({}, {}).sandbox, { studioPort: 1 });
    onTestFinished(() => pool.close());
    const definition = { format: 1, name: "a" };
    const { code, sourceMap } = await buildBundle(definition);
    const settings = { privateNetwork: false, approvedHosts: [], timeoutMs: 500 };
    const spec = sandboxSpec(settings, { definition, code: `while (true) {}${code}`, sourceMap }, new Map());
    lower("loadMs", 1_000);
    const failure = await pool.withTemporary("real", spec, async () => {}).catch((error) => error);
    expect(failure).toBeInstanceOf(StartFailure);
    expect(failure.message).toMatch("did not finish loading within 1 s");
  });

  test("for silence in the middle of a large request", async () => {
    lower("unsentMs", 100);
    let reading;
    const server = await loopbackServer((incoming) => {
      reading = readPosted(incoming, new RequestBudget().reserveFor("a")).catch((error) => error.message);
    });
    const upload = request(server.url, { method: "POST", headers: { "content-length": MiB } });
    upload.write("x".repeat(MiB / 2));
    expect(await once(upload, "error")).toMatchObject([{ code: "ECONNRESET" }]);
    expect(await reading).toBe("The request was cut short.");
  });

  test("for an install", async () => {
    const [silent, folder] = [await loopbackServer(() => {}), ownFolder()];
    lower("installMs", 1_200);
    const args = ["install", "anything", `--registry=${silent.url}`, `--cache=${folder}/cache`, "--noproxy=127.0.0.1"];
    await expect(runNpm(args, folder, () => {}, new AbortController().signal)).rejects.toThrow(
      "Installing took longer than the limit of 0.02 minutes.",
    );
  });
});

describe("the call log", () => {
  const facts = {
    endpoint: "live",
    version: 1,
    method: "tools/call",
    name: "a",
    caller: { type: "key", id: "k" },
    client: null,
  };

  async function ownLog() {
    const dataDir = ownFolder();
    const db = await openDatabase(join(dataDir, "mortise.db"));
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    const log = new CallLog(db);
    onTestFinished(async () => {
      await log.close();
      vi.useRealTimers();
      await db.close();
    });
    const count = async (serverId) => (await db.calls.liveCounts(serverId, "")).get("a");
    const add = (serverId, calls, result) => {
      for (let index = 0; index < calls; index++) log.begin(serverId, facts).finish({ outcome: "ok", result });
      return log.page(serverId, 1);
    };
    return { db, dataDir, count, add };
  }

  test("keeps 100,000 calls of a server, for 30 days", async () => {
    const { db, dataDir, count, add } = await ownLog();
    const [busy, quiet] = [(await db.servers.create("busy")).id, (await db.servers.create("quiet")).id];
    fillCallLog({ dataDir }, "busy", rounds(101_000, 300_000), 0);
    await add(busy, 10);
    const [row] = await db.calls.page(busy, 1, undefined, {});
    const aged = (days) => ({
      ...row,
      serverId: quiet,
      at: row.at.toISOString(),
      id: firstIdAt(Date.now() - days * 86_400_000),
    });
    await db.calls.addMany([aged(29.5), aged(30.5), aged(300)]);
    vi.advanceTimersByTime(10 * 60_000);
    await expect.poll(() => count(busy), { timeout: 40_000, interval: 500 }).toBe(100_000);
    expect(await count(quiet)).toBe(1);
  });

  test.each([
    ["20,000 entries", 25_000, "", 20_000],
    ["32 million characters", 2_500, "x".repeat(15_974), 2_000],
  ])("queues %s of a server, and counts what it drops", async (_, calls, result, kept) => {
    const { db, count, add } = await ownLog();
    const [{ id }, neighbour] = [await db.servers.create("flooded"), await db.servers.create("neighbour")];
    await Promise.all([add(id, calls, result), add(neighbour.id, 10)]);
    const { droppedCalls } = await db.servers.find({ id });
    expect([await count(id), droppedCalls, await count(neighbour.id)]).toEqual([kept, calls - kept, 10]);
  });
});

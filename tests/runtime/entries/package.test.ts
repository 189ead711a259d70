import { request } from "node:http";
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { codeTools, createServer } from "../../support/api";
import { post, rpc } from "../../support/clients";
import { exported, installOffline, listening, run } from "../../support/exported";
import { loopbackServer } from "../../support/loopback";
import { removeDir, spawnMortise } from "../../support/studio";

const ENV = { FIRST: "1", SECOND: "2" };
const LIST = rpc("tools/list");
let installed;

beforeAll(async () => {
  const printing = `import { writeSync } from "node:fs";
    console.log("at load");
    setInterval(() => {}, 1000);
    export default async () => {
      console.log("by console"); console.table([1]); process.stdout.write("by stream\\n"); writeSync(1, "by descriptor\\n");
      await new Promise((done) => setTimeout(done, 200));
      return "answered";
    };`;
  const env = [
    { name: "FIRST", secret: true },
    { name: "SECOND", description: "The other one" },
    { name: "THIRD", default: "3" },
  ];
  const server = await createServer(inject("studio"), {
    ...codeTools({
      printing,
      hang: "await new Promise(() => {});",
      large: `globalThis.running = (globalThis.running ?? 0) + 1;
        const running = globalThis.running;
        await new Promise((done) => setTimeout(done, 20));
        globalThis.running--;
        return String(running).padEnd(1_000_000);`,
      slow: "await new Promise((done) => setTimeout(done, 1100));",
      brief: { source: "await new Promise(() => {});", timeoutMs: 100 },
      client: "return ctx.client.protocolVersion;",
      patient: `console.log("waits " + args.n);
        await new Promise((done) => ctx.signal.addEventListener("abort", done));
        console.log("cancelled " + args.n);`,
    }),
    env,
  });
  installed = await installOffline(await exported(server, "packageName=@team/printer&packageVersion=2.3.4"));
});
afterAll(() => removeDir(installed.dir));

async function finished(args, env, input = "") {
  const started = spawnMortise(args, { command: [installed.command], env });
  started.child.stdin.end(input);
  return { code: await started.exited, stdout: started.stdout, stderr: started.stderr };
}

test("--help and --version need no settings", async () => {
  expect(await finished(["--version"])).toEqual({ code: 0, stdout: "2.3.4\n", stderr: "" });
  expect((await finished(["--help"])).stdout).toMatch(
    /^Usage: printer [\s\S]*--http[\s\S]*SECOND +The other one \(required\)/,
  );
  expect(await finished(["--htpp"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^printer: Unknown option '--htpp'.*\n$/),
  });
});

test("missing values are named at start", async () => {
  for (const args of [[], ["--http", "--port", "0"]]) {
    expect(await finished(args, { SECOND: "" })).toEqual({
      code: 1,
      stdout: "",
      stderr: "printer: Set these in the environment: FIRST, SECOND\n",
    });
  }
});

test("standard output carries only protocol messages, and it exits when its input closes", async () => {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const messages = [
    rpc("server/discover", { _meta }, 1),
    rpc("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "a", version: "1" } }, 2),
    rpc("tools/call", { name: "printing" }, 3),
    rpc("tools/call", { name: "hang" }, 4),
  ];
  const { code, stdout, stderr } = await finished(
    [],
    ENV,
    messages.map((message) => `${JSON.stringify(message)}\n`).join(""),
  );
  expect(
    stdout
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { id: 1, result: { supportedVersions: ["2026-07-28"] } },
    { id: 2, result: { protocolVersion: "2025-06-18" } },
    { id: 3, result: { content: [{ text: "answered" }] } },
    { id: 4, result: { isError: true, content: [{ text: expect.stringMatching(/^The input closed/) }] } },
  ]);
  expect(stderr).toMatch(/Calls that did not finish: 1\.\n$/);
  expect(stderr).toMatch(/at load\nby console\n[\s\S]*by stream\nby descriptor\n/);
  expect(code).toBe(0);
});

test("calls that wait for their turn when the input closes are all answered", async () => {
  const ids = Array.from({ length: 70 }, (_, index) => index + 1);
  const lines = ids.map((id) => JSON.stringify(rpc("tools/call", { name: "slow" }, id)));
  const { code, stdout } = await finished([], ENV, lines.join("\n"));
  const replies = stdout.trimEnd().split("\n").map(JSON.parse);
  expect(replies.flatMap(({ id, result }) => (result.isError ? [] : id)).sort((a, b) => a - b)).toEqual(ids);
  expect(code).toBe(0);
});

describe.each(["2026-07-28", "2025-06-18"])("over stdio at revision %s", (protocolVersion) => {
  const isModern = protocolVersion >= "2026";
  const envelope = {
    "io.modelcontextprotocol/protocolVersion": protocolVersion,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const call = (id, params) => rpc("tools/call", { ...params, ...(isModern && { _meta: envelope }) }, id);

  /** Sends the handshake and the messages in one write. */
  function piped(...messages) {
    const started = spawnMortise([], { command: [installed.command], env: ENV });
    onTestFinished(() => started.child.kill());
    const send = (...more) => started.child.stdin.write(more.map((each) => `${JSON.stringify(each)}\n`).join(""));
    const hello = rpc("initialize", { protocolVersion, capabilities: {}, clientInfo: { name: "a", version: "1" } }, 0);
    send(...(isModern ? [] : [hello]), ...messages);
    const lines = () => started.stdout.split("\n").slice(0, -1).map(JSON.parse);
    return { started, send, replies: () => lines().filter(({ id }) => id !== 0) };
  }

  test("a crowd of large calls takes turns", async () => {
    const { started, replies } = piped(...Array.from({ length: 40 }, (_, index) => call(index + 1, { name: "large" })));
    await expect.poll(() => replies().length, { interval: 300 }).toBe(40);
    const running = replies().map(({ result }) => Number(result.content[0].text));
    expect(Math.max(...running)).toBeGreaterThan(1);
    expect(Math.max(...running)).toBeLessThanOrEqual(17);
    expect(started.stderr).not.toContain("Warning");
  });

  test("ordinary, unusual and malformed calls are each answered under their own id", async () => {
    const { started, replies } = piped(
      call(1, { name: "client" }),
      call("b", { name: "client", extra: 1 }),
      call(3, { name: 5 }),
      call(4, { name: { toString: 1 } }),
      { ...call(5, { name: "client" }), jsonrpc: "1.0" },
      call(6, { name: "brief" }),
    );
    await expect.poll(() => replies().length).toBe(6);
    expect(Object.fromEntries(replies().map(({ id, result, error }) => [id, result?.content ?? error.code]))).toEqual({
      1: [{ type: "text", text: protocolVersion }],
      b: [{ type: "text", text: protocolVersion }],
      3: -32602,
      4: -32602,
      5: -32600,
      6: [{ type: "text", text: expect.stringContaining("longer than its limit") }],
    });
    await expect.poll(() => started.stderr).toContain("longer than its limit");
  });

  test("a cancelled call is told so and gets no reply, whether it is ordinary or not", async () => {
    const { started, send, replies } = piped(
      call(1, { name: "patient", arguments: { n: 1 } }),
      call(2, { name: "patient", arguments: { n: 2 }, extra: 1 }),
    );
    await expect.poll(() => started.stderr).toMatch(/waits 1\n[\s\S]*waits 2\n/);
    for (const requestId of [2, 1]) {
      expect(started.stderr).not.toContain(`cancelled ${requestId}`);
      send({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } });
      await expect.poll(() => started.stderr).toContain(`cancelled ${requestId}`);
    }
    send(call(3, { name: "client" }));
    await expect.poll(() => replies().map(({ id }) => id)).toEqual([3]);
  });
});

test("over HTTP it binds to loopback, and checks the token, Host, Origin and size", async () => {
  const flags = [
    "--http",
    "--port",
    "0",
    "--allow-host",
    "mcp.example.com",
    "--allow-origin",
    "https://app.example.com",
  ];
  const { url, stop } = await listening([installed.command, ...flags], { ...ENV, MCP_BEARER_TOKEN: "right" });
  onTestFinished(() => stop());
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
  const status = async (token, headers, body = LIST) => (await post({ url, token }, body, headers)).status;
  expect([await status(), await status("wrong"), await status("right")]).toEqual([401, 401, 200]);
  expect([
    await status("right", { origin: "https://other.example" }),
    await status("right", { origin: "https://app.example.com" }),
  ]).toEqual([403, 200]);
  const withHost = (host) =>
    new Promise((resolve) =>
      request(url, { headers: { host } }, (response) => resolve(response.resume().statusCode)).end(),
    );
  expect([await withHost("other.example"), await withHost("mcp.example.com")]).toEqual([403, 401]);
  expect(await status("right", {}, "{oops")).toBe(400);
  expect(await status("right", {}, rpc("tools/list", { pad: "x".repeat(4_200_000) }))).toBe(413);
});

test("it refuses another address without a token unless told to, and a busy port", async () => {
  const open = ["--http", "--port", "0", "--host", "0.0.0.0"];
  expect(await finished(open, ENV)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Set MCP_BEARER_TOKEN, or pass --allow-anonymous/),
  });
  for (const [flags, env] of [
    [["--allow-anonymous"], ENV],
    [[], { ...ENV, MCP_BEARER_TOKEN: "a" }],
  ]) {
    const { url, stop } = await listening([installed.command, ...open, ...flags], env);
    expect((await post({ url: url.replace("0.0.0.0", "127.0.0.1"), token: "a" }, LIST)).status).toBe(200);
    expect(await stop()).toBe(0);
  }
  const { port } = await loopbackServer();
  expect((await finished(["--http", "--port", String(port)], ENV)).stderr).toMatch(/already in use/);
});

test("the fetch handler works on Node with no server around it", async () => {
  const script = `import server, { createHandler, fetch } from "@team/printer";
    const list = () => new Request("https://anywhere.example/a/b", {
      method: "POST", body: ${JSON.stringify(JSON.stringify(LIST))},
      headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    });
    const guarded = createHandler({ env: { FIRST: "a", SECOND: "b" }, token: "t" });
    console.log(server.fetch === fetch, (await guarded.fetch(list())).status, await (await fetch(list())).text());`;
  const { stdout } = await run(process.execPath, ["--input-type=module", "-e", script], {
    cwd: installed.dir,
    env: ENV,
  });
  expect(stdout).toMatch(/^true 401 [\s\S]*"name":"printing"/);
});

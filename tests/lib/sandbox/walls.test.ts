import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { codeTools, createServer } from "../../support/api";
import { callOnce, textOf } from "../../support/clients";
import { loopbackServer } from "../../support/loopback";
import { sandboxesOf } from "../../support/processes";
import { removeDir, startStudio, tempDir } from "../../support/studio";

const CANARY = "canary-7f3a91";
const dir = tempDir();
const [canaryFile, canaryModule, written] = ["canary.txt", "canary.js", "written"].map((name) => join(dir, name));
let studio;

beforeAll(async () => {
  writeFileSync(canaryFile, CANARY);
  writeFileSync(canaryModule, `export default "${CANARY}"; globalThis.postMessage?.("${CANARY}");`);
  // Without bubblewrap, which would hide the canaries even if Deno did not.
  studio = await startStudio({ env: { CANARY_VARIABLE: CANARY, HOME: dir, MORTISE_BUBBLEWRAP: "off" } });
});
afterAll(async () => {
  await studio.remove();
  removeDir(dir);
});

describe("files, environment and subprocesses", () => {
  const q = JSON.stringify;
  const ATTEMPTS = {
    read: [`return Deno.readTextFile(${q(canaryFile)});`, /Requires read access/],
    node_read: [`return (await import("node:fs")).readFileSync(${q(canaryFile)}, "utf8");`, /Requires read access/],
    list: [`return [...Deno.readDirSync(${q(dir)})];`, /Requires read access/],
    fetch_file: [`return (await fetch(${q(`file://${canaryFile}`)})).text();`, /Requires read access/],
    import_file: [
      `const url = [${q(`file://${canaryModule}`)}][0]; return (await import(url)).default;`,
      /Requires read access/,
    ],
    worker: [
      `const worker = new Worker(${q(`file://${canaryModule}`)}, { type: "module" });
       return new Promise((done, fail) => { worker.onmessage = (e) => done(e.data); worker.onerror = (e) => { e.preventDefault(); fail(e.message); }; });`,
      /Requires read access/,
    ],
    write: [`Deno.writeTextFileSync(${q(written)}, "x");`, /Requires write access/],
    sqlite: [
      `const name = "node:" + ["sqlite"][0]; new (await import([name][0])).DatabaseSync(${q(written)});`,
      /Requires (read|write) access/,
    ],
    storage: ['localStorage.setItem("a", "b");', /Not a directory/],
    cache: ['await (await caches.open("a")).put("http://localhost/", new Response("b"));', /Failed to create cache/],
    command: [`new Deno.Command("/usr/bin/touch", { args: [${q(written)}] }).outputSync();`, /Requires run access/],
    exec: [
      `(await import("node:child_process")).spawn("/usr/bin/touch", [${q(written)}]).on("error", (e) => { globalThis.refusal = e; }); await new Promise((done) => setTimeout(done, 100)); throw globalThis.refusal;`,
      /Requires (run|env) access/,
    ],
    ffi: [`Deno.dlopen(${q(canaryFile)}, {});`, /Requires ffi access/],
  };
  let server;

  beforeAll(async () => {
    const sources = Object.fromEntries(Object.entries(ATTEMPTS).map(([name, [source]]) => [name, source]));
    const env =
      "return { process: { ...process.env }, deno: Deno.env.toObject(), direct: Deno.env.get('CANARY_VARIABLE') };";
    server = await createServer(studio, { ...codeTools({ ...sources, env }), env: [{ name: "TOKEN", secret: true }] });
    await server.must("PUT", "/env/TOKEN", { value: "own-secret-value" });
  });

  test.each(Object.keys(ATTEMPTS))("%s is refused", async (name) => {
    const result = await callOnce(server.draft, name);
    expect(textOf(result)).toMatch(ATTEMPTS[name][1]);
    expect(result.isError).toBe(true);
    expect(textOf(result)).not.toContain(CANARY);
    expect(existsSync(written)).toBe(false);
    expect(readdirSync(dir).sort()).toEqual(["canary.js", "canary.txt"]);
  });

  test("the environment holds the server's own values and nothing of the studio's", async () => {
    expect((await callOnce(server.draft, "env")).structuredContent).toEqual({
      process: { TOKEN: "own-secret-value" },
      deno: {},
    });
    const commandLines = sandboxesOf(studio).map(({ args }) => args);
    expect(commandLines).not.toEqual([]);
    expect(commandLines.join()).not.toContain("own-secret-value");
  });
});

describe("the network", () => {
  const tools = codeTools({
    fetch: "return (await fetch(args.url)).text();",
    socket: `const { hostname, port } = new URL(args.url); const net = await import("node:net");
      return new Promise((done, fail) => { const s = net.connect(Number(port), hostname, () => { s.end(); done("connected"); }).on("error", fail); });`,
  });
  const serverFor = async (allowedHosts, privateNetwork) => {
    const server = await createServer(studio, { ...tools, allowedHosts });
    if (privateNetwork) await server.must("PATCH", "/settings", { privateNetwork });
    return server;
  };
  const reach = async (endpoint, url, tool = "fetch") => textOf(await callOnce(endpoint, tool, { url }));
  const BLOCKED = /^The sandbox blocked a connection to /;

  test("a private host is reached only when it is listed and the private network is on", async () => {
    const [listed, unlisted] = [await loopbackServer(), await loopbackServer()];
    const server = await serverFor([listed.host, `localhost:${listed.port}`], false);
    for (const tool of ["fetch", "socket"]) {
      expect(await reach(server.draft, listed.url, tool)).toMatch(BLOCKED);
      expect(await reach(server.draft, `http://localhost:${listed.port}`, tool)).toMatch(BLOCKED);
    }
    expect(listed.seen.connections).toBe(0);

    await server.must("PATCH", "/settings", { privateNetwork: true });
    expect(await reach(server.draft, listed.url)).toBe("upstream");
    expect(await reach(server.draft, `http://localhost:${listed.port}`)).toBe("upstream");
    expect(await reach(server.draft, listed.url, "socket")).toBe("connected");
    expect(await reach(server.draft, unlisted.url)).toMatch(BLOCKED);
    expect(await server.lastCall()).toMatchObject({ outcome: "blocked_host", error: { host: unlisted.host } });
    expect(unlisted.seen.connections).toBe(0);

    await server.must("PATCH", "/settings", { privateNetwork: false });
    expect(await reach(server.draft, listed.url)).toMatch(BLOCKED);
  });

  test("a redirect cannot leave the list", async () => {
    const outside = await loopbackServer();
    const listed = await loopbackServer((_request, response) =>
      response.writeHead(302, { location: outside.url }).end(),
    );
    expect(await reach((await serverFor([listed.host], true)).draft, listed.url)).toMatch(BLOCKED);
    expect([listed.requests.length, outside.seen.connections]).toEqual([1, 0]);
  });

  test("a host added after the approval stays blocked, in a published version too, until it is approved", async () => {
    const [first, later] = [await loopbackServer(), await loopbackServer()];
    const server = await serverFor([first.host], true);
    await server.save({ ...tools, allowedHosts: [first.host, later.host] });
    const live = await server.publish();
    expect(await reach(live, first.url)).toBe("upstream");
    expect(await reach(live, later.url)).toMatch(BLOCKED);
    expect(await server.problems()).toMatchObject([{ severity: "warning", path: "/allowedHosts/1" }]);
    await server.must("PATCH", "/settings", { privateNetwork: true });
    expect(await reach(live, later.url)).toBe("upstream");
  });

  test("the studio's own port is refused even when it is approved", async () => {
    const { port } = new URL(studio.url);
    const hosts = [`127.0.0.1:${port}`, `localhost:${port}`, `127.0.0.2:${port}`, `[::1]:${port}`];
    const server = await serverFor(hosts, true);
    for (const host of hosts) expect(await reach(server.draft, `http://${host}/healthz`)).toMatch(BLOCKED);
  });
});

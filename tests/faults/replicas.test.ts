import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { api, codeTools, createServer } from "../support/api";
import {
  answeringClient,
  callOnce,
  ERAS,
  httpTransport,
  listeningClient,
  modernCall,
  modernRequest,
  post,
  textOf,
} from "../support/clients";
import { freePort, hasDatabase, startDatabase } from "../support/databases";
import { hasNginx, startNginx } from "../support/nginx";
import { queryPostgres } from "../support/postgres";
import { startStudio } from "../support/studio";

/** Less than the age at which a replica reads a server again, so only a notice can be in time. */
const BY_NOTICE = { timeout: 1_000, interval: 20 };
const QUESTION = `{ key: "q", message: "Who?", requestedSchema: { type: "object", properties: { who: { type: "string" } } } }`;

const toolsAt = (version) =>
  codeTools({
    version: `return "v${version}"`,
    ask: `return (await ctx.elicit(${QUESTION})).content.who + " at v${version}"`,
    touch: "ctx.notify.resourceUpdated(args.uri)",
    count: "return String(await ctx.store.update('n', (n = 0) => n + 1))",
    wait: "await ctx.store.set(args.key, 1); while (!(await ctx.store.get('go'))) await new Promise((r) => setTimeout(r, 50)); return 'done'",
    go: "await ctx.store.set('go', true)",
  });

describe.runIf(hasDatabase("postgres") && hasNginx())("two replicas behind nginx", () => {
  let postgres, a, b, front, stopNginx;

  beforeAll(async () => {
    postgres = await startDatabase("postgres");
    const ports = [await freePort(), await freePort(), await freePort()];
    front = { url: `http://127.0.0.1:${ports[2]}` };
    const env = { MORTISE_DATABASE_URL: postgres.url, MORTISE_SECRET_KEY: "k".repeat(32), MORTISE_URL: front.url };
    // At the same moment, so that both want to migrate.
    const start = async (port) => ({ ...(await startStudio({ port, env })), url: `http://127.0.0.1:${port}` });
    [a, b] = await Promise.all(ports.slice(0, 2).map(start));
    stopNginx = await startNginx("replicas.md", ports[2], {
      "10.0.0.11:3000": `127.0.0.1:${ports[0]}`,
      "10.0.0.12:3000": `127.0.0.1:${ports[1]}`,
      "listen 80": `listen 127.0.0.1:${ports[2]}`,
    });
  });
  afterAll(async () => {
    await Promise.all([stopNginx(), a.remove(), b.remove()]);
    await postgres.stop();
  });

  /** Managed through `a`, and warm on both. */
  async function published() {
    const server = await createServer(a, toolsAt(1));
    const { token, keyId } = await server.publish();
    const [atA, atB, atFront] = [a, b, front].map(({ url }) => ({ url: `${url}/mcp/${server.name}`, token }));
    for (const endpoint of [atA, atB]) await callOnce(endpoint, "version");
    const publishSecond = () => server.save(toolsAt(2)).then(() => server.must("POST", "/versions", {}));
    return { server, keyId, atA, atB, atFront, publishSecond };
  }

  async function listening(era, endpoint, uris) {
    const { client, heard } = await listeningClient(era, httpTransport(era, endpoint), uris);
    onTestFinished(() => client.close());
    return heard;
  }

  const statusAt = async (endpoint) =>
    (await post(endpoint, ...modernRequest("tools/call", { name: "version" }))).status;

  test("the first admin's link works on either", () => expect(a.setupLink).toEqual(b.setupLink ?? "a link"));

  test("a publish reaches both within a second, and their listeners hear of it", async () => {
    const { atA, atB, publishSecond } = await published();
    const heard = await Promise.all(ERAS.flatMap((era) => [listening(era, atA), listening(era, atB)]));
    await publishSecond();
    await expect.poll(() => heard.map((each) => each.includes("tools/list_changed")), BY_NOTICE).not.toContain(false);
    for (const endpoint of [atA, atB]) expect(textOf(await callOnce(endpoint, "version"))).toBe("v2");
  });

  test("a revoked key is refused by both within a second", async () => {
    const { server, keyId, atA, atB } = await published();
    await server.must("DELETE", `/keys/${keyId}`);
    await expect.poll(() => Promise.all([atA, atB].map(statusAt)), BY_NOTICE).toEqual([401, 401]);
  });

  test("a handler's notification reaches both within a second and once, even past the size of a notice", async () => {
    const { atA, atB } = await published();
    const uris = ["notes://short", `notes://long/${"é".repeat(8_000)}`];
    const heard = await Promise.all(ERAS.flatMap((era) => [listening(era, atA, uris), listening(era, atB, uris)]));
    for (const uri of uris) await callOnce(atB, "touch", { uri });
    await expect.poll(() => heard, BY_NOTICE).toEqual(Array(4).fill(uris.map((uri) => `resources/updated ${uri}`)));
  });

  test("a question asked by one is answered through the other, on the version that asked", async () => {
    const { atA, atB, publishSecond } = await published();
    const { requestState } = (await modernCall(atA, { name: "ask" })).result;
    await publishSecond();
    await expect.poll(async () => textOf(await callOnce(atB, "version"))).toBe("v2");
    const inputResponses = { q: { action: "accept", content: { who: "Support" } } };
    expect(textOf((await modernCall(atB, { name: "ask", requestState, inputResponses })).result)).toBe("Support at v1");
  });

  test.each(ERAS)("%s clients' questions are answered through nginx", async (era) => {
    const { atFront } = await published();
    for (let round = 0; round < 8; round++) {
      const client = answeringClient(era, {
        "elicitation/create": () => ({ action: "accept", content: { who: `${round}` } }),
      });
      await client.connect(httpTransport(era, atFront));
      expect(textOf(await client.callTool({ name: "ask", arguments: {} }))).toBe(`${round} at v1`);
      await client.close();
    }
  });

  test("updates of a store through both lose nothing, and either can read the other's log at once", async () => {
    const { server, atA, atB } = await published();
    const counts = await Promise.all(
      Array.from({ length: 20 }, (_, index) => callOnce(index % 2 ? atA : atB, "count")),
    );
    expect(
      counts
        .map(textOf)
        .map(Number)
        .sort((x, y) => x - y),
    ).toEqual(Array.from({ length: 20 }, (_, index) => index + 1));
    const { headers } = await post(atB, ...modernRequest("tools/call", { name: "version" }));
    expect(await server.must("GET", `/calls/${headers.get("mortise-call-id")}`)).toMatchObject({
      name: "version",
      outcome: "ok",
    });
  });

  test("edits to one draft through each in turn are all kept", async () => {
    const server = await createServer(a, { tools: [] });
    const names = ["first", "second", "third", "fourth"];
    for (const [index, name] of names.entries()) {
      const [writer, reader] = index % 2 ? [b, a] : [a, b];
      await api(writer, "PUT", `/servers/${server.name}/tools/${name}`, {
        name,
        handler: { type: "text", text: name },
      });
      const { tools } = (await api(reader, "GET", `/servers/${server.name}`)).body;
      expect(tools.map((tool) => tool.name)).toEqual(names.slice(0, index + 1));
    }
  });

  test("changes that no notice tells of still take effect", async () => {
    const { server, atB, publishSecond } = await published();
    await publishSecond();
    await expect.poll(async () => textOf(await callOnce(atB, "version"))).toBe("v2");
    const heard = await listening("modern", atB);
    await queryPostgres(postgres.url, `update "Server" set "liveVersion" = 1 where name = '${server.name}'`);
    await expect.poll(() => heard).toContain("tools/list_changed");
    expect(textOf(await callOnce(atB, "version"))).toBe("v1");
    await queryPostgres(postgres.url, `delete from "ServerKey"`);
    await expect.poll(() => statusAt(atB)).toBe(401);
  });

  test("a damaged value does not keep a key working whose revocation was not heard of", async () => {
    const { server, atB } = await published();
    await callOnce(atB, "version");
    const id = `(select id from "Server" where name = '${server.name}')`;
    await queryPostgres(
      postgres.url,
      `insert into "EnvValue" ("serverId", name, side, secret, sealed, "updatedAt") values (${id}, 'A', 'draft', true, 'x', now());
       delete from "ServerKey" where "serverId" = ${id}`,
    );
    await expect.poll(() => statusAt(atB)).toBe(422);
  });

  test("notices come again after their connections are cut", async () => {
    const sessions = `from pg_stat_activity where application_name = 'mortise'`;
    await queryPostgres(postgres.url, `select pg_terminate_backend(pid, 5000) ${sessions}`);
    await expect.poll(() => queryPostgres(postgres.url, `select ${sessions} and query like 'LISTEN%'`)).toHaveLength(2);
    const { atA, atB } = await published();
    const heard = await listening("modern", atB, ["notes://a"]);
    await callOnce(atA, "touch", { uri: "notes://a" });
    await expect.poll(() => heard).toEqual(["resources/updated notes://a"]);
  });

  test("a sandbox cannot reach the studio's database, even when an admin approves it", async () => {
    const [hostname, port] = postgres.host.split(":");
    const server = await createServer(a, {
      allowedHosts: [postgres.host, `localhost:${port}`, new URL(b.url).host],
      ...codeTools({ reach: "(await Deno.connect(args)).close(); return 'reached'" }),
    });
    await server.must("PATCH", "/settings", { privateNetwork: true });
    const reach = async (args) => textOf(await callOnce(server.draft, "reach", args));
    expect(await reach({ hostname, port: Number(new URL(b.url).port) })).toBe("reached");
    for (const name of [hostname, "localhost"])
      expect(await reach({ hostname: name, port: Number(port) })).toMatch(/blocked/i);
  });

  test("killing one fails only its calls in flight", async () => {
    const { server, atA, atB, atFront } = await published();
    const waitAt = (endpoint, key) =>
      modernCall(endpoint, { name: "wait", arguments: { key } }).then(
        ({ result }) => textOf(result),
        () => "failed",
      );
    const waiting = [waitAt(atA, "a"), waitAt(atB, "b")];
    await expect.poll(async () => (await server.must("GET", "/store/live")).entries).toHaveLength(2);
    await b.stop("SIGKILL");
    for (let round = 0; round < 20; round++) expect(await statusAt(atFront)).toBe(200);
    await callOnce(atFront, "go");
    expect(await Promise.all(waiting)).toEqual(["done", "failed"]);
  });
});

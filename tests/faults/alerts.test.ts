import { json } from "node:stream/consumers";
import { expect, inject, onTestFinished, test } from "vitest";
import { api, createServer } from "../support/api";
import { toolReply } from "../support/clients";
import { freePort, hasDatabase, startDatabase } from "../support/databases";
import { loopbackServer } from "../support/loopback";
import { signedInPerson } from "../support/people";
import { startStudio, storedText } from "../support/studio";

const HOOK = "/hooks/very-secret-path";

/** A server whose API wants the token "right", and a webhook that gives these statuses before it takes a message. */
async function watched(studio, statuses = []) {
  const messages = [];
  const hook = await loopbackServer(async (request, response) => {
    const [body, status] = [await json(request), statuses.shift() ?? 200];
    if (status === 200 && request.url === HOOK) messages.push(body.text);
    response.writeHead(status).end();
  });
  const upstream = await loopbackServer(({ headers }, response) =>
    response.writeHead(headers.authorization === "right" ? 200 : 401).end("words-of-the-api"),
  );
  const handler = { type: "http", method: "GET", url: upstream.url, headers: { authorization: "{{env.TOKEN}}" } };
  const inputSchema = { type: "object", properties: { id: { type: "string" } }, required: ["id"] };
  const server = await createServer(studio, {
    env: [{ name: "TOKEN", secret: true }],
    allowedHosts: [upstream.host],
    tools: ["lookup", "misused"].map((name) => ({ name, inputSchema, handler })),
  });
  await server.must("PATCH", "/settings", { privateNetwork: true });
  await server.must("PUT", "/alert-url", { url: hook.url + HOOK });
  const key = await server.publish();
  const setToken = (value) => server.must("PUT", "/env/TOKEN", { value });
  await setToken("mistyped");
  return { server, key, messages, hook, setToken };
}

test("a mistyped secret gives one message, which is retried, and its repair gives another", {
  timeout: 120_000,
}, async () => {
  const studio = await startStudio();
  onTestFinished(() => studio.remove());
  const { server, key, messages, hook, setToken } = await watched(studio, [500]);
  for (let made = 0; made < 21; made++) {
    await toolReply(key, "lookup", { id: "private-argument" });
    await toolReply(key, "misused", {});
    await toolReply(server.draft, "misused", { id: "a" });
  }
  await expect.poll(() => messages.length, { timeout: 60_000 }).toBe(1);
  expect(messages[0].replace(/\d+ of its last \d+/, "N").split("\n")).toEqual([
    `The server \`${server.name}\` is failing.`,
    "`lookup` failed N calls. The commonest outcome is `error`, and the API answered 401.",
    "The last change: `TOKEN` was changed under a minute ago.",
    `${studio.url}/servers/${server.name}/calls?endpoint=live&outcome=failed&item=lookup`,
  ]);
  const failing = async () => (await api(studio, "GET", "/servers")).body.servers[0].failing;
  expect(await failing()).toEqual(["lookup"]);
  expect(studio.run.stderr).toMatch(/"tool":"lookup".*A live tool is failing/);

  await setToken("right");
  await toolReply(key, "lookup", { id: "a" });
  await expect.poll(() => messages.length, { timeout: 60_000 }).toBe(2);
  expect(messages[1]).toContain("`lookup` works again");
  expect(await failing()).toEqual([]);
  expect(await server.must("GET", "/alert-url")).toEqual({ host: hook.host, lastSentAt: expect.any(String) });
  expect((await storedText(studio)) + studio.run.stderr).not.toContain(HOOK);
});

test("Test says why a message did not arrive, and an editor cannot aim one at the private network", async () => {
  const studio = inject("studio");
  const { server, messages, hook } = await watched(studio, [404]);
  const refusal = async () => (await server.call("POST", "/alert-url/test")).body.error.message;
  expect(await refusal()).toBe(`${hook.host} answered 404.`);
  await server.must("POST", "/alert-url/test");
  expect(messages).toEqual([expect.stringMatching(/^This is a test/)]);
  const editor = await signedInPerson(studio, "editor");
  await editor.call("PUT", `/servers/${server.name}/alert-url`, { url: hook.url + HOOK });
  expect(await refusal()).toContain("is private");
  expect(messages).toHaveLength(1);
  expect((await server.call("PUT", "/alert-url", { url: "hooks.example.com/a" })).status).toBe(422);
  await server.must("DELETE", "/alert-url");
  expect(await server.must("GET", "/alert-url")).toEqual({ host: null });
});

test.skipIf(!hasDatabase("postgres"))(
  "two replicas that both see an outage send one message",
  { timeout: 120_000 },
  async () => {
    const [database, ports, replicas] = [await startDatabase("postgres"), [await freePort(), await freePort()], []];
    onTestFinished(async () => {
      await Promise.all(replicas.map((replica) => replica.remove()));
      await database.stop();
    });
    const env = {
      MORTISE_DATABASE_URL: database.url,
      MORTISE_SECRET_KEY: "k".repeat(32),
      MORTISE_URL: `http://127.0.0.1:${ports[0]}`,
    };
    for (const port of ports) replicas.push(await startStudio({ port, env }));
    const { server, key, messages } = await watched(replicas[0]);
    const failOnBoth = (tool) =>
      Promise.all(
        [...ports, ...ports, ...ports].map((port) =>
          toolReply({ ...key, url: `http://127.0.0.1:${port}/mcp/${server.name}` }, tool, { id: "a" }),
        ),
      );
    const about = (tool) => messages.filter((text) => text.includes(`\`${tool}\` failed`)).length;
    // By the time that a later outage has been told, both replicas have judged the first.
    for (const tool of ["lookup", "misused"]) {
      await failOnBoth("lookup");
      await failOnBoth(tool);
      await expect.poll(() => about(tool), { timeout: 60_000 }).toBeGreaterThan(0);
    }
    expect([about("lookup"), about("misused")]).toEqual([1, 1]);
  },
);

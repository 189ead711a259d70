import { expect, inject, test } from "vitest";
import { api, codeTools, createServer } from "../support/api";
import { callOnce, textOf } from "../support/clients";
import { loopbackServer } from "../support/loopback";

const studio = inject("studio");
const object = (properties, required) => ({ type: "object", properties, required });
const text = (more) => ({ tools: [{ name: "t", handler: { type: "text", text: "" }, ...more }] });
const numbers = async (server) =>
  (await server.must("GET", "/versions")).versions.map(({ number, live }) => (live ? `${number}!` : `${number}`));
const messages = (issues) => issues.map(({ message }) => message);

test("a publish holds for the draft and the live version that were reviewed", async () => {
  const server = await createServer(studio, codeTools({ a: "return 1;", b: "return 2;", c: "return 3;" }));
  await server.publish();
  await server.must("DELETE", "/tools/a");
  const { tag, replaces, concerns, changed } = await server.must("POST", "/reviews");
  expect([replaces, messages(concerns), changed]).toEqual([
    1,
    [expect.stringContaining("tool a was removed")],
    ["tool a (removed)"],
  ]);
  await server.must("DELETE", "/tools/b");
  for (const force of [true, false])
    expect((await server.call("POST", "/versions", { force }, { "if-match": tag })).status).toBe(412);
  const headers = { "if-match": (await server.call("GET", "")).headers.get("etag") };
  expect((await server.call("POST", "/versions", { force: true, replaces: null }, headers)).status).toBe(409);
  expect(await numbers(server)).toEqual(["1!"]);
  expect((await server.call("POST", "/versions", { force: true, replaces }, headers)).status).toBe(201);
});

/** A server whose draft, as it starts, waits for the test. `hold` starts a publish and resolves once that is waiting. */
async function slowToStart() {
  let arrived;
  const gate = await loopbackServer((_request, response) => arrived(() => response.end()));
  const fields = (word, waits) => ({
    allowedHosts: [gate.host],
    ...codeTools({ a: `${waits ? `await fetch("${gate.url}");` : ""}\nexport default () => "${word}";` }),
  });
  const server = await createServer(studio, fields("first"));
  await server.must("PATCH", "/settings", { privateNetwork: true });
  await server.publish();
  await server.must("POST", "/versions");
  await server.save(fields("slow", true));
  async function hold() {
    const waiting = new Promise((resolve) => {
      arrived = resolve;
    });
    const answer = server.call("POST", "/versions", {});
    const release = await waiting;
    return () => {
      release();
      return answer;
    };
  }
  return { server, fields, hold };
}

test("a slow publish overwrites neither a newer publish nor a rollback", async () => {
  const { server, fields, hold } = await slowToStart();
  const beforeRollback = await hold();
  await server.must("PUT", "/live", { number: 1 });
  expect((await beforeRollback()).body.error).toMatchObject({
    code: "conflict",
    message: expect.stringContaining("Version 1"),
  });
  const beforeNewer = await hold();
  await server.save(fields("newer"));
  await server.must("POST", "/versions");
  expect([(await beforeNewer()).status, await numbers(server)]).toEqual([409, ["3!", "2", "1"]]);
});

test("two publishes of one draft at once make one version, and both pass", async () => {
  const { server, hold } = await slowToStart();
  const [first, second] = [await hold(), await hold()];
  const answers = [await first(), await second()].map(({ status, body }) => [status, body.number]);
  expect([answers, await numbers(server)]).toEqual([
    [
      [201, 3],
      [201, 3],
    ],
    ["3!", "2", "1"],
  ]);
});

const request = (url) => ({ handler: { type: "http", method: "GET", url } });

test.each([
  [
    'the input "a" was removed or renamed',
    text({ inputSchema: object({ a: {} }) }),
    text({ inputSchema: object({ b: {} }) }),
  ],
  [
    'the input "o.a" was removed or renamed',
    text({ inputSchema: object({ o: object({ a: {} }) }) }),
    text({ inputSchema: object({ o: object({}) }) }),
  ],
  [
    'the output field "a" may now be missing',
    text({ outputSchema: object({ a: {} }, ["a"]) }),
    text({ outputSchema: object({ a: {} }) }),
  ],
  ["a confirmation was added", text(), text({ confirm: "Sure?" })],
  ["127.0.0.1:9 is private, so it is blocked", text(), { ...text(), allowedHosts: ["127.0.0.1:9"] }],
  ["api.example.com is not among the allowed hosts", text(), text(request("https://api.example.com/a"))],
  [
    "The host in BASE is not among",
    text(),
    { ...text(request("{{env.BASE}}/a")), env: [{ name: "BASE", default: "https://api.example.com" }] },
  ],
  ["In t, {{args.gone}} is not one of the inputs.", text(), text({ handler: { type: "text", text: "{{args.gone}}" } })],
  ["Nothing has changed for callers since version 1.", text(), { ...text(), tests: [{ name: "New", tool: "t" }] }],
])("a script's publish passes with the warning: %s", async (message, before, after) => {
  const server = await createServer(studio, before);
  expect((await server.must("POST", "/versions")).warnings).toEqual([]);
  await server.save(after);
  const review = await server.must("POST", "/reviews");
  const { status, body } = await server.call("POST", "/versions");
  expect([status, messages(body.warnings), review.warnings]).toEqual([
    201,
    [expect.stringContaining(message)],
    body.warnings,
  ]);
});

test("a publish warns of a pause, and of a key that loses a tool", async () => {
  const server = await createServer(studio, text());
  await server.publish();
  await server.must("POST", "/keys", { label: "Bot", tools: ["t"] });
  await server.must("PATCH", "/settings", { paused: true });
  await server.save(text({ name: "renamed" }));
  expect(messages((await server.must("POST", "/versions", { force: true })).warnings)).toEqual([
    'The key "Bot" is limited to some tools, and loses t.',
    expect.stringContaining("paused"),
  ]);
});

test("approving the draft's host leaves the live version's, until an admin withdraws it", async () => {
  const [x, y] = [await loopbackServer((_, response) => response.end("x")), await loopbackServer()];
  const calling = ({ url, host }) => ({ ...text(request(url)), allowedHosts: [host] });
  const server = await createServer(studio, calling(x));
  await server.must("PATCH", "/settings", { privateNetwork: true });
  const live = await server.publish();
  await server.save(calling(y));
  expect((await server.must("PATCH", "/settings", { privateNetwork: true })).approvedHosts).toEqual([x.host, y.host]);
  expect(textOf(await callOnce(live, "t"))).toBe("x");
  await server.must("POST", "/versions");
  await server.must("PATCH", "/settings", { approvedHosts: [y.host] });
  expect(messages((await server.must("PUT", "/live", { number: 1 })).warnings)).toEqual([
    expect.stringContaining(`${x.host} is blocked`),
  ]);
  expect(textOf(await callOnce(live, "t"))).toContain("blocked");
});

test("a restore can keep newer tests, and leaves no unpublished changes", async () => {
  const server = await createServer(studio, text());
  await server.publish();
  const edited = async () => [
    (await server.must("GET", "/versions")).draft.edited,
    (await api(studio, "GET", "/servers")).body.servers.find(({ name }) => name === server.name).edited,
  ];
  const tests = [{ name: "Newer", tool: "t" }];
  await server.save({ ...text({ title: "Edited" }), tests });
  expect(await edited()).toEqual([true, true]);
  expect(await server.must("POST", "/versions/1/restore?keepTests=true")).toEqual({
    format: 1,
    name: server.name,
    ...text(),
    tests,
  });
  expect(await edited()).toEqual([false, false]);
  expect((await server.must("POST", "/versions/1/restore")).tests).toBeUndefined();
});

test("a call to the studio's own port says that it is always refused", async () => {
  const { host } = new URL(studio.url);
  const server = await createServer(studio, { ...text(request(`${studio.url}/healthz`)), allowedHosts: [host] });
  await server.must("PATCH", "/settings", { privateNetwork: true });
  expect(textOf(await callOnce(server.draft, "t"))).toMatch(/port of the studio .* always refused\.$/);
  expect(messages(await server.problems())).toEqual([`${host} is the studio's own port, which is always refused.`]);
});

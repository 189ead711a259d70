import { expect, inject, onTestFinished, test } from "vitest";
import { api, codeTools, createServer, uniqueName } from "../support/api";
import { answeringClient, callOnce, connect, ERAS, httpTransport, textOf } from "../support/clients";
import { fromPage, signedInPerson } from "../support/people";
import { ADMIN_TOKEN } from "../support/studio";

const studio = inject("studio");
const url = `${studio.url}/api/v1/mcp`;

/** `use` gives a tool's value, or its error as text. */
function agentOf(client) {
  onTestFinished(() => client.close());
  return async (name, args) => {
    const result = await client.callTool({ name, arguments: args });
    return result.isError || !textOf(result).startsWith("{") ? textOf(result) : JSON.parse(textOf(result));
  };
}
const agent = async (token = ADMIN_TOKEN, era = "modern") => agentOf(await connect(era, { url, token }));

test.each(ERAS)("a %s agent builds, tries, tests and publishes a server, under its token's name", async (era) => {
  const [{ token }, server] = [await signedInPerson(studio, "editor"), uniqueName()];
  const client = await connect(era, { url, token });
  const use = agentOf(client);
  expect((await client.readResource({ uri: "mortise://guide/authoring" })).contents[0].text).toBe(
    await use("read_guide", { page: "authoring" }),
  );
  await use("create_server", { server });
  // The example in the tool's own description must work as it stands.
  const { description } = (await client.listTools()).tools.find(({ name }) => name === "edit_draft");
  const changes = JSON.parse(/\[\{.*\}\]/.exec(description)[0]);
  const saved = {
    kind: "test",
    name: "greets",
    content: { tool: "greet", arguments: { who: "Ada" }, expect: { equals: "Hello, Ada" } },
  };
  expect((await use("edit_draft", { server, changes: [...changes, saved] })).problems).toEqual([]);
  const run = await use("run_item", { server, name: "greet", arguments: { who: "Ada" } });
  expect(run).toMatchObject({ outcome: "ok", result: expect.stringContaining("Hello, Ada") });
  expect((await use("read_calls", { server })).calls).toMatchObject([{ id: run.callId, name: "greet" }]);
  expect(await use("run_tests", { server })).toBe("passed: greets");

  const read = async (path) => (await api(studio, "GET", `/servers/${server}${path}`)).body;
  const { confirmation } = await use("publish", { server, confirmation: "a guess" });
  expect((await read("/versions")).versions).toEqual([]);
  const live = await use("publish", { server, confirmation });
  const { key } = (await api(studio, "POST", `/servers/${server}/keys`, { label: "a" })).body;
  expect(textOf(await callOnce({ url: live.url, token: key }, "greet", { who: "Bo" }))).toBe("Hello, Bo");
  expect((await read("/history")).states).toMatchObject([{ agent: "script" }]);
});

test("a host that can ask has the person confirm a publish, and a break is never forced", async () => {
  const [server, answers] = [await createServer(studio, codeTools({ a: "return 1;" })), ["decline", "accept"]];
  const client = answeringClient("modern", { "elicitation/create": () => ({ action: answers.shift(), content: {} }) });
  await client.connect(httpTransport("modern", { url, token: ADMIN_TOKEN }));
  const use = agentOf(client);
  expect(await use("publish", { server: server.name })).toContain("did not agree");
  expect((await use("publish", { server: server.name })).version).toBe(1);
  await server.save(codeTools({ b: "return 1;" }));
  expect(await use("publish", { server: server.name })).toContain("The tool a was removed");
});

test("it cannot replace what it has not seen, change a lock or groups, or read a secret", async () => {
  const env = [{ name: "TOKEN", secret: true }];
  const tools = codeTools({
    a: "console.log(ctx.env.TOKEN); return ctx.env.TOKEN;",
    limited: { source: "return 1;", groups: ["hr"] },
  });
  const own = await createServer(studio, { ...tools, env });
  await own.must("PUT", "/env/TOKEN", { value: "very-secret-value" });
  const [use, server] = [await agent(), own.name];
  const edit = (change) => use("edit_draft", { server, changes: [change] });
  const readPart = async (part) => (await use("read_draft", { server, parts: [part] })).parts[0];

  const run = JSON.stringify(await use("run_item", { server, name: "a" }));
  expect(run).toContain("[secret]");
  expect(run).not.toContain("very-secret-value");
  const file = await readPart({ kind: "file", name: "tools/a.ts" });
  await own.must("PUT", "/files/tools/a.ts", { source: "export default () => 2;" });
  for (const revision of [undefined, file.revision])
    expect(await edit({ ...file, revision })).toContain("You have not seen file tools/a.ts");

  const details = await readPart({ kind: "details" });
  for (const next of [[], [{ name: "TOKEN" }]])
    expect(await edit({ ...details, content: { env: next } })).toContain("cannot change or remove the secret TOKEN");
  expect((await edit({ ...details, content: { env, title: "New" } })).saved).toHaveLength(1);
  const limited = await readPart({ kind: "tool", name: "limited" });
  for (const content of [null, { ...limited.content, groups: undefined }, { ...limited.content, name: "aside" }])
    expect(await edit({ ...limited, content })).toContain("cannot change the groups");
});

test("it can take back a secret that has no value, and a publish names new hosts and lost confirmations", async () => {
  const own = await createServer(studio, codeTools({ wipe: { source: "return 1;", confirm: "Sure?" } }));
  await own.publish();
  await own.save({ ...codeTools({ wipe: "return 1;" }), env: [{ name: "TYPO", secret: true }] });
  const [use, server] = [await agent(), own.name];
  const change = {
    ...(await use("read_draft", { server })).details,
    kind: "details",
    content: { allowedHosts: ["a.example.com"] },
  };
  expect(await use("edit_draft", { server, changes: [change, change] })).toContain("two changes to details");
  expect((await use("edit_draft", { server, changes: [change] })).problems).toEqual([
    expect.stringMatching(/^warning at tool wipe \/description/),
  ]);
  expect((await use("publish", { server })).question).toMatch(
    /newly reach: a.example.com.*no longer ask before they run: wipe/s,
  );
});

test("it has its person's rights, up to an editor's, and only with a token", async () => {
  const [viewer, own] = [
    await signedInPerson(studio, "viewer"),
    await createServer(studio, codeTools({ a: "return 1;" })),
  ];
  const [use, server] = [await agent(viewer.token), own.name];
  expect((await use("read_draft", { server })).tools).toEqual(["a"]);
  const changes = [{ kind: "file", name: "b.ts", content: "" }];
  for (const [name, args] of Object.entries({
    edit_draft: { changes },
    run_item: { name: "a" },
    run_tests: {},
    publish: {},
    create_server: {},
    import_api: { curl: "curl a" },
  }))
    expect(await use(name, { server, ...args })).toContain("needs the editor role");
  await own.must("PATCH", "/settings", { editors: [] });
  expect(await (await agent())("read_draft", { server })).toContain("limited to some editors");
  expect((await fromPage(studio, "POST", "/api/v1/mcp", {}, { cookie: viewer.cookie })).status).toBe(401);
});

test("it imports a curl command without its credential, and never over a server", async () => {
  const [use, server] = [await agent(), uniqueName()];
  const curl = 'curl https://api.example.invalid/notes -H "Authorization: Bearer typed-credential"';
  expect((await use("import_api", { curl })).toolCount).toBe(1);
  const made = await use("import_api", { curl, server });
  expect(made.tools).toEqual(["get_notes"]);
  expect(JSON.stringify(made)).toMatch(/^(?!.*typed-credential).*has no value/);
  expect(await use("import_api", { curl, server })).toContain("already exists");
});

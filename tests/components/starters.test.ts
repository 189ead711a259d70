import { expect, inject, onTestFinished, test } from "vitest";
import { STARTERS } from "@/components/starters/starters";
import { createServer } from "../support/api";
import { answeringClient, httpTransport, textOf } from "../support/clients";
import { hasDatabase, startDatabase } from "../support/databases";
import { loopbackServer } from "../support/loopback";

async function published(name, prepare = async () => {}) {
  const server = await createServer(
    inject("studio"),
    STARTERS.find(({ definition }) => definition.name === name).definition,
  );
  await prepare(server);
  expect((await server.must("GET", "/problems")).problems).toEqual([]);
  const { results } = await server.must("POST", "/test-runs", { live: true });
  expect([...new Set(results.map(({ status, message }) => message ?? status))]).toEqual(["passed"]);
  const client = answeringClient("modern", { "elicitation/create": () => ({ action: "accept", content: {} }) });
  await client.connect(httpTransport("modern", await server.publish()));
  onTestFinished(() => client.close());
  return { client, call: (tool, args = {}) => client.callTool({ name: tool, arguments: args }) };
}

test("notes", async () => {
  const { client, call } = await published("notes");
  await call("save_note", { title: "Team lunch", text: "At noon", tags: ["food"] });
  await call("save_note");
  expect((await call("find_notes", { query: "FOOD" })).structuredContent.notes).toEqual([
    { title: "Team lunch", text: "At noon", tags: ["food"] },
  ]);
  expect((await client.readResource({ uri: "notes://Team%20lunch" })).contents[0].text).toBe("# Team lunch\n\nAt noon");
});

test("room booking", async () => {
  const { call } = await published("rooms");
  const said = [];
  for (const tool of ["book_room", "book_room", "free_room"]) said.push(textOf(await call(tool)));
  expect(said).toEqual([
    "The Small room is booked for A meeting.",
    "The Small room is taken, for A meeting.",
    "The Small room is free.",
  ]);
});

test("the prompt library", async () => {
  const { client } = await published("prompts");
  const [guide, ask] = (await client.getPrompt({ name: "rewrite", arguments: { text: "Hi" } })).messages;
  expect([guide.content.resource.text, ask.content.text]).toEqual([
    expect.stringContaining("How the support team writes"),
    "Following that guide, rewrite this:\n\nHi",
  ]);
  expect(
    (await client.getPrompt({ name: "review_change", arguments: { diff: "+a" } })).messages[0].content.text,
  ).toMatch(/\+a$/);
});

test("GitHub issues, against a stand-in", async () => {
  const upstream = await loopbackServer((_request, response) =>
    response.end(JSON.stringify({ title: "T", state: "open", labels: [{ name: "bug" }], body: "B", user: {} })),
  );
  const { call } = await published("github", async (server) => {
    await server.save({ ...(await server.must("GET", "")), allowedHosts: [upstream.host] });
    await server.must("PATCH", "/settings", { privateNetwork: true });
    await server.must("PUT", "/env/BASE_URL", { value: upstream.url });
  });
  expect((await call("get_issue", { owner: "a", repo: "b", number: 1 })).structuredContent).toEqual({
    title: "T",
    state: "open",
    labels: ["bug"],
    text: "B",
  });
  expect(upstream.requests.map(({ url, headers }) => [url, headers.authorization])).toEqual([
    ["/repos/a/b/issues/1", undefined],
  ]);
});

test("My GitHub, which a key cannot use", async () => {
  const { call } = await published("my-github", (server) => server.must("PATCH", "/settings", { access: "oauth" }));
  expect(textOf(await call("my_issues"))).toMatch(/^GITHUB_TOKEN is personal/);
});

for (const dialect of ["postgres", "mysql"]) {
  test.skipIf(!hasDatabase(dialect))(`the SQL explorer, on ${dialect}`, async () => {
    const db = await startDatabase(dialect);
    onTestFinished(db.stop);
    await db.query("create table teams (name text); create table other (id int)");
    const { call } = await published("sql-explorer", (server) =>
      server.must("PUT", "/databases/DATABASE_URL", { url: db.url, approve: true }),
    );
    expect((await call("find_columns", { table: "teams" })).structuredContent.rows).toEqual([
      { table: "teams", column: "name", type: "text" },
    ]);
    expect((await call("find_columns")).structuredContent.rowCount).toBe(2);
  });
}

test("the sales report", async () => {
  const { client, call } = await published("sales");
  await call("check_month", { month: "Feb" });
  expect((await call("list_months")).structuredContent.months[1]).toEqual({
    month: "Feb",
    total: 3350,
    checked: "yes",
  });
  expect((await client.listResources()).resources.map(({ name }) => name)).toEqual([
    "sales_by_month view",
    "list_months view",
  ]);
});

test("the long job", async () => {
  const { call } = await published("archive");
  expect((await call("archive_batches", { batches: 1 })).structuredContent).toEqual({ archived: 100 });
});

test("the skill", async () => {
  const { client } = await published("incidents");
  const { contents } = await client.readResource({ uri: "skill://incident-report/references/template.md" });
  expect(contents[0].text).toContain("Severity: {{level}}");
});

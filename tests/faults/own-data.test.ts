import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { api, codeTools, createServer } from "../support/api";
import { callOnce, textOf, toolReply } from "../support/clients";
import { freePort, hasDatabase, startDatabase } from "../support/databases";
import { exported, listening, unpacked } from "../support/exported";
import { grantFor } from "../support/grants";
import { signedInPerson } from "../support/people";
import { removeDir, startStudio } from "../support/studio";
import { CLIENT_SECRET, signInUpstream, startUpstream } from "../support/upstream-api";

const session = { "app.email": "{{@caller.email}}" };
const sql = (name, fields) => ({ name, handler: { type: "sql", connection: "DB", ...fields } });

describe.runIf(hasDatabase("postgres"))("ten people, on two replicas", () => {
  let own, data, upstream, a, b, server;
  const people = [];

  beforeAll(async () => {
    [own, data, upstream] = await Promise.all([startDatabase("postgres"), startDatabase("postgres"), startUpstream()]);
    const ports = [await freePort(), await freePort()];
    const env = {
      MORTISE_DATABASE_URL: own.url,
      MORTISE_SECRET_KEY: "k".repeat(32),
      MORTISE_URL: `http://127.0.0.1:${ports[0]}`,
    };
    [a, b] = await Promise.all(
      ports.map(async (port) => ({ ...(await startStudio({ port, env })), url: `http://127.0.0.1:${port}` })),
    );
    const { tools, files } = codeTools({
      by_code: `await new Promise((done) => setTimeout(done, Math.random() * 5));
        const { who } = await (await fetch("${upstream.url}/me", { headers: { authorization: "Bearer " + ctx.env.TOKEN } })).json();
        const { rows } = await ctx.sql("DB", "select owner from notes", {}, { session: { "app.email": ctx.caller.email } });
        return { who, rows };`,
    });
    server = await createServer(a, {
      env: [
        { name: "DB", secret: true },
        { name: "TOKEN", personal: { hosts: [upstream.url], oauth: upstream.oauth } },
        { name: "CLIENT_SECRET", secret: true, optional: true },
      ],
      allowedHosts: [upstream.host, data.host],
      apis: { main: { baseUrl: upstream.url, auth: { type: "bearer", token: "{{env.TOKEN}}" } } },
      tools: [
        ...tools,
        { name: "by_form", handler: { type: "http", api: "main", method: "GET", url: "/me", select: "{who: who}" } },
        sql("by_policy", { query: "select owner from notes", session }),
        sql("by_query", {
          query: "select owner from open_notes where owner = :caller.email and 'staff' in (:caller.groups)",
        }),
        sql("unset", { query: "select owner from notes" }),
        sql("exempt", { query: "select owner from unforced_notes", session }),
        sql("failing", { query: "select 1 / 0", session }),
        sql("writing", { query: "update notes set owner = owner", write: true, session }),
      ],
      files,
    });
    await server.must("PATCH", "/settings", { privateNetwork: true, access: "oauth" });
    await server.must("PUT", "/env/DB", { value: data.url });
    await server.must("PUT", "/env/CLIENT_SECRET", { value: CLIENT_SECRET, lock: { hosts: [upstream.url] } });
    await server.publish();
    for (let count = 0; count < 10; count++) {
      const person = await signedInPerson(a, "member");
      await api(a, "PATCH", `/people/${person.id}`, { email: person.email, groups: ["staff"] });
      await signInUpstream(a, server, "TOKEN", person);
      people.push({ ...person, token: (await grantFor(a, server, person)).token });
    }
    await data.query(`create table notes (owner text); insert into notes values ${people.map(({ email }) => `('${email}')`)};
      create table open_notes as select * from notes;
      create table unforced_notes as select * from notes; alter table unforced_notes enable row level security;
      alter table notes enable row level security; alter table notes force row level security;
      create policy own on notes using (owner = current_setting('app.email', true))`);
  }, 120_000);
  afterAll(async () => {
    await Promise.all([a.remove(), b.remove()]);
    await Promise.all([own.stop(), data.stop(), upstream.stop()]);
  });

  const call = async ({ url }, { token }, name) =>
    (await toolReply({ url: `${url}/mcp/${server.name}`, token }, name)).result;

  test("1,000 interleaved calls never carry another's token or rows, while each token is refreshed once", async () => {
    const tools = ["by_form", "by_code", "by_policy", "by_query"];
    upstream.expireTokens();
    let next = 0;
    const worker = async () => {
      for (let index = next++; index < 1_000; index = next++) {
        const [person, replica, tool] = [
          people[index % 10],
          [a, b][Math.floor(index / 10) % 2],
          tools[Math.floor(index / 20) % 4],
        ];
        const result = await call(replica, person, tool);
        const [who, rows] = [{ who: person.name }, { rows: [{ owner: person.email }] }];
        expect(result.structuredContent ?? textOf(result)).toMatchObject(
          { by_form: who, by_code: { ...who, ...rows } }[tool] ?? rows,
        );
      }
    };
    await Promise.all(Array.from({ length: 50 }, worker));
    expect(people.map(({ name }) => upstream.grants[name].refreshed)).toEqual(Array(10).fill(1));
  }, 120_000);

  test("no setting stays on a pooled connection, after a read, a write or a failure", async () => {
    for (const tool of ["by_policy", "writing", "failing"]) {
      await Promise.all(people.map((person) => call(a, person, tool)));
      const after = await Promise.all(people.map((person) => call(a, person, "unset")));
      expect(after.flatMap(({ structuredContent }) => structuredContent.rows)).toEqual([]);
    }
    expect((await call(a, people[0], "writing")).structuredContent.rowCount).toBe(1);
  });

  test("a statement fails where its user is exempt from a table's policies", async () => {
    expect(textOf(await call(a, people[0], "exempt"))).toContain("Row-level security on unforced_notes does not apply");
  });

  test("an export takes its caller and the personal value from the environment", async () => {
    const { dir, command } = unpacked(await exported(server, "format=npm"));
    const env = { DB: data.url, TOKEN: "pasted-someone", MCP_CALLER_EMAIL: people[3].email };
    const running = await listening([command, "--http", "--port", "0"], env);
    onTestFinished(() => running.stop().then(() => removeDir(dir)));
    const rows = [{ owner: people[3].email }];
    expect((await callOnce(running, "by_code")).structuredContent).toEqual({ who: "someone", rows });
    expect((await callOnce(running, "by_policy")).structuredContent.rows).toEqual(rows);
    expect(textOf(await callOnce(running, "by_query"))).toContain("MCP_CALLER_GROUPS is not set");
  });
});

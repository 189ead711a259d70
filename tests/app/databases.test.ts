import { beforeAll, describe, expect, inject, test } from "vitest";
import { queryTool, schemaResource } from "@/components/sql/starting-items";
import { tableTool } from "@/components/sql/table-tool";
import { readArchive } from "@/lib/import/archive";
import { createServer } from "../support/api";
import { callOnce, connect, textOf } from "../support/clients";
import { hasDatabase, PASSWORD, startDatabase } from "../support/databases";
import { exported } from "../support/exported";
import { allPages } from "../support/pages";

const studio = inject("studio");

const TABLES = {
  postgres: `create table teams (id int primary key); create table "Order ""Items""" ("order" int primary key, "team: id" int references teams, "limit" text, doc jsonb);
    comment on table teams is 'Who owns what'; insert into teams values (1); insert into "Order ""Items""" values (1, 1, 'x', null), (2, null, 'y', null)`,
  mysql: `create table teams (id int primary key) comment 'Who owns what'; create table \`Order "Items"\` (\`order\` int primary key, \`team: id\` int, \`limit\` text, doc blob, foreign key (\`team: id\`) references teams (id));
    insert into teams values (1); insert into \`Order "Items"\` values (1, 1, 'x', null), (2, null, 'y', null)`,
};

for (const dialect of Object.keys(TABLES)) {
  describe.skipIf(!hasDatabase(dialect))(dialect, () => {
    let db;
    beforeAll(async () => {
      db = await startDatabase(dialect);
      await db.query(TABLES[dialect]);
      return db.stop;
    });

    test("a URL on localhost is approved in one step, and its tables become items that run", async () => {
      const server = await createServer(studio, { allowedHosts: ["127.0.0.1:9"] });
      const url = db.url.replace("127.0.0.1", "localhost");
      expect((await server.call("PUT", "/databases/DB", { url })).body.error.code).toBe("needs_approval");
      const { tables } = await server.must("PUT", "/databases/DB", { url, approve: true });
      expect((await server.must("GET", "/settings")).approvedHosts).toEqual([new URL(url).host]);
      expect(await server.must("GET", "/databases")).toEqual({ databases: [{ name: "DB", dialect }] });
      expect((await server.must("GET", "/databases/DB")).tables).toEqual(tables);
      expect((await server.must("GET", "/env")).env).toEqual([{ name: "DB", secret: true }]);
      const [items, teams] = tables;
      expect(teams.comment).toBe("Who owns what");
      expect(items.columns.slice(0, 2)).toEqual([
        { name: "order", type: expect.stringMatching(/^int/), key: true },
        { name: "team: id", type: expect.stringMatching(/^int/), references: "teams" },
      ]);

      const source = { connection: "DB", dialect };
      await server.save({
        ...(await server.must("GET", "")),
        allowedHosts: [new URL(url).host],
        tools: [tableTool(items, source), queryTool(tables, source)],
        resources: [schemaResource(source)],
      });
      expect(await server.problems()).toEqual([]);
      const live = await server.publish();
      const rows = async (tool, args) => {
        const { structuredContent } = await callOnce(live, tool, args);
        return (structuredContent.result ?? structuredContent).rows;
      };
      expect((await rows("list_order_items")).map((row) => row.order)).toEqual([1, 2]);
      expect(await rows("list_order_items", { team_id: 1, limit_2: "x" })).toEqual([
        { order: 1, "team: id": 1, limit: "x", doc: null },
      ]);
      expect(await rows("query", { sql: "select id from teams" })).toEqual([{ id: 1 }]);
      const client = await connect("modern", live);
      expect(JSON.parse((await client.readResource({ uri: `${dialect}://db/schema` })).contents[0].text).rows).toEqual(
        tables,
      );
      await client.close();
      const { error } = (await server.call("PUT", "/databases/DB", { url: db.url, approve: true })).body;
      expect(error).toMatchObject({ code: "needs_force", message: expect.stringContaining("until you publish") });
    });

    test("a table's tool filters by a choice and a range, and pages through all that match", async () => {
      const state = dialect === "mysql" ? "enum('open', 'it''s done')" : "state";
      if (dialect === "postgres") await db.query("create type state as enum ('open', 'it''s done')");
      const values = Array.from(
        { length: 300 },
        (_, id) => `(${id}, ${id < 240 ? "'it''s done'" : "'open'"}, '2026-01-${id < 7 ? "01" : "15"}')`,
      );
      await db.query(
        `create table visits (id int primary key, state ${state}, day date); insert into visits values ${values}`,
      );
      const server = await createServer(studio);
      const { tables } = await server.must("PUT", "/databases/DB", { url: db.url, approve: true });
      const tool = tableTool(tables.at(-1), { connection: "DB", dialect });
      expect(tool.inputSchema.properties.state.enum).toEqual(["open", "it's done"]);
      await server.must("PUT", "/tools/list_visits", tool);
      const pages = await allPages((args) => callOnce(server.draft, tool.name, args), {
        state: "it's done",
        day_from: "2026-01-02",
        day_to: "2026-01-15",
      });
      expect(pages.map(({ rowCount, truncated }) => [rowCount, truncated])).toEqual([
        ...Array(4).fill([50, true]),
        [33, false],
      ]);
      expect(pages.flatMap(({ rows }) => rows.map(({ id }) => id))).toEqual(
        Array.from({ length: 233 }, (_, index) => index + 7),
      );
      const [step] = (await server.lastCall()).steps;
      expect(step).toMatchObject({
        type: "sql",
        name: expect.stringMatching(/limit 51 offset 200$/),
        result: "33 rows",
      });
      expect(step.waitMs + step.connectMs + step.queryMs).toBeCloseTo(step.durationMs, -1);
      expect(step.queryMs).toBeGreaterThan(0);
    });

    test("a table's tool takes a time as its rows show it, or in another zone", async () => {
      const [type, zone] = dialect === "mysql" ? ["timestamp", ""] : ["timestamptz", "Z"];
      const at = (hour) =>
        zone ? `'2026-01-01 ${hour}:00:00${zone}'` : `from_unixtime(${Date.UTC(2026, 0, 1, hour) / 1000})`;
      await db.query(
        `create table wakings (id int primary key, at ${type}); insert into wakings values (1, ${at(10)}), (2, ${at(11)}), (3, ${at(12)})`,
      );
      const server = await createServer(studio);
      const { tables } = await server.must("PUT", "/databases/DB", { url: db.url, approve: true });
      await server.must("PUT", "/tools/list_wakings", tableTool(tables.at(-1), { connection: "DB", dialect }));
      const rows = async (args) => (await callOnce(server.draft, "list_wakings", args)).structuredContent.result.rows;
      const all = await rows({});
      for (const at_from of [all[1].at, "2026-01-01T13:00:00+02:00"])
        expect(await rows({ at_from })).toEqual(all.slice(1));
    });

    test.each([
      [
        "a wrong password",
        (url) => url.replace("w0rd", "wrong"),
        /Cannot connect.*(password authentication failed|Access denied)/,
      ],
      ["no password", (url) => url.replace(/:p%40.*@/, "@"), /Cannot connect.*(the URL has none|Access denied)/],
      [
        "a server without the TLS that the URL asks for",
        (url) => `${url}?sslmode=verify-full`,
        /Cannot connect.*(does not support|certificate)/,
      ],
      [
        "the studio's own port",
        (url) => url.replace(db.host, new URL(studio.url).host),
        /sandbox blocked a connection/,
      ],
    ])("%s is explained, and changes nothing", async (_what, change, message) => {
      const server = await createServer(studio);
      const { status, body, text } = await server.call("PUT", "/databases/DB", { url: change(db.url), approve: true });
      expect([status, body.error.message]).toEqual([422, expect.stringMatching(message)]);
      expect(text).not.toContain(PASSWORD);
      expect(await server.must("GET", "")).toEqual({ format: 1, name: server.name });
      expect((await server.must("GET", "/settings")).privateNetwork).toBe(false);
    });

    test.each(["127.0.0.1", "localhost"])("%s is blocked until it is allowed, and the log names it", async (name) => {
      const env = [{ name: "DB", default: db.url.replace("127.0.0.1", name) }];
      const server = await createServer(studio, {
        env,
        tools: [{ name: "one", handler: { type: "sql", connection: "DB", query: "select 1" } }],
      });
      expect(textOf(await callOnce(server.draft, "one"))).toMatch(/sandbox blocked a connection/);
      await expect
        .poll(server.lastCall)
        .toMatchObject({ outcome: "blocked_host", error: { host: db.host.replace("127.0.0.1", name) } });
    });
  });
}

test("only a package with an SQL handler holds the drivers and their licences", async () => {
  const contents = async (fields) => {
    const files = await readArchive(await exported(await createServer(studio, fields), ""));
    return [
      [...files.keys()].filter((path) => /postgres|mysql/.test(path)).sort(),
      /## mysql2 [\s\S]*## pg /.test(files.get("package/NOTICES.md")),
    ];
  };
  expect(await contents({})).toEqual([[], false]);
  const tools = [{ name: "one", handler: { type: "sql", connection: "DB", query: "select 1" } }];
  expect(await contents({ env: [{ name: "DB" }], tools })).toEqual([
    ["package/dist/mysql.js", "package/dist/postgres.js"],
    true,
  ]);
});

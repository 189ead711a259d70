import { afterAll, beforeAll, beforeEach, describe, expect, inject, test } from "vitest";
import { codeTools, createServer } from "../../support/api";
import { callWith, httpTransport, newClient, textOf } from "../../support/clients";
import { hasDatabase, startDatabase } from "../../support/databases";
import { exported, stdioTransport, unpacked } from "../../support/exported";
import { removeDir } from "../../support/studio";

const DIALECTS = {
  postgres: {
    kinds: `create table kinds (big bigint, small bigint, exact numeric(30, 10), day date, moment timestamp, bytes bytea, doc jsonb, ratio real, yes boolean);
      insert into kinds values (9007199254740993, 7, 12345678901234567890.0123456789, '2026-01-01', '2026-01-01 00:30:00', '\\x00ff10', '{"id": 9007199254740993}', 1.1, true)`,
    lookalikes:
      "select ':a' as s, $q$ :a; $q$ as d, E'\\':a' as e, '7'::int as \":a\", (array[1,2,3])[2:3] as slice, :b as b /* :a /* ; */ :a */ -- :a\n;",
    seen: { s: ":a", d: " :a; ", e: "':a", ":a": 7, slice: [2, 3], b: "B" },
    sleep: "select pg_sleep(:a)",
    endless: "select generate_series(1, 1000000000) as n",
    slow: "select pg_sleep(20)",
    busy: "select count(*) as n from pg_stat_activity where state = 'active' and query like 'select pg_sleep%'",
    drop: "select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'mortise'",
    session: "select pg_backend_pid() as id, pg_sleep(0.05)",
    sneaky: [
      "with gone as (delete from t returning *) select * from gone",
      "select * into other from t",
      "do $$ begin delete from t; end $$",
    ],
    yes: true,
    moments: "create table moments (at timestamptz, note text)",
    epoch: "select extract(epoch from at)::float as seconds, note from moments where at = :a",
    asJson: "select :a::jsonb as doc",
    wide: "select repeat('x', 3000000) from generate_series(1, 400)",
    lock: ["select pg_advisory_lock(5)", "select count(*) as n from pg_locks where locktype = 'advisory'"],
  },
  mysql: {
    kinds: `create table kinds (big bigint, small bigint, exact decimal(30, 10), day date, moment datetime, bytes blob, doc json, ratio float, yes bit(1));
      insert into kinds values (9007199254740993, 7, 12345678901234567890.0123456789, '2026-01-01', '2026-01-01 00:30:00', x'00ff10', '{"id": 9007199254740993}', 1.1, 1)`,
    lookalikes: "select ':a' as s, \" :a; \" as d, '\\':a' as e, 7 as `:a`, :b as b /* :a ; */ # :a\n -- :a\n;",
    seen: { s: ":a", d: " :a; ", e: "':a", ":a": 7, b: "B" },
    sleep: "select sleep(:a)",
    endless: `select 1 as n from ${Array.from({ length: 20 }, (_, n) => `t t${n}`)} limit 1000000000`,
    // Alone, an interrupted sleep would give 1 and no error.
    slow: "select 1 from t where sleep(20)",
    busy: "select count(*) as n from information_schema.processlist where info like 'select sleep%'",
    session: "select connection_id() as id, sleep(0.05)",
    sneaky: [
      "/*!50000 drop table t */",
      "set statement tx_read_only = 0 for delete from t",
      "select * from t into outfile 'copy'",
      "select 1 into outfile /*!*/ 'copy'",
    ],
    yes: 1,
    moments: "set global time_zone = '+09:00'; create table moments (at timestamp(3), note text)",
    epoch: "select unix_timestamp(at) + 0e0 as seconds, note from moments where at = :a",
    asJson: "select json_extract(:a, '$') as doc",
    wide: `select repeat('x', 3000000) from ${Array.from({ length: 6 }, (_, n) => `t t${n}`)}`,
    lock: ["select get_lock('job', 0)", "select 1 - is_free_lock('job') as n"],
  },
};

function definitionFor({ lookalikes, sleep, session, asJson, epoch }) {
  const handler = (fields) => ({ type: "sql", connection: "DB", ...fields });
  const tools = {
    find: { query: "select id, name from t where (:a is null or name = :a) order by id", maxRows: 2 },
    page: { query: "select id from t order by id limit :a" },
    join: { query: "select a.id, b.id from t a, t b where a.id = 1 and b.id = 2" },
    lookalikes: { query: lookalikes },
    kinds: { query: "select * from kinds" },
    among: { query: "select id from t where id in (:a) and id not in ( /* also */ :b ) order by id" },
    as_json: { query: asJson },
    add: { query: "insert into t values (:a, :b)", write: true },
    rename: { query: "update t set name = :a", write: true, maxRows: 1 },
    sly: { query: "delete from t" },
    sly_ddl: { query: "drop table t" },
    sleep: { query: sleep },
    session: { query: session },
  };
  const inputSchema = { type: "object", properties: { a: {}, b: {} } };
  const moment = { type: "object", properties: { a: { type: "string", format: "date-time" }, b: { type: "string" } } };
  const code = codeTools({
    from_code: "return ctx.sql(args.a.connection ?? 'DB', args.a.query, args.b, args.a.options);",
  });
  return {
    env: [{ name: "DB", secret: true }],
    files: code.files,
    tools: [
      ...code.tools,
      {
        name: "stamp",
        inputSchema: moment,
        handler: handler({ query: "insert into moments values (:a, :b)", write: true }),
      },
      { name: "note", inputSchema: moment, handler: handler({ query: "insert into t values (9, :a)", write: true }) },
      { name: "epoch", inputSchema: moment, handler: handler({ query: epoch }) },
      ...Object.entries(tools).map(([name, fields]) => ({ name, inputSchema, handler: handler(fields) })),
      {
        name: "big",
        inputSchema: { type: "object", properties: { a: { type: "integer" } } },
        handler: handler({ query: "select small from kinds where big = :a" }),
      },
      { name: "ask_all", handler: handler({ queryFrom: "a" }) },
      { name: "ask", handler: handler({ queryFrom: "a", maxRows: 3 }) },
    ],
    resources: [
      { name: "row", uriTemplate: "t://{id}", handler: handler({ query: "select name from t where id = :id" }) },
    ],
  };
}

const TIMEOUT_MS = 4_000;

for (const [dialect, sql] of Object.entries(DIALECTS)) {
  describe.skipIf(!hasDatabase(dialect))(dialect, () => {
    let [db, server] = [];
    beforeAll(async () => {
      db = await startDatabase(dialect, { tls: true });
      await db.query(`create table t (id int primary key, name varchar(100)); ${sql.kinds}; ${sql.moments}`);
      server = await createServer(inject("studio"), { ...definitionFor(sql), allowedHosts: [db.host] });
      await server.must("PATCH", "/settings", { privateNetwork: true, timeoutMs: TIMEOUT_MS });
      return db.stop;
    });
    beforeEach(() => db.query("delete from t; insert into t values (1, 'a'), (2, 'b'), (3, 'é🙂')"));

    test("a certificate that nobody signed is refused when the URL says to verify it", async () => {
      const { body } = await server.call("PUT", "/databases/OTHER", { url: `${db.url}?sslmode=verify-full` });
      expect(body.error.message).toMatch(/Cannot connect.*(certificate|issuer)/i);
    });

    const places = {
      async hosted() {
        await server.must("PUT", "/env/DB", { value: `${db.url}?sslmode=require` });
        return { transport: httpTransport("modern", await server.publish()) };
      },
      async exported() {
        const { dir, command } = unpacked(await exported(server, "packageName=sql"));
        const env = { DB: db.url, TZ: "America/Los_Angeles" };
        return { dir, transport: stdioTransport("modern", command, env, ["--timeout-ms", String(TIMEOUT_MS)]) };
      },
    };

    describe.each(Object.keys(places))("%s", (place) => {
      let [client, dir] = [newClient("modern")];
      beforeAll(async () => {
        const opened = await places[place]();
        dir = opened.dir;
        await client.connect(opened.transport);
      });
      afterAll(async () => {
        await client.close();
        if (dir) removeDir(dir);
      });
      const call = (name, a, b) => client.callTool({ name, arguments: { a, b } });
      const result = async (...args) => {
        const answer = await call(...args);
        return answer.structuredContent ?? textOf(answer);
      };
      const onPostgres = (name, run) => dialect === "postgres" && test(name, run);
      const count = async () => Number((await db.query("select count(*) as n from t"))[0].n);

      test("binds arguments, takes an absent one as NULL, and caps the rows", async () => {
        expect(await result("find", "é🙂")).toEqual({ rows: [{ id: 3, name: "é🙂" }], rowCount: 1, truncated: false });
        expect(await result("find")).toMatchObject({ rows: [{ id: 1 }, { id: 2 }], rowCount: 2, truncated: true });
        expect((await result("page", 1)).rows).toEqual([{ id: 1 }]);
        expect(await result("ask", sql.endless)).toMatchObject({ rowCount: 3, truncated: true });
        expect((await result("join")).rows).toEqual([{ id: 1, id_2: 2 }]);
        expect(JSON.parse((await client.readResource({ uri: "t://2" })).contents[0].text).rows).toEqual([
          { name: "b" },
        ]);
      });

      test("an argument is never SQL, and a colon in a string, a comment or a cast is no parameter", async () => {
        const attack = "'; drop table t; --";
        expect(await result("add", 4, attack)).toEqual({ rows: [], rowCount: 1, truncated: false });
        expect((await result("find", attack)).rows).toEqual([{ id: 4, name: attack }]);
        expect((await result("lookalikes", "A", "B")).rows).toEqual([sql.seen]);
      });

      test("a list fills IN, or is JSON where JSON is wanted", async () => {
        const ids = async (a, b) => (await result("among", a, b)).rows.map(({ id }) => id);
        expect([await ids([1, 2], [2, 3]), await ids([1, 3], []), await ids([], [1])]).toEqual([[1], [1, 3], []]);
        for (const doc of [[], [1, "a"]]) expect((await result("as_json", doc)).rows).toEqual([{ doc }]);
      });

      test("a whole number keeps its digits on the way in", async () => {
        await result("add", 4, 1234567890123456);
        expect(await db.query("select name from t where id = 4")).toEqual([{ name: "1234567890123456" }]);
        expect([
          (await result("big", "9007199254740993")).rowCount,
          (await result("big", "9007199254740992")).rowCount,
        ]).toEqual([1, 0]);
        expect(await result("big", 2 ** 53)).toMatch(/Send its digits as a string/);
      });

      test("the model's statement leaves no lock behind, and cannot fill the memory", async () => {
        expect((await result("ask", sql.lock[0])).rowCount).toBe(1);
        expect(Number((await db.query(sql.lock[1]))[0].n)).toBe(0);
        expect((await result("ask", "select name from t where name = 'é🙂' and id = 3")).rows).toEqual([
          { name: "é🙂" },
        ]);
        expect(await result("ask_all", sql.wide)).toMatch(/rows are larger than the limit of 16 MiB/);
      });

      test("loses no digit and shifts no day", async () => {
        expect((await result("kinds")).rows).toEqual([
          {
            big: "9007199254740993",
            small: 7,
            exact: "12345678901234567890.0123456789",
            day: "2026-01-01",
            moment: "2026-01-01 00:30:00",
            bytes: "AP8Q",
            doc: { id: "9007199254740993" },
            ratio: 1.1,
            yes: sql.yes,
          },
        ]);
      });

      test("writes only with `write`, in full, and not after a failure", async () => {
        expect((await result("rename", "all")).rowCount).toBe(3);
        expect(await db.query("select distinct name from t")).toEqual([{ name: "all" }]);
        expect(await result("add", 1, "again")).toMatch(/duplicate/i);
        for (const tool of ["sly", "sly_ddl"])
          expect(await result(tool)).toMatch(/read.only transaction\. This handler is read-only/i);
        expect(await result("ask", "commit; drop table t")).toMatch(/this is 2 statements/);
        for (const text of ["delete from t", ...sql.sneaky])
          expect(await result("ask", text)).toMatch(/read.only transaction/i);
        expect(await count()).toBe(3);
        expect((await result("ask", "/* why */ (select count(*) as n from t);")).rows).toEqual([{ n: 3 }]);
      });

      test("a slow or cancelled statement ends in the database too", async () => {
        const busy = async () => Number((await db.query(sql.busy))[0].n);
        expect(await result("ask", sql.slow)).toMatch(/took longer than/);
        const cancel = new AbortController();
        callWith("modern", client, { name: "sleep", arguments: { a: 60 } }, { signal: cancel.signal }).catch(() => {});
        await expect.poll(busy).toBe(1);
        cancel.abort();
        await expect.poll(busy).toBe(0);
      });

      test("shares five connections, and gets over losing them", async () => {
        const ids = async () =>
          new Set(
            (await Promise.all(Array.from({ length: 20 }, () => result("session")))).map(({ rows }) => rows[0].id),
          );
        const before = await ids();
        expect(before.size).toBeGreaterThan(1);
        expect(before.size).toBeLessThanOrEqual(5);
        const drops = dialect === "mysql" ? [...before].map((id) => `kill ${id}`) : [sql.drop];
        // MySQL's pool may have closed one of them already.
        const failed = (await Promise.allSettled(drops.map((text) => db.query(text)))).filter(({ reason }) => reason);
        expect(failed.length).toBeLessThan(drops.length);
        await expect.poll(async () => (await result("find", "a")).rowCount).toBe(1);
      });

      test("a date-time input is the same moment in any zone, and a text that looks like one stays as it is", async () => {
        await db.query("delete from moments");
        await result("note", "2026-01-02T03:04:05Z");
        expect(await db.query("select name from t where id = 9")).toEqual([{ name: "2026-01-02T03:04:05Z" }]);
        expect((await result("stamp", "2026-01-02T03:04:05.25Z", "2026-01-02T03:04:05Z")).rowCount).toBe(1);
        expect((await result("epoch", "2026-01-02T05:04:05.250+02:00")).rows).toEqual([
          { seconds: Date.parse("2026-01-02T03:04:05.25Z") / 1000, note: "2026-01-02T03:04:05Z" },
        ]);
      });

      test("ctx.sql has a handler's binding and its rules", async () => {
        const run = (query, values, options) => result("from_code", { query, options }, values);
        expect(await run("select id from t where id in (:ids) order by id", { ids: [1, 3] }, { maxRows: 1 })).toEqual({
          rows: [{ id: 1 }],
          rowCount: 1,
          truncated: true,
        });
        expect(await run("delete from t")).toMatch(/read-only/);
        expect(await run("select 1; select 2")).toMatch(/one statement/);
        expect(await run("select * from t where id = ?", [1])).toMatch(/^Write ctx.sql/);
        expect(await result("from_code", { connection: "postgres://elsewhere/db", query: "select 1" })).toMatch(
          /name of a variable/,
        );
        expect([
          (await run("delete from t where id = :id", { id: 2 }, { write: true })).rowCount,
          await count(),
        ]).toEqual([1, 2]);
      });

      onPostgres("a parameter gets its value's type where PostgreSQL cannot tell it", async () => {
        const value = async (expression, values) => {
          const answer = await result("from_code", { query: `select ${expression} as v` }, values);
          return answer.rows ? answer.rows[0].v : answer;
        };
        expect(await value("concat('%', :word, '%')", { word: "tea" })).toBe("%tea%");
        for (const a of [7, "7", 1.5, true, null, ["x"], { b: 1 }])
          expect(await value("json_build_object('a', :a)", { a })).toEqual({ a });
        expect(await value(":a + :b", { a: 1, b: 2 })).toBe(3);
        expect(await value("to_json(:a)", { a: "x" })).toBe("x");
        expect(await value("concat(:day, ' ', date '2026-01-03' > :day)", { day: "2026-01-02" })).toBe("2026-01-02 t");
        expect(await value("concat(:a, missing)", { a: 1 })).toMatch(/column "missing" does not exist/);
      });

      onPostgres("a list of a type that the user made is a list", async () => {
        await db.query(
          "drop type if exists mood; drop domain if exists score; create type mood as enum ('a b', 'c'); create domain score as int",
        );
        const { rows } = await result(
          "ask",
          "select array['a b', 'c', null]::mood[] as moods, array[1]::score[] as scores, 'c'::mood as one, null::mood[] as none",
        );
        expect(rows).toEqual([{ moods: ["a b", "c", null], scores: [1], one: "c", none: null }]);
      });

      test("a tool with no input schema lists its query's parameters", async () => {
        expect((await client.listTools()).tools.at(-1).inputSchema).toEqual({
          type: "object",
          properties: { a: { type: "string" } },
          required: ["a"],
        });
      });
    });
  });
}

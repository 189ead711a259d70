import fc from "fast-check";
import { expect, test } from "vitest";
import { analyse } from "@/runtime/check/analyse";
import { parseDatabaseUrl } from "@/runtime/definition/database-url";
import { parameterNames, tokenize } from "@/runtime/definition/sql";

const SEEDED = { seed: 5, numRuns: 500 };
const sqlish = fc.string({ unit: fc.constantFrom(..."'\"`\\:;$#-/*! \nEa1é"), maxLength: 30 });
const parameters = (text, dialect) =>
  tokenize(text, dialect)
    .filter(({ kind }) => kind === "parameter")
    .map((token) => token.text);

test.each(["postgres", "mysql"])(
  "%s: tokens add up to the query, and nothing in a string is a parameter",
  (dialect) => {
    fc.assert(
      fc.property(sqlish, (text) => {
        expect(
          tokenize(text, dialect)
            .map((token) => token.text)
            .join(""),
        ).toBe(text);
        const quoted = `'${(dialect === "mysql" ? text.replaceAll("\\", "\\\\") : text).replaceAll("'", "''")}'`;
        expect(parameters(`select :x, ${quoted}, :y`, dialect)).toEqual([":x", ":y"]);
      }),
      SEEDED,
    );
  },
);

test.each([
  ["select x::int, :a::text, y[1:n], :a from t where z=:b", ["a", "b"]],
  ["select doc #> '{a}', '\\' from t where id = :id", ["id"]],
  ["select `:no`, 'it\\'s :no' from t where id = :id", ["id"]],
  ["# look up :no\nselect @n := :n", ["n"]],
  ["select '{{1,2},{3,4}}'::int[], a$b$, :c", ["c"]],
])("without a dialect, %j has the parameters %j", (query, names) => expect(parameterNames(query)).toEqual(names));

test("any user, password and database survive a URL", () => {
  const text = fc.string({ unit: "grapheme", minLength: 1 }).filter((each) => !/^\.+$/.test(each));
  fc.assert(
    fc.property(text, text, text, (user, password, database) => {
      const [u, p, d] = [user, password, database].map(encodeURIComponent);
      expect(parseDatabaseUrl(` mariadb://${u}:${p}@[::1]/${d}\n`)).toMatchObject({
        dialect: "mysql",
        hostname: "[::1]",
        port: 3306,
        user,
        password,
        database,
      });
    }),
    SEEDED,
  );
});

test.each([
  ["", "prefer"],
  ["?sslmode=disable", "off"],
  ["?sslmode=require&channel_binding=require", "encrypt"],
  ["?ssl-mode=REQUIRED", "encrypt"],
  ["?sslmode=verify-full&sslrootcert=system", "verify"],
  ["?sslrootcert=system", "verify"],
  ["?sslmode=require&sslaccept=strict", "verify"],
  ["?sslmode=require&sslrootcert=system", "verify"],
  ["?sslmode=require&sslaccept=accept_invalid_certs", "encrypt"],
  ['?ssl={"rejectUnauthorized":true}', "verify"],
])("the options %j mean TLS is %s", (options, tls) =>
  expect(parseDatabaseUrl(`postgresql://db/a${options}`).tls).toBe(tls),
);

test.each([
  ["jdbc:postgresql://db/a", /starts with postgres:\/\//],
  ["postgres://me:hunter#2@db/a", /# as %23/],
  ["postgres://me:12/hunter@db/a", /\/ as %2F/],
  ["postgres://me:hunter%@db/a", /% as %25/],
  ["postgres://db/a?sslrootcert=ca.pem", /names a file/],
])("%s is refused without being repeated", (url, message) => {
  expect(() => parseDatabaseUrl(url)).toThrow(message);
  expect(() => parseDatabaseUrl(url)).not.toThrow(/hunter/);
});

test.each([
  [{ query: "select * from t where a = '{{args.a}}'" }, "error /query", /Write :name/],
  [{ query: "select 1; select 2" }, "error /query", /this is 2/],
  [{ query: "select a ? 'k' from t where id = ?" }, "error /query", /Name each parameter/],
  [{ query: " -- nothing" }, "error /query", /empty/],
  [{ query: "select :a, :b" }, "warning /query", /:b is not one of the inputs/],
  [{ queryFrom: "a", write: true }, "error /write", /cannot go with write/],
  [{ queryFrom: "b" }, "error /queryFrom", /not one of the inputs/],
  [{ query: "select 1", connection: "OTHER" }, "error /connection", /OTHER is not one/],
])("%j is a problem", async (fields, where, message) => {
  const tool = {
    name: "a",
    inputSchema: { type: "object", properties: { a: { type: "string" } } },
    handler: { type: "sql", connection: "DB", ...fields },
  };
  const { problems } = await analyse({ format: 1, name: "a", env: [{ name: "DB" }], tools: [tool] });
  expect(
    problems.map((each) => [`${each.severity} ${each.path.replace("/tools/0/handler", "")}`, each.message]),
  ).toEqual([[where, expect.stringMatching(message)]]);
});

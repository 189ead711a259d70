import { expect, test } from "vitest";
import { httpToCode } from "@/lib/drafts/convert/http-to-code";
import { analyse } from "@/runtime/check/analyse";
import { validateDefinition } from "@/runtime/check/validate";
import { parameterNames } from "@/runtime/definition/sql";
import { localCaller } from "@/runtime/entries/package/server";
import { withCaller } from "@/runtime/handlers/sql/as-caller";
import { textOf } from "../../support/clients";
import { inProcess } from "../../support/in-process";
import { loopbackServer } from "../../support/loopback";

const ANN = { type: "user", id: "1", email: "ann@example.com", groups: ["a b", "c"] };
const text = (template) => ({ type: "text", text: template });

async function called(fields, caller, args = {}) {
  const { request } = await inProcess(fields);
  return textOf(await request("tools/call", { name: "t", arguments: args }, { caller }));
}

test("the model cannot supply the caller, and a plain {{caller}} in a section keeps its meaning", async () => {
  const tools = [
    {
      name: "t",
      handler: text(
        "{{#args.rows}}{{@caller.email}} {{caller.email}}{{/args.rows}} {{#@caller.groups}}<{{.}}>{{/@caller.groups}}{{caller}}",
      ),
    },
  ];
  const forged = { "@caller": { email: "x" }, "@caller.email": "x", caller: { email: "row" } };
  expect(await called({ tools }, ANN, { rows: [forged], ...forged })).toBe("ann@example.com row <a b><c>");
  const fixed = [
    {
      name: "t",
      inputSchema: { type: "object", properties: { who: {} } },
      fixed: { who: "{{@caller.email}}" },
      handler: text("{{args.who}}"),
    },
  ];
  expect(await called({ tools: fixed }, ANN, { who: "x" })).toBe(ANN.email);
  expect(
    withCaller("select :caller.email, ':caller.id'", { args: { "caller.email": "x" }, caller: (field) => ANN[field] }),
  ).toEqual({ "caller.email": ANN.email });
  expect(parameterNames("select :caller.email, :caller, :a")).toEqual(["caller", "a"]);
});

test.each([
  [{ type: "user", id: "1", groups: [] }, "yours is not verified"],
  [{ ...ANN, groups: [] }, "the caller is in none"],
  [{ type: "key", id: "1" }, "made with a key"],
  [{ type: "anonymous", id: "127.0.0.1" }, "has not signed in"],
  [localCaller({ MCP_CALLER_EMAIL: " " }), "MCP_CALLER_EMAIL is not set"],
])(
  "a request that needs the email and groups of %j is refused and not sent, as a handler and as code",
  async (caller, words) => {
    const upstream = await loopbackServer();
    const tool = {
      name: "t",
      handler: {
        type: "http",
        method: "GET",
        url: `${upstream.url}/{{@caller.id}}`,
        query: { user: "{{@caller.email}}", in: "{{@caller.groups}}" },
      },
    };
    const asCode = {
      tools: [{ name: "t", handler: { type: "code", file: "t.ts" } }],
      files: { "t.ts": httpToCode(tool, {}) },
    };
    for (const fields of [{ tools: [tool] }, asCode]) {
      expect(await called(fields, caller)).toContain(words);
      await called(fields, ANN);
    }
    expect(upstream.requests.map(({ url }) => url)).toEqual(Array(2).fill("/1?user=ann%40example.com&in=a%20b&in=c"));
  },
);

test("an export's caller comes from the environment", () => {
  expect(localCaller({ MCP_CALLER_EMAIL: "A@Example.com", MCP_CALLER_GROUPS: "a, b c," })).toEqual({
    type: "local",
    id: "local",
    email: "a@example.com",
    groups: ["a", "b c"],
  });
});

test("a token that all callers share cannot be got with one caller's details", async () => {
  const upstream = await loopbackServer();
  const auth = { type: "clientCredentials", tokenUrl: upstream.url, clientId: "{{@caller.email}}", clientSecret: "a" };
  const fields = {
    apis: { a: { baseUrl: upstream.url, auth } },
    tools: [{ name: "t", handler: { type: "http", api: "a", method: "GET", url: "/" } }],
  };
  expect([await called(fields, ANN), upstream.requests]).toEqual([expect.stringContaining("All callers share"), []]);
});

const sql = (name, fields) => ({ name, description: "a", handler: { type: "sql", connection: "DB", ...fields } });
const personal = (more) => ({ name: "TOKEN", personal: { hosts: ["example.com"], ...more } });
const oauth = { authorizeUrl: "https://example.com/a", tokenUrl: "https://example.com/t", clientId: "a" };

test.each([
  [{ tools: [{ name: "t", handler: text("{{@caller.name}}") }] }, "There is no {{@caller.name}}"],
  [{ tools: [sql("a", { query: "select :caller.name" })] }, "There is no :caller.name"],
  [{ tools: [sql("a", { query: "select '{{@caller.email}}'" })] }, "A query cannot hold"],
  [{ tools: [sql("a", { query: "select 1", session: { "a b": "c" } })] }, "cannot be the name of a setting"],
  [
    {
      tools: [
        sql("a", { query: "select 1", session: { "a.b": "c" } }),
        { ...sql("b", { queryFrom: "q" }), inputSchema: { type: "object", properties: { q: { type: "string" } } } },
      ],
    },
    "both queryFrom and session",
  ],
  [{ env: [{ ...personal(), name: "DB" }], tools: [sql("a", { query: "select 1" })] }, "cannot be personal"],
  [{ env: [personal({ oauth: { ...oauth, clientId: "" } })] }, "needs the client id"],
  [
    {
      env: [personal()],
      apis: {
        a: {
          baseUrl: "https://example.com",
          auth: { type: "clientCredentials", tokenUrl: oauth.tokenUrl, clientId: "a", clientSecret: "{{env.TOKEN}}" },
        },
      },
    },
    "All callers share",
  ],
])("%j is an error", async (fields, words) => {
  const { problems } = await analyse({ format: 1, name: "a", env: [{ name: "DB" }], ...fields });
  expect(problems.filter(({ severity }) => severity === "error").map(({ message }) => message)).toEqual([
    expect.stringContaining(words),
  ]);
});

test.each([
  [{ ...personal(), default: "a" }, "/env/0/default"],
  [personal({ hosts: [] }), "/env/0/personal/hosts"],
  [personal({ oauth: { ...oauth, authorizeUrl: "javascript:alert(1)" } }), "/env/0/personal/oauth/authorizeUrl"],
  [personal({ oauth: { ...oauth, tokenUrl: "https://{{env.HOST}}/t" } }), "/env/0/personal/oauth/tokenUrl"],
])("the variable %j is refused", (variable, path) => {
  expect(validateDefinition({ format: 1, name: "a", env: [variable] }).issues).toMatchObject([{ path }]);
});

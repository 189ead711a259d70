import fc from "fast-check";
import { expect, inject, test } from "vitest";
import { importCurl } from "@/lib/import/curl/import-curl";
import { splitWords } from "@/lib/import/curl/words";
import { analyse } from "@/runtime/check/analyse";
import { fillDefaults } from "@/runtime/definition/schema-check";
import { buildRequest, filledParts } from "@/runtime/handlers/http/request";
import { SignIn } from "@/runtime/handlers/http/sign-in";
import { api } from "../../support/api";

const imported = (command, roles) => importCurl(Buffer.from(command), roles);

/** The request that the imported tool would send with no arguments. It is built and never sent. */
async function requestOf(command, env = {}) {
  const { definition, values } = imported(command);
  expect((await analyse(definition)).problems).toEqual([]);
  for (const value of Object.values(values)) expect(JSON.stringify(definition)).not.toContain(value);
  const [{ handler, inputSchema }] = definition.tools;
  const scope = { args: {}, env: { ...values, ...env } };
  fillDefaults(inputSchema, scope.args);
  const shared = definition.apis?.[handler.api];
  const parts = filledParts(handler, shared, scope);
  const request = buildRequest(parts, shared, scope);
  await new SignIn().apply(request, shared?.auth, scope, parts.ownHeaders);
  const body = request.body instanceof FormData ? [...request.body] : request.body;
  return {
    line: `${request.method} ${request.url}`,
    headers: Object.fromEntries(request.headers),
    body,
    secrets: Object.keys(values),
  };
}

const POSTED = {
  line: "POST https://api.example.com/v1/tickets?draft=1",
  headers: { authorization: "Bearer tok-123", "content-type": "application/json" },
  body: '{"title":"It\'s {{here}} & \\"now\\"","tags":["a"],"n":2}',
  secrets: ["EXAMPLE_TOKEN"],
};

test.each([
  [
    "docs",
    `$ curl -sSL -XPOST "https://api.example.com/v1/tickets?draft=1" \\\n  -H 'Authorization: Bearer tok-123' \\\n  --json '{"title": "It'\\''s {{here}} & \\"now\\"", "tags": ["a"], "n": 2}' | jq .`,
  ],
  [
    "a browser, for bash",
    `curl 'https://api.example.com/v1/tickets?draft=1' \\\n  -H 'authorization: Bearer tok-123' \\\n  -H 'content-type: application/json' \\\n  -H 'sec-fetch-mode: cors' \\\n  --data-raw $'{"title":"It\\'s {{here}} \\u0026 \\\\"now\\\\"","tags":["a"],"n":2}' \\\n  --compressed`,
  ],
  [
    "a browser, for cmd",
    `curl ^"https://api.example.com/v1/tickets?draft=1^" ^\n  -H ^"authorization: Bearer tok-123^" ^\n  -H ^"content-type: application/json^" ^\n  --data-raw ^"^{^\\^"title^\\^":^\\^"It's ^{^{here^}^} ^& ^\\^\\^\\^"now^\\^\\^\\^"^\\^",^\\^"tags^\\^":^[^\\^"a^\\^"^],^\\^"n^\\^":2^}^"`,
  ],
])("a command as %s writes it, also as Windows saves it", async (_source, command) => {
  for (const text of [command, `\uFEFF${command.replaceAll("\n", "\r\n")}\r\n`])
    expect(await requestOf(text)).toMatchObject(POSTED);
});

test.each([
  [
    "curl -G example.com/find -d a=1 -d a=2 --data-urlencode 'q=x & y' -d api_key=k-123",
    { line: "GET http://example.com/find?a=1&a=2&q=x%20%26%20y&api_key=k-123", secrets: ["EXAMPLE_API_KEY"] },
  ],
  [
    "curl https://example.com/pay -u sk_123: -d amount=5 -d 'meta[id]=7'",
    {
      line: "POST https://example.com/pay",
      body: "amount=5&meta%5Bid%5D=7",
      headers: { authorization: "Basic c2tfMTIzOg==" },
    },
  ],
  [
    "curl https://someone:p%40ss@example.com/a",
    { headers: { authorization: `Basic ${btoa("someone:p@ss")}` }, secrets: ["EXAMPLE_PASSWORD"] },
  ],
  [
    "curl -F name=Ada https://example.com/up -b 'sid=abc123'",
    { body: [["name", "Ada"]], headers: { cookie: "sid=abc123" }, secrets: ["EXAMPLE_COOKIE"] },
  ],
  [
    `curl https://example.com --json '{"login":{"password":"hunter2"}}'`,
    { body: '{"login":{"password":"hunter2"}}', secrets: ["EXAMPLE_PASSWORD"] },
  ],
  [
    `curl https://example.com --json '{"id":9007199254740993}'`,
    { body: '{"id":9007199254740993}', headers: { "content-type": "application/json" } },
  ],
  [
    `curl "$BASE_URL/a" -H "X-Api-Key: \${KEY}" -H 'X-Price: $5'`,
    { line: "GET https://example.org/a", headers: { "x-api-key": "from env", "x-price": "$5" }, secrets: [] },
  ],
  ['curl "https://example.com/?a=1^&b=x^%^2Cy"', { line: "GET https://example.com/?a=1&b=x,y" }],
  [
    "curl 'https://example.com/?apitoken=a1a&authtoken=b2b&jwt=c3c&page_token=d' -H 'X-Project-Token: e5e' -H 'X-APIToken: f6f' -H 'X-JWT: Bearer g7g'",
    {
      headers: { "x-jwt": "Bearer g7g" },
      secrets: ["PROJECT_TOKEN", "APITOKEN", "JWT", "APITOKEN_2", "AUTHTOKEN", "JWT_2"].map(
        (name) => `EXAMPLE_${name}`,
      ),
    },
  ],
  [
    `curl https://example.com -u api:k-123 --json '{"key":"color"}'`,
    { body: '{"key":"color"}', secrets: ["EXAMPLE_PASSWORD"] },
  ],
  [
    "curl https://example.com/bot12345:AAAAAAAAAAAAAAAAAAAAAAAA/getMe -u k-123:X",
    { secrets: ["EXAMPLE_USER", "EXAMPLE_ID"] },
  ],
])("%s", async (command, expected) => {
  expect(await requestOf(command, { BASE_URL: "https://example.org", KEY: "from env" })).toMatchObject(expected);
});

test.each([
  ["wget https://example.com", /not a curl command/],
  ["curl -H 'a: b'", /no URL/],
  ["curl 'https://example.com", /never closed/],
  ["curl https://example.com -H Accept: text/html", /more than one URL/],
  ["curl https://example.com -d @body.json", /the file body\.json/],
  ["curl ftp://example.com", /not an http or https/],
  ["curl –H “a: b” https://example.com", /curly quotes/],
])("%s is refused with the cause", (command, message) => expect(() => imported(command)).toThrow(message));

test("any word survives quoting, and any text gives a tool or a refusal", () => {
  const text = fc
    .array(fc.constantFrom(..."'\"\\ \n$|{}=&@-aé", "$'", "-d ", "-H ", "-u "), { maxLength: 10 })
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, (word) => {
      const quoted = [`'${word.replaceAll("'", "'\\''")}'`, `"${word.replace(/["\\$]/g, "\\$&")}"`];
      expect(splitWords(`curl ${quoted.join(" ")}`)).toEqual(["curl", word, word]);
      try {
        expect(imported(`curl https://example.com ${word}`).definition.tools).toHaveLength(1);
      } catch (error) {
        expect(error.status).toBe(422);
      }
    }),
    { seed: 1, numRuns: 1_000 },
  );
});

test("the API gives the credentials back only when asked", async () => {
  const post = (query) =>
    api(inject("studio"), "POST", `/import/curl${query}`, "curl -k https://example.com -H 'X-Token: tok-123'");
  const { text, body } = await post("");
  expect(text).not.toContain("tok-123");
  expect(body.warnings).toEqual(["The option -k was left out.", expect.stringContaining("EXAMPLE_TOKEN")]);
  expect((await post("?values=true")).body.values).toEqual({ EXAMPLE_TOKEN: "tok-123" });
});

test("the author can make any value a secret, an input or fixed", () => {
  const command = `curl https://example.com/tickets/42?region=eu -H 'X-Team: blue' -H 'X-Token: public' --json '{"a": {"b": "c"}}'`;
  expect(imported(command).choices.map(({ id, role }) => `${id} ${role}`)).toEqual([
    "header:X-Team fixed",
    "header:X-Token secret",
    "path:ticket_id fixed",
    "query:region input",
    "body:a input",
  ]);
  const roles = {
    "header:X-Team": "secret",
    "header:X-Token": "fixed",
    "path:ticket_id": "input",
    "query:region": "fixed",
    "body:a": "fixed",
    "body:a.b": "secret",
  };
  const { definition, values } = imported(command, roles);
  expect([definition.tools[0].handler, values]).toMatchObject([
    {
      url: "https://example.com/tickets/{{args.ticket_id}}",
      query: { region: "eu" },
      headers: { "X-Team": "{{env.EXAMPLE_TEAM}}", "X-Token": "public" },
      body: { a: { b: "{{env.EXAMPLE_B}}" } },
    },
    { EXAMPLE_TEAM: "blue", EXAMPLE_B: "c" },
  ]);
});

test.each([
  ...[
    "X-Project-Key: a1b2",
    "X-Next-Token: Bearer abcdef123456",
    "X-Homepage-Token: a",
    "X-Authentication: a",
    "X-Sessionid: a",
  ].map((header) => [`-H '${header}'`, "secret"]),
  ["-H 'Idempotency-Key: a1b2c3d4'", "fixed"],
  ["-H 'Priority: high'", "fixed"],
  [`--json '{"token": "ETH"}'`, "input"],
  [`--json '{"password": "abc"}'`, "secret"],
  ["-d nextPageToken=a1b2c3d4", "input"],
])("%s is taken for %s", (option, role) =>
  expect(imported(`curl https://example.com ${option}`).choices).toMatchObject([{ role }]),
);

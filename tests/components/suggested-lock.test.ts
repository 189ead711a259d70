import { expect, test } from "vitest";
import { suggestedLock } from "@/components/settings/suggested-lock";
import { importCurl } from "@/lib/import/curl/import-curl";
import { convertOpenApi } from "@/lib/import/openapi/convert";

const URL = "https://api.example.com:8443/v1/items";
const hosts = ["api.example.com:8443"];

test.each([
  [`${URL} -H "Authorization: Bearer abcdef123456"`, [{ hosts, header: "Authorization" }]],
  [`${URL} -H "X-Api-Key: abcdef123456"`, [{ hosts, header: "X-Api-Key" }]],
  [`"${URL}?api_key=abcdef123456"`, [{ hosts, query: "api_key" }]],
  [`${URL} -u ann:abcdef123456`, [{ hosts, header: "Authorization" }]],
  [`${URL} -u sk_test_abcdef123456:`, [{ hosts, header: "Authorization" }]],
  [
    'http://localhost:3001/a -H "Authorization: token abcdef123456"',
    [{ hosts: ["http://localhost:3001"], header: "Authorization" }],
  ],
  [`${URL} -d password=abcdef123456`, [undefined]],
])("curl %s locks its secrets as %j", (words, locks) => {
  const { definition, values } = importCurl(Buffer.from(`curl ${words}`));
  expect(Object.keys(values).map((name) => suggestedLock(definition, name))).toEqual(locks);
});

const description = (schemes) =>
  Buffer.from(
    JSON.stringify({
      openapi: "3.1.0",
      info: { title: "Shop" },
      servers: [{ url: "https://api.example.com/v1" }],
      paths: { "/me": { get: { security: [{ a: ["read"] }] } } },
      components: { securitySchemes: { a: schemes } },
    }),
  );

test("an imported sign-in is locked to the address that the API has now, but for a user's name, and not if code reads it", () => {
  const { definition } = convertOpenApi(description({ type: "http", scheme: "basic" }));
  const values = [{ name: "BASE_URL", value: "https://staging.example.com/v1" }];
  expect(["API_USERNAME", "API_PASSWORD"].map((name) => suggestedLock(definition, name, values)?.hosts)).toEqual([
    undefined,
    ["staging.example.com"],
  ]);
  expect(
    suggestedLock({ ...definition, files: { "a.ts": "sign(ctx.env.API_PASSWORD)" } }, "API_PASSWORD"),
  ).toBeUndefined();
});

test("a description's authorization code flow is offered as each person's own sign-in", () => {
  const bytes = description({
    type: "oauth2",
    flows: { authorizationCode: { authorizationUrl: "https://id.example.com/a", tokenUrl: "/token" } },
  });
  expect(convertOpenApi(bytes).signIns.map(({ name }) => name)).toEqual(["a", "a:personal", "none"]);
  expect(convertOpenApi(bytes, { signIn: "a:personal" }).definition.env[1].personal).toEqual({
    hosts: ["api.example.com"],
    oauth: {
      authorizeUrl: "https://id.example.com/a",
      tokenUrl: "https://api.example.com/token",
      clientId: "",
      scope: "read",
    },
  });
});

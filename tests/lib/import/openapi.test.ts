import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { dump } from "js-yaml";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { analyse } from "@/runtime/check/analyse";
import { standInApi } from "../../runtime/behaviour/stand-in-api";
import { api, createServer } from "../../support/api";
import { callOnce } from "../../support/clients";
import { ROOT } from "../../support/studio";
import { body, convert, imported, object, one, query, ref, string } from "./descriptions";

const studio = inject("studio");

test("a cycle is cut, allOf is merged, and readOnly is left out", () => {
  const Base = object({ id: { ...string, readOnly: true }, text: string }, { required: ["id", "text"] });
  const { inputSchema, warnings } = one(body(ref("Comment")), {
    Base,
    Comment: { allOf: [ref("Base"), object({ parent: ref("Comment") }, { required: ["parent"] })] },
  });
  expect(inputSchema).toEqual(object({ text: string, parent: { type: "object" } }, { required: ["text", "parent"] }));
  expect(warnings).toEqual([expect.stringMatching(/^post_a \(POST \/a\): Comment refers to itself/)]);
});

test("null joins a nullable type and its choices, and no output schema is set", () => {
  const { inputs, definition } = one({
    parameters: [query("a", { ...string, nullable: true, enum: ["A"] })],
    responses: { 200: body(string).requestBody },
  });
  expect([inputs.a, definition.tools[0].outputSchema]).toEqual([
    { type: ["string", "null"], enum: ["A", null] },
    undefined,
  ]);
});

test("an id in the path and in the body are two arguments, and any other body is one", () => {
  const { url, body: sent } = one(body(object({ id: string })), {}, "/users/{id}").send({ id: "7", body_id: "8" });
  expect([url.href, sent]).toEqual(["https://example.com/v1/users/7", '{"id":"8"}']);
  expect(one(body({ type: "array", items: string })).send({ body: ["a"] }).body).toBe('["a"]');
  expect(one(body(string, "text/plain")).send({ body: "a" }).body).toBe("a");
});

test("odd parameter names are distinct inputs, and go out under their own names and styles", () => {
  const parameters = [
    ...["StartTime<", "StartTime>", "StartTime", "filter[id]", "$top"].map((name) => query(name)),
    query("filter", object({ eq: {} }), { style: "deepObject" }),
    query("ids", { type: "array" }, { explode: false }),
  ];
  const { inputs, send } = one({ parameters });
  expect(Object.keys(inputs)).toEqual([
    "StartTime_before",
    "StartTime_after",
    "StartTime",
    "filter_id",
    "top",
    "filter",
    "ids",
  ]);
  const { url } = send({
    StartTime_before: "1",
    StartTime_after: "2",
    filter_id: "3",
    top: "4",
    filter: { eq: 1 },
    ids: [1, 2],
  });
  expect(decodeURIComponent(url.search)).toBe("?StartTime<=1&StartTime>=2&filter[id]=3&$top=4&filter[eq]=1&ids=1,2");
});

test("server variables are filled in, and otherwise the author is asked for the base URL", () => {
  const connection = (servers) => {
    const { definition, warnings } = imported({ "/a": { get: {} } }, { servers });
    return [definition.env[0].default, definition.allowedHosts, warnings.length];
  };
  expect(connection([{ url: "https://{region}.example.com/", variables: { region: { default: "eu" } } }])).toEqual([
    "https://eu.example.com",
    ["eu.example.com"],
    0,
  ]);
  for (const servers of [[{ url: "/v1" }], undefined]) expect(connection(servers)).toEqual([undefined, [], 1]);
});

test("names are unique, stable and acceptable, and path parameters are inherited", () => {
  const paths = {
    "/users/{id}": { parameters: [query("shared")], get: {}, put: { operationId: "same" } },
    "/b": {
      get: { operationId: "same" },
      put: { operationId: "repos/list.all" },
      delete: { operationId: "x".repeat(90) },
    },
  };
  const { tools } = imported(paths).definition;
  expect(tools.map(({ name }) => name)).toEqual([
    "get_users_by_id",
    ...Array(2).fill(expect.stringMatching(/^same_\w{6}$/)),
    "repos_list_all",
    expect.stringMatching(/^x{37}_\w{6}$/),
  ]);
  const reversed = imported(Object.fromEntries(Object.entries(paths).reverse())).definition.tools;
  expect([
    reversed[0].name,
    Object.keys(tools[0].inputSchema.properties),
    tools[4].annotations.destructiveHint,
  ]).toEqual([tools[2].name, ["id", "shared"], true]);
});

test("an outside reference is named and not followed, and braces in a description stay text", async () => {
  const { definition, warnings } = one({ description: "Use {{x}}", ...body(object({ a: { $ref: "other.yaml#/A" } })) });
  expect([definition.tools[0].description, warnings]).toEqual([
    "Use {{x}}",
    [expect.stringContaining("other.yaml#/A")],
  ]);
  expect((await analyse(definition)).problems.filter(({ severity }) => severity === "error")).toEqual([]);
});

test("every version and spelling gives the same server", () => {
  const ids = { type: "array", items: string };
  const key = { type: "apiKey", name: "X-Key", in: "header" };
  const modern = (openapi) => ({
    openapi,
    servers: [{ url: "https://example.com/v1" }],
    components: { schemas: { Pet: object({ name: string }) }, securitySchemes: { key } },
    paths: {
      "/pets": {
        post: { operationId: "add", parameters: [query("ids", ids, { explode: false })], ...body(ref("Pet")) },
      },
    },
  });
  const parameters = [
    { name: "ids", in: "query", ...ids },
    { name: "pet", in: "body", required: true, schema: { $ref: "#/definitions/Pet" } },
  ];
  const swagger = {
    swagger: "2.0",
    host: "example.com",
    basePath: "/v1",
    schemes: ["https"],
    definitions: { Pet: object({ name: string }) },
    securityDefinitions: { key },
    paths: { "/pets": { post: { operationId: "add", parameters } } },
  };
  const expected = convert(JSON.stringify(modern("3.0.3")));
  expect(expected.definition.apis.api.auth).toEqual({ ...key, value: "{{env.API_KEY}}" });
  for (const document of [modern("3.1.0"), swagger]) {
    for (const text of [JSON.stringify(document), `\uFEFF${dump(document).replaceAll("\n", "\r\n")}`])
      expect(convert(text)).toEqual(expected);
  }
});

const bomb = [
  "openapi: 3.0.0",
  "a0: &a0 [1]",
  ...Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`),
].join("\n");
test.each([
  ["a YAML bomb", bomb, /3,000,000 values/],
  ["broken YAML", "openapi: 3.0.0\n paths: [", /not valid YAML/],
  ["another kind of file", '{"format": 1}', /not an API description/],
])("%s is refused", async (_what, text, message) => {
  const { status, body: answer } = await api(studio, "POST", "/import/openapi", text);
  expect([status, answer.error.message]).toEqual([422, expect.stringMatching(message)]);
});

// These belong to other people, so they are not in the repository. Without them these tests are skipped.
const REAL = join(ROOT, "../shared/openapi");

describe.skipIf(!existsSync(REAL))("real descriptions, from ../shared/openapi", () => {
  test.each([
    ["petstore.yaml", "findPetsByTags", { tags: ["a", "b"] }, { method: "GET", url: "/pet/findByTags?tags=a&tags=b" }],
    [
      "slack.json",
      "chat_postMessage",
      { token: "t", channel: "C1", text: "Hi" },
      { url: "/chat.postMessage", body: "channel=C1&text=Hi" },
    ],
    [
      "twilio.json",
      "CreateMessage",
      { AccountSid: `AC${"0".repeat(32)}`, To: "+1" },
      { url: `/2010-04-01/Accounts/AC${"0".repeat(32)}/Messages.json`, body: "To=%2B1" },
    ],
    [
      "stripe.yaml",
      "PostCustomers",
      { expand: ["a"], metadata: { k: "v" } },
      { url: "/v1/customers", body: "expand%5B0%5D=a&metadata%5Bk%5D=v" },
    ],
  ])("%s imports whole, publishes and calls %s", async (file, tool, args, request) => {
    const { definition } = (await api(studio, "POST", "/import/openapi", readFileSync(join(REAL, file)))).body;
    for (const { name, inputSchema } of definition.tools) {
      expect(Buffer.byteLength(JSON.stringify(inputSchema))).toBeLessThanOrEqual(20_000);
      for (const each of [name, ...Object.keys(inputSchema.properties)]) expect(each).toMatch(/^[\w-]{1,64}$/);
    }
    const upstream = await standInApi();
    onTestFinished(upstream.close);
    const server = await createServer(studio, { ...definition, allowedHosts: [upstream.host] });
    await server.must("PATCH", "/settings", { privateNetwork: true });
    for (const { name } of definition.env)
      await server.must("PUT", `/env/${name}`, { value: name === "BASE_URL" ? upstream.url : "credential" });
    // The count is the author's to cut, and a value of any type has none to give.
    const problems = await server.problems();
    expect(problems.filter(({ message }) => !/128 tools at most|has no type/.test(message))).toEqual([]);
    const result = await callOnce(await server.publish(), tool, args);
    expect(result.structuredContent ?? result).toMatchObject({
      ...request,
      headers: { authorization: expect.stringMatching(/^(Bearer|Basic) /) },
    });
    await server.must("DELETE", "");
  });
});

test("pasted text may have a code fence, no-break spaces and accents", () => {
  const { name, tools } = convert(
    "```yaml\nopenapi:\u00A03.0.0\ninfo: {title: Café}\npaths: {/a: {get: {operationId: créer}}}\n```\n",
  ).definition;
  expect([name, tools[0].name]).toEqual(["cafe", "creer"]);
});

test("allOf merges a property's parts, and what Gemini refuses moves into the description", () => {
  const first = object({
    k: { ...string, enum: ["a"] },
    id: { allOf: [{ readOnly: true }] },
    day: { ...string, format: "date" },
    n: { type: "integer", enum: [1, 5], maximum: "5" },
  });
  expect(one(body({ allOf: [first, object({ k: { description: "Kind" } })] })).inputs).toEqual({
    k: { type: "string", description: "Kind", enum: ["a"] },
    day: { type: "string", description: "Format: date." },
    n: { type: "integer", description: "One of 1, 5.", maximum: 5, "x-unlisted": { enum: [1, 5] } },
  });
});

test("a token URL is relative to the server's origin, and Swagger joins a form's list with commas", () => {
  const securitySchemes = { a: { type: "oauth2", flows: { clientCredentials: { tokenUrl: "/oauth/token" } } } };
  expect(imported({ "/a": { get: {} } }, { components: { securitySchemes } }).definition.apis.api.auth.tokenUrl).toBe(
    "https://example.com/oauth/token",
  );
  const list = (name, collectionFormat) => ({ name, in: "formData", type: "array", items: string, collectionFormat });
  const post = {
    consumes: ["application/x-www-form-urlencoded"],
    parameters: [list("a"), list("b", "multi"), list("c", "pipes")],
  };
  expect(
    convert(JSON.stringify({ swagger: "2.0", paths: { "/a": { post } } })).definition.tools[0].handler.arrays,
  ).toEqual({ a: "comma", c: "pipe" });
});

// A request is what its description says, or the author is told what was left out.

import { describe, expect, test } from "vitest";
import { analyse } from "@/runtime/check/analyse";
import { listedInputs } from "@/runtime/definition/listed-schemas";
import { SignIn } from "@/runtime/handlers/http/sign-in";
import { loopbackServer } from "../../support/loopback";
import { body, convert, firstTool, imported, object, one, query, ref, string } from "./descriptions";

const integer = { type: "integer" };
const list = (items) => ({ type: "array", items });
const swagger = (fields, options) =>
  convert(JSON.stringify({ swagger: "2.0", host: "example.com", ...fields }), options);
const FILE = { name: "a.png", base64: "AP8=" };

/** Each part as [name, value or file name, type]. */
async function partsOf({ body: form }) {
  const text = await new Response(form).text();
  return Array.from(
    text.matchAll(/; name="(.*?)"(?:; filename="(.*?)")?\r\n(?:Content-Type: (.*)\r\n)?\r\n(.*)\r\n/g),
    ([, name, file, type, value]) => [name, file ?? value, type],
  );
}

describe("a parameter", () => {
  const VALUES = [
    [integer, 5],
    [list(integer), [3, 4]],
    [object({ r: integer, g: integer }), { r: 1, g: 2 }],
  ];
  test.each([
    ["path", undefined, undefined, "/5", "/3,4", "/r,1,g,2"],
    ["path", "simple", true, "/5", "/3,4", "/r=1,g=2"],
    ["path", "label", false, "/.5", "/.3,4", "/.r,1,g,2"],
    ["path", "label", true, "/.5", "/.3.4", "/.r=1.g=2"],
    ["path", "matrix", undefined, "/;id=5", "/;id=3,4", "/;id=r,1,g,2"],
    ["path", "matrix", true, "/;id=5", "/;id=3;id=4", "/;r=1;g=2"],
    ["query", undefined, undefined, "?id=5", "?id=3&id=4", "?r=1&g=2"],
    ["query", "form", false, "?id=5", "?id=3,4", "?id=r,1,g,2"],
    ["query", "spaceDelimited", undefined, "?id=5", "?id=3%204", "?id=r%201%20g%202"],
    ["query", "pipeDelimited", false, "?id=5", "?id=3%7C4", "?id=r%7C1%7Cg%7C2"],
    ["query", "deepObject", true, "?id=5", "?id%5B0%5D=3&id%5B1%5D=4", "?id%5Br%5D=1&id%5Bg%5D=2"],
    ["header", undefined, undefined, "5", "3,4", "r,1,g,2"],
    ["header", "simple", true, "5", "3,4", "r=1,g=2"],
    ["cookie", undefined, undefined, "id=5", "id=3; id=4", "r=1; g=2"],
    ["cookie", "form", false, "id=5", "id=3,4", "id=r,1,g,2"],
  ])("in the %s with style %s and explode %s", async (place, style, explode, ...expected) => {
    for (const [index, [schema, id]] of VALUES.entries()) {
      const { send, warnings, definition } = one(
        { parameters: [{ name: "id", in: place, style, explode, schema }] },
        {},
        place === "path" ? "/{id}" : "/a",
      );
      const { url, headers } = send({ id });
      const sent = {
        path: url.pathname.slice("/v1".length),
        query: url.search,
        header: headers.get("id"),
        cookie: headers.get("cookie"),
      }[place];
      expect([sent, warnings, index === 2 ? (await analyse(definition)).problems : []]).toEqual([
        expected[index],
        [],
        [],
      ]);
    }
  });

  test("with content is sent in that media type, a null is left out, and reserved characters can stay", () => {
    const { send, inputs, fault } = one({
      parameters: [
        { name: "filter", in: "query", content: { "application/json": { schema: object({ a: integer }) } } },
        query("limit", { ...integer, nullable: true }),
        query("to", string, { allowReserved: true }),
        query("paging", object({ page: integer })),
      ],
    });
    expect(inputs.filter).toEqual(object({ a: integer }));
    expect(send({ filter: { a: 1 }, limit: null, to: "a/b&c" }).url.search).toBe(
      "?filter=%7B%22a%22%3A1%7D&to=a/b%26c",
    );
    expect(fault({ paging: { admin: true } })).toMatch(/"admin" is not an accepted property/);
  });

  test("keeps its description beside its remarks, and its name in the description if that cannot be an input's", () => {
    const { inputs, send } = one({
      parameters: [
        query("size", { ...integer, enum: [10, 20], default: 10 }, { description: "Rows." }),
        query("名前"),
        query("住所", string, { description: "Where" }),
        query("größe"),
      ],
    });
    const [, first, second] = Object.keys(inputs);
    expect(Object.values(inputs).map(({ description }) => description)).toEqual([
      "Rows. One of 10, 20. Default: 10.",
      "名前",
      "住所: Where",
      "größe",
    ]);
    for (const name of Object.keys(inputs)) expect(name).toMatch(/^[a-z]\w+$/);
    expect(decodeURI(send({ [first]: "a", [second]: "b" }).url.search)).toBe("?名前=a&住所=b");
  });

  test("of Swagger has its list format wherever it is, and a form's field keeps its limits", async () => {
    const ids = (place, collectionFormat) => ({
      name: `${place}Ids`,
      in: place,
      type: "array",
      items: integer,
      collectionFormat,
    });
    const parameters = [
      ids("path", "pipes"),
      ids("query", "tsv"),
      { $ref: "#/parameters/state" },
      { name: "file", in: "formData", type: "file" },
    ];
    const state = { name: "state", in: "formData", type: "string", enum: ["a"], required: true };
    const { send, inputSchema } = firstTool(
      swagger({ parameters: { state }, paths: { "/{pathIds}": { post: { parameters } } } }),
    );
    const request = send({ pathIds: [1, 2], queryIds: [3, 4], state: "a", file: FILE });
    expect([request.url.href, await partsOf(request), inputSchema.properties.state.enum, inputSchema.required]).toEqual(
      [
        "https://example.com/1%7C2?queryIds=3%094",
        [
          ["state", "a", undefined],
          ["file", "a.png", "application/octet-stream"],
        ],
        ["a"],
        ["pathIds", "state"],
      ],
    );
  });
});

describe("the model", () => {
  test("can send a subtype's fields", () => {
    const schemas = {
      Item: object(
        { kind: string },
        { required: ["kind"], discriminator: { propertyName: "kind", mapping: { book: ref("Book").$ref } } },
      ),
      Book: { allOf: [ref("Item"), object({ pages: integer })] },
      Film: { allOf: [ref("Item"), object({ minutes: integer })] },
    };
    const { send, inputs } = one(body(ref("Item")), schemas);
    expect([send({ kind: "book", pages: 9 }).body, inputs.pages.description, inputs.kind.description]).toEqual([
      '{"kind":"book","pages":9}',
      "Only where kind is book.",
      "Such as book, Film.",
    ]);
    expect(Object.keys(one(body(ref("Book")), schemas).inputs)).toEqual(["kind", "pages"]);
    expect(Object.keys(one(body(list(ref("Item"))), schemas).inputs.body.items.properties)).toEqual([
      "kind",
      "pages",
      "minutes",
    ]);
  });

  test("is told all of what is required, and less of what is optional, when the schema is too large", () => {
    const optional = Array.from({ length: 120 }, (_, n) => [
      `field${n}`,
      object({ a: { ...string, description: "word ".repeat(60) } }, { description: "word ".repeat(60) }),
    ]);
    const lines = list(
      object({ sku: { ...string, description: "The article" }, count: integer }, { required: ["sku"] }),
    );
    const { inputSchema, warnings } = one(
      body(object({ ...Object.fromEntries(optional), lines }, { required: ["lines"] })),
    );
    expect([inputSchema.properties.lines, JSON.stringify(inputSchema).length < 20_000, warnings.length > 0]).toEqual([
      lines,
      true,
      true,
    ]);
  });

  test("is held to limits that hosts refuse to list", async () => {
    const { fault, tool, definition } = one(
      body(
        object({
          a: { type: "number", exclusiveMaximum: 10 },
          b: { ...integer, minimum: 0, exclusiveMinimum: true, multipleOf: 5 },
          c: { ...list(string), uniqueItems: true },
        }),
      ),
    );
    expect(
      [{ a: 10 }, { b: 0 }, { b: 7 }, { c: ["x", "x"] }, { a: 9.9, b: 5, c: ["x"] }].map(
        (args) => fault(args) !== undefined,
      ),
    ).toEqual([true, true, true, true, false]);
    expect(listedInputs(tool).properties).toEqual({
      a: { type: "number", description: "Less than 10.", maximum: 10 },
      b: { ...integer, description: "A multiple of 5.", minimum: 1 },
      c: { ...list(string), description: "No entry twice." },
    });
    expect((await analyse(definition)).problems).toEqual([]);
  });
});

test("every operation is imported or named", () => {
  const { definition, warnings } = imported(
    { "/a": { query: body(object({ q: string })), trace: {}, additionalOperations: { COPY: {}, BREW: {} } } },
    { openapi: "3.2.0", webhooks: { paid: {} } },
  );
  expect([definition.tools.map(({ handler }) => handler.method), warnings]).toEqual([
    ["QUERY", "COPY"],
    [/paid/, /^TRACE \/a/, /^BREW \/a/].map((pattern) => expect.stringMatching(pattern)),
  ]);
});

describe("a body", () => {
  test("of JSON lines has one value on each", () => {
    for (const schema of [object({ a: integer }), list(object({ a: integer }))]) {
      const { body: sent, headers } = one(body(schema, "application/x-ndjson")).send({ body: [{ a: 1 }, { a: 2 }] });
      expect([sent, headers.get("content-type")]).toEqual(['{"a":1}\n{"a":2}\n', "application/x-ndjson"]);
    }
  });

  test("of parts has files, and objects as JSON", async () => {
    const schema = object({
      a: { ...string, format: "binary" },
      b: list({ ...string, contentEncoding: "base64" }),
      meta: object({ n: integer }),
      tags: list(string),
    });
    const { send, warnings } = one(
      body(schema, "multipart/form-data", { encoding: { a: { contentType: "image/png" } } }),
    );
    expect([await partsOf(send({ a: FILE, b: [FILE], meta: { n: 1 }, tags: ["x", "y"] })), warnings]).toEqual([
      [
        ["a", "a.png", "image/png"],
        ["b", "a.png", "application/octet-stream"],
        ["meta", '{"n":1}', "application/json"],
        ["tags", "x", undefined],
        ["tags", "y", undefined],
      ],
      [],
    ]);
  });

  test("of parts has a file wherever its schema has one", async () => {
    const binary = { ...string, format: "binary" };
    for (const [schema, args] of [
      [object({ a: { anyOf: [binary, { type: "null" }] } }), { a: FILE }],
      [{ oneOf: [object({ a: binary }), object({ url: string }, { required: ["url"] })] }, { body: { a: FILE } }],
      [{ type: "object", additionalProperties: binary }, { body: { a: FILE } }],
    ]) {
      const { send, fault } = one(body(schema, "multipart/form-data"));
      expect([fault(args), await partsOf(send(args))]).toEqual([
        undefined,
        [["a", "a.png", "application/octet-stream"]],
      ]);
    }
  });

  test("has the fields that only a condition or `required` names, and a rule that is lost is named", () => {
    const rules = JSON.parse('{"required": ["b"], "if": {}, "then": {"properties": {"c": {"type": "string"}}}}');
    const { send, warnings } = one(body(object({ a: string }, rules)));
    expect([send({ b: 1, c: "x" }).body, warnings]).toEqual([
      '{"b":1,"c":"x"}',
      [expect.stringContaining('"if" is not carried over')],
    ]);
  });

  test("that is a form has each object in its own encoding, and names what it cannot carry", () => {
    const schema = object(
      { a: object({ n: integer }), b: object({ n: integer }), file: { ...string, format: "binary" } },
      { additionalProperties: true },
    );
    const { send, warnings } = one(
      body(schema, "application/x-www-form-urlencoded", { encoding: { b: { style: "deepObject" } } }),
    );
    expect([decodeURIComponent(send({ a: { n: 1 }, b: { n: 2 } }).body), warnings.join()]).toEqual([
      'a={"n":1}&b[n]=2',
      expect.stringMatching(/additional ones.*file is a file/),
    ]);
  });

  test("of bytes is a file", async () => {
    const { body: sent, headers } = one(body({ ...string, format: "binary" }, "application/pdf")).send({ body: FILE });
    expect([[...new Uint8Array(await sent.arrayBuffer())], headers.get("content-type")]).toEqual([
      [0, 255],
      "application/pdf",
    ]);
  });

  test("that is optional can be left out, and otherwise needs its required fields", () => {
    const { send, fault } = one(
      body(object({ reason: string, note: string }, { required: ["reason"] }), undefined, {}, false),
    );
    expect([fault({}), send({}).body, send({}).headers.get("content-type"), send({ reason: "a" }).body]).toEqual([
      undefined,
      undefined,
      null,
      '{"reason":"a"}',
    ]);
    expect(() => send({ note: "a" })).toThrow('"reason" is required once "note" is given.');
  });
});

describe("signing in", () => {
  const key = (name, place = "header") => ({ type: "apiKey", name, in: place });
  async function signedIn(securitySchemes, security, get = {}, options = undefined) {
    const result = imported({ "/a": { get } }, { components: { securitySchemes }, security }, options);
    const { send, api, env, inputs } = firstTool(result);
    const request = send({});
    await new SignIn().apply(request, api.auth, { args: {}, env });
    request.headers.delete("accept");
    return { ...result, api, inputs, sent: [request.url.search, Object.fromEntries(request.headers)] };
  }

  test("sends every key of a requirement, and makes none of them an input", async () => {
    const schemes = { Id: key("X-Id"), Key: key("X-Key"), Q: key("q", "query"), C: key("sid", "cookie") };
    const { sent, inputs, warnings } = await signedIn(schemes, [{ Id: [], Key: [], Q: [], C: [] }], {
      parameters: [{ name: "x-key", in: "header", required: true }],
    });
    expect([sent, inputs, warnings]).toEqual([
      ["?q=api_q", { "x-id": "api_id", "x-key": "api_key", cookie: "sid=api_c" }],
      {},
      [],
    ]);
  });

  test("prefers a header to a query, and the author can choose", async () => {
    const schemes = [
      { InQuery: key("token", "query"), InHeader: key("X-Token"), Old: { type: "http", scheme: "digest" } },
      [{ InQuery: [] }, { InHeader: [] }],
    ];
    const { sent, signIns, warnings } = await signedIn(...schemes);
    expect([sent, signIns.map(({ name }) => name), warnings]).toEqual([
      ["", { "x-token": "api_key" }],
      ["InHeader", "InQuery", "none"],
      [expect.stringMatching(/^Sign-in by Old/)],
    ]);
    expect((await signedIn(...schemes, {}, { signIn: "InQuery" })).sent).toEqual(["?token=api_key", {}]);
    expect((await signedIn(...schemes, {}, { signIn: "none" })).warnings.at(-1)).toMatch(/needs another sign-in/);
  });

  test("makes a secret of an Authorization parameter, and a fixed header of one with a default", async () => {
    const parameters = [
      { name: "Authorization", in: "header", required: true },
      { name: "Shop-Version", in: "header", schema: { ...string, default: "2026-01" } },
    ];
    const { sent, api, inputs, definition } = await signedIn(undefined, undefined, { parameters });
    expect([sent[1], api.headers, inputs, definition.env[1].secret]).toEqual([
      { authorization: "api_authorization", "shop-version": "2026-01" },
      { "Shop-Version": "2026-01" },
      {},
      true,
    ]);
  });

  test("fixes a header that is a setting, and leaves the caller one that is a choice", async () => {
    const header = (name, schema) => ({ name, in: "header", schema });
    const parameters = [
      header("Authorization"),
      header("Accept", { default: "application/vnd.a.v2+json" }),
      header("X-Dry-Run", { type: "boolean", default: false }),
    ];
    const { api, inputs, sent } = await signedIn(undefined, undefined, { parameters });
    expect([api.headers, Object.keys(inputs), sent[1]]).toEqual([
      { Accept: "application/vnd.a.v2+json" },
      ["X-Dry-Run"],
      { authorization: "api_authorization" },
    ]);
  });

  test("can give a token endpoint more fields", async () => {
    const { url } = await loopbackServer(async (request, response) =>
      response.end(JSON.stringify({ access_token: String((await request.toArray())[0]) })),
    );
    const request = { url: new URL(url), headers: new Headers() };
    await new SignIn().apply(
      request,
      {
        type: "clientCredentials",
        tokenUrl: url,
        clientId: "a",
        clientSecret: "b",
        fields: { audience: "{{env.FOR}}" },
      },
      { args: {}, env: { FOR: "x y" } },
    );
    expect(request.headers.get("authorization")).toBe("Bearer grant_type=client_credentials&audience=x%20y");
  });
});

test.each([
  [undefined, undefined, "https"],
  [["http", "https"], undefined, "https"],
  [["https", "http"], "http://example.com/swagger.json", "http"],
  [["https"], "http://example.com/swagger.json", "https"],
  [["http"], undefined, "http"],
])("Swagger with the schemes %j, fetched from %s, uses %s", (schemes, address, scheme) => {
  expect(swagger({ schemes, paths: { "/a": { get: {} } } }, { address }).definition.env[0].default).toBe(
    `${scheme}://example.com`,
  );
});

test.each([
  '// Mine\n{"openapi": "3.0.0"}',
  '{\n  /* Mine */ "openapi": "https://a"}',
  '{"a": "//",\n "b": 1 // Mine\n}',
])("a comment in JSON is named: %j", (text) => {
  expect(() => convert(text)).toThrow(/line [12] has a comment.*Mine/);
});

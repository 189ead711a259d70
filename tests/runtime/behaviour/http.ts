import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { httpToCode } from "@/lib/drafts/convert/http-to-code";
import { codeTools } from "../../support/api";
import { textOf } from "../../support/clients";

const [baseUrl, secret] = ["{{env.BASE_URL}}", "{{env.API_TOKEN}}"];

export const apis = {
  main: {
    baseUrl,
    headers: { "X-Region": "{{env.REGION}}", "X-Key": secret },
    auth: { type: "bearer", token: secret },
  },
  basic: { baseUrl, auth: { type: "basic", username: "é", password: "{{env.REGION}}" } },
  key: { baseUrl: `${baseUrl}?v=2`, auth: { type: "apiKey", name: "key", in: "query", value: "{{env.REGION}}" } },
  oauth: {
    baseUrl,
    auth: {
      type: "clientCredentials",
      tokenUrl: `${baseUrl}token`,
      clientId: "id",
      clientSecret: "a b",
      scope: "read",
    },
  },
};

const [a, b] = ["{{args.a}}", "{{args.b}}"];
const fields = { a, nested: { b }, text: "<{{args.a}}>" };
const answer = "/answer/{{args.a}}?{{#args.b}}mark={{args.b}}{{/args.b}}";

export const httpTools = Object.entries({
  path: { url: "/items/{{args.a}}/end?q={{args.b}}" },
  query: { url: "items", query: { a, nested: { b } } },
  styles: {
    url: "items",
    query: { r: a, i: a, c: a, s: a, p: a },
    arrays: { i: "indexed", c: "comma", s: "space", p: "pipe" },
  },
  header: { url: "items", headers: { "X-Given": a, "x-region": b } },
  json: { method: "POST", url: "items", body: { ...fields, list: [a, b], fixed: {} } },
  form: { method: "PUT", url: "items", bodyType: "form", body: fields },
  multipart: { method: "POST", url: "items", bodyType: "multipart", body: fields },
  plain: { api: undefined, method: "POST", url: `${baseUrl}items`, bodyType: "text", body: "Dear {{args.a}}" },
  answer: { url: answer },
  post: { method: "POST", url: answer },
  select: { url: answer, select: "items[].id", errorWhen: "ok == `false`" },
  head: { method: "HEAD", url: answer },
  typed: { url: "answer/typed", query: { type: a, base64: b }, exactNumbers: true },
  own_sign_in: { url: "items", headers: { Authorization: a } },
  upload: {
    method: "POST",
    url: "answer/bytes",
    bodyType: "multipart",
    body: { file: a, meta: b },
    styles: { body: { meta: "application/json" } },
  },
  raw: { method: "PUT", url: "answer/bytes", bodyType: "file", body: a },
  styled: {
    url: "items/{id}",
    path: { id: a },
    query: { o: b },
    cookies: { c: a },
    styles: { path: { id: "matrix" }, query: { o: "form*" }, cookies: { c: "form" } },
  },
  basic: { api: "basic", url: "items" },
  key: { api: "key", url: "items" },
  oauth: { api: "oauth", url: "{{#args.a}}answer/{{args.a}}{{/args.a}}?mark={{args.b}}" },
}).map(([name, handler]) => ({
  name: `http_${name}`,
  inputSchema: { type: "object", properties: { a: {}, b: {} } },
  handler: { type: "http", api: "main", method: "GET", ...handler },
}));

/** The same tools after "Convert to code". */
export const converted = codeTools(
  Object.fromEntries(
    httpTools.map((tool) => [
      tool.name.replace("http_", "converted_"),
      {
        inputSchema: tool.inputSchema,
        source: httpToCode(tool, { apis, env: ["BASE_URL", "API_TOKEN", "REGION"].map((name) => ({ name })) }),
      },
    ]),
  ),
);

export function httpCases(callTool, prefix) {
  const call = (name, args) => callTool(name.replace("http_", prefix), args);
  const sent = async (name, args) => {
    const result = await call(`http_${name}`, args);
    expect(result.isError ? textOf(result) : undefined).toBeUndefined();
    return result.structuredContent;
  };
  const failure = async (name, args) => {
    const result = await call(`http_${name}`, args);
    expect(result.isError).toBe(true);
    return textOf(result);
  };

  test.each([
    ["path", { a: "a/b?c#d", b: "x&y=z" }, "/v1/items/a%2Fb%3Fc%23d/end?q=x%26y%3Dz"],
    ["path", { a: "{{env.API_TOKEN}}" }, "/v1/items/%7B%7Benv.API_TOKEN%7D%7D/end?q="],
    ["path", { a: "%2e%2e" }, "/v1/items/%252e%252e/end?q="],
    ["query", {}, "/v1/items"],
    ["query", { a: 0, b: false }, "/v1/items?a=0&nested%5Bb%5D=false"],
    ["query", { a: "", b: null }, "/v1/items?a=&nested%5Bb%5D="],
    ["query", { a: { eq: 1 }, b: [{ id: 2 }] }, "/v1/items?a%5Beq%5D=1&nested%5Bb%5D%5B0%5D%5Bid%5D=2"],
    ["styles", { a: [1, 2] }, "/v1/items?r=1&r=2&i%5B0%5D=1&i%5B1%5D=2&c=1,2&s=1%202&p=1%7C2"],
    ["styled", { a: [1, "a,b"], b: { page: 2, none: null } }, "/v1/items/;id=1,a%2Cb?page=2"],
    ["key", {}, "/v1/items?v=2&key=eu"],
  ])("%s with %j asks for %s", async (name, args, url) => expect((await sent(name, args)).url).toBe(url));

  test.each([
    ["..", /cannot be empty/],
    [".", /cannot be empty/],
    ["", /cannot be empty/],
    [undefined, /needs a, which has no value/],
  ])("the path argument %j is refused", async (value, message) =>
    expect(await failure("path", { a: value })).toMatch(message),
  );

  test("headers are the API's and the handler's, never the caller's, and hold no line break", async () => {
    const { headers } = await sent("header", { a: 5, b: "us" });
    expect(headers).toMatchObject({
      "x-given": "5",
      "x-region": "us",
      authorization: "Bearer s3cret/value+with=marks",
    });
    expect((await sent("header", {})).headers).toMatchObject({ "x-region": "eu" });
    expect(await failure("header", { a: "a\r\nX-Other: b" })).toMatch(/cannot hold a line break/);
    expect((await sent("plain", { a: "you" })).headers.authorization).toBeUndefined();
    expect((await sent("basic")).headers.authorization).toBe("Basic w6k6ZXU=");
  });

  test("a body keeps its values' types and leaves out what is absent, in each encoding", async () => {
    expect((await sent("json", { a: [0] })).body).toBe('{"a":[0],"text":"<[0]>","list":[[0]],"fixed":{}}');
    expect(await sent("form", { a: "x y", b: 1 })).toMatchObject({
      method: "PUT",
      body: "a=x%20y&nested%5Bb%5D=1&text=%3Cx%20y%3E",
      headers: { "content-type": "application/x-www-form-urlencoded" },
    });
    const { body, headers } = await sent("multipart", { a: "é", b: 1 });
    expect([
      ...(await new Response(body, { headers: { "content-type": headers["content-type"] } }).formData()),
    ]).toEqual([
      ["a", "é"],
      ["nested[b]", "1"],
      ["text", "<é>"],
    ]);
    expect((await sent("plain", { a: "you" })).body).toBe("Dear you");
  });

  test("each kind of answer", async () => {
    const content = async (kind) => (await call("http_answer", { a: kind })).content;
    expect(await failure("answer", { a: "missing" })).toBe(
      'The API answered 404 Not Found. {"message":"No such ticket","sent":"Bearer [secret]"}',
    );
    expect(await call("http_answer", { a: "empty" })).not.toHaveProperty("isError");
    expect(await content("page")).toEqual([{ type: "text", text: "<p>café</p>" }]);
    expect(await content("image")).toEqual([{ type: "image", data: "AQID", mimeType: "image/png" }]);
    expect((await content("huge"))[0].text.slice(1_000_000)).toMatch(/^\s+\[The answer was cut here/);
    expect(await sent("answer", { a: "digits" })).toEqual({
      id: "9007199254740993",
      text: '9007199254740993 " 1',
      small: 1.5,
    });
    expect(textOf(await call("http_select", { a: "list" }))).toBe("[1,2]");
    expect(await failure("select", { a: "notOk" })).toContain('{"ok":false,"error":"channel_not_found"}');
  });

  test("an answer with no content gives its location or its headers", async () => {
    expect(textOf(await call("http_post", { a: "created" }))).toBe(
      "The API answered 201, with no content. Location: /v1/items/7",
    );
    expect(await sent("head", { a: "image" })).toMatchObject({ status: 200, headers: { "content-type": "image/png" } });
  });

  test("text is told from bytes, and no digit is lost where that is asked for", async () => {
    const content = async (type, text) =>
      (await call("http_typed", { a: type, b: Buffer.from(text).toString("base64") })).content[0];
    for (const type of [
      "application/csv",
      "application/vnd.example.diff; charset=utf-8",
      "text/plain; charset=utf8mb4",
      "text/plain; charset=binary",
    ])
      expect([type, await content(type, "München")]).toEqual([type, { type: "text", text: "München" }]);
    const zip = Buffer.from([0x50, 0x4b, 3, 4, 0, 0xff]);
    for (const type of [
      "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
      "application/pdf; charset=utf-8",
      "application/x-a; charset=utf-8",
      "text/plain; charset=binary",
    ])
      expect([type, (await content(type, zip)).resource?.blob]).toEqual([type, zip.toString("base64")]);
    expect((await content("application/json", '{"a": 0.123456789012345678, "b": 1.50, "c": 1e400}')).text).toBe(
      '{"a":"0.123456789012345678","b":1.5,"c":"1e400"}',
    );
  });

  test("a handler's own Authorization wins over the API's", async () => {
    expect((await sent("own_sign_in", { a: "Bearer mine" })).headers.authorization).toBe("Bearer mine");
  });

  test("a file goes byte for byte, as a part or as the whole body", async () => {
    const file = {
      name: "a é.bin",
      mimeType: "image/png",
      base64: Buffer.from([0, 0xff, 13, 10, 10]).toString("base64"),
    };
    expect(await sent("raw", { a: file })).toEqual({ type: "image/png", base64: file.base64 });
    for (const meta of [undefined, { n: 1 }]) {
      const { type, base64 } = await sent("upload", { a: [file, file], b: meta });
      const form = await new Response(Buffer.from(base64, "base64"), { headers: { "content-type": type } }).formData();
      const read = async (part) => ({
        name: part.name,
        mimeType: part.type,
        base64: Buffer.from(await part.arrayBuffer()).toString("base64"),
      });
      expect([await Promise.all(form.getAll("file").map(read)), form.get("meta")]).toEqual([
        [file, file],
        meta ? '{"n":1}' : null,
      ]);
    }
    expect(await failure("raw", { a: { ...file, base64: "not base64!" } })).toBe("The file a é.bin is not in base64.");
  });

  test("only a safe method is retried, and only if the wait fits", async () => {
    expect(await sent("answer", { a: "busy", b: randomUUID() })).toEqual({ tries: 3 });
    expect(await failure("post", { a: "busy", b: randomUUID() })).toMatch(/answered 429/);
    expect(await failure("answer", { a: "closed", b: randomUUID() })).toMatch(
      /answered 503.*wait of 3600 seconds.*"tries":1/,
    );
  });

  test("a redirect keeps the secret headers on its own origin only", async () => {
    expect((await sent("answer", { a: "moved" })).headers).toHaveProperty("x-key");
    const { url, headers } = await sent("answer", { a: "away" });
    expect([url, headers["x-key"], headers.authorization]).toEqual(["/v1/echo", undefined, undefined]);
  });

  test("an OAuth token is fetched once, and again after a 401", async () => {
    const token = async (args) => (await sent("oauth", args)).headers.authorization;
    const [first, second] = await Promise.all([token({}), token({})]);
    expect(first).toMatch(/^Bearer token-\d+-Basic aWQ6YSUyMGI=-grant_type=client_credentials&scope=read$/);
    expect([second, await token({})]).toEqual([first, first]);
    expect(await token({ a: "revoked", b: randomUUID() })).not.toBe(first);
  });
}

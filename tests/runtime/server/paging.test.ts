import { text } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test } from "vitest";
import { guessPaging } from "@/components/curate/paging-guess";
import { replaceWithCode } from "@/components/items/handler-edits";
import { httpToCode } from "@/lib/drafts/convert/http-to-code";
import { analyse } from "@/runtime/check/analyse";
import { textOf } from "../../support/clients";
import { inProcess } from "../../support/in-process";
import { loopbackServer } from "../../support/loopback";
import { allPages } from "../../support/pages";

const ALL = Array.from({ length: 25 }, (_, id) => ({ id }));
const from = (start) => ALL.slice(start, start + 10);
const KEY = "key-0123456789";

/** `answer` gets the request's query and body as one object, and gives the JSON and any headers. */
async function served(answer, fields, tool = {}) {
  const upstream = await loopbackServer(async (request, response) => {
    const given = {
      ...Object.fromEntries(new URL(request.url, "http://host").searchParams),
      ...JSON.parse((await text(request)) || "{}"),
    };
    const [json, headers] = answer(given);
    response.writeHead(200, { "content-type": "application/json", ...headers }).end(JSON.stringify(json));
  });
  const handler = { type: "http", api: "a", method: "GET", url: "/list", ...fields };
  const definition = {
    apis: { a: { baseUrl: `${upstream.url}/v1`, auth: { type: "apiKey", in: "query", name: "key", value: KEY } } },
    tools: [
      {
        name: "list",
        inputSchema: { type: "object", properties: { q: { type: "string" }, at: {} } },
        handler,
        ...tool,
      },
    ],
  };
  const { call, request } = await inProcess(definition);
  return { upstream, definition, handler, request, call: (args) => call("list", args) };
}

const at = "{{args.at}}";
const HABITS = {
  "a Link header": [
    ({ page = 1 }) => [
      from(page * 10 - 10),
      page < 3 && { link: `</v1/list?page=1>; rel="first", </v1/list?page=${+page + 1}&a=1,2>; rel="next"` },
    ],
    { query: { page: at } },
  ],
  "a link in the body": [
    ({ skip = 0 }) => [
      { next: skip < 20 ? `https://elsewhere.invalid/list?skip=${+skip + 10}` : null, items: from(+skip) },
    ],
    {},
  ],
  "a cursor": [
    ({ cursor = 0 }) => [{ items: from(+cursor), meta: { next_cursor: cursor < 20 ? `${+cursor + 10}` : "" } }],
    { query: { cursor: at } },
  ],
  "a cursor that the description never named": [
    ({ pageToken = 0 }) => [
      { items: from(+pageToken), nextPageToken: pageToken < 20 ? `${+pageToken + 10}` : undefined },
    ],
    {},
  ],
  "a cursor that is a number and ends at 0": [
    ({ cursor = 0 }) => [{ items: from(+cursor), next_cursor: cursor < 20 ? +cursor + 10 : 0 }],
    {},
  ],
  "a cursor in a POST": [
    ({ start_cursor: c = 0 }) => [{ items: from(+c), has_more: c < 20, next_cursor: `${+c + 10}` }],
    { method: "POST", body: { start_cursor: at } },
  ],
  "the last entry's id": [
    ({ starting_after: id = -1 }) => [{ items: from(+id + 1), has_more: id < 19 }],
    { query: { starting_after: at } },
  ],
  "page numbers and a total": [
    ({ page = 1 }) => [{ items: from(page * 10 - 10), errors: [], total: 25 }],
    { url: `/list?page=${at}` },
  ],
  "page numbers from 0": [
    ({ page }) => [{ page: +(page || 0), items: from((page || 0) * 10) }],
    { query: { page: at } },
  ],
  "offsets and a header": [({ offset = 0 }) => [from(+offset), { "x-total-count": "25" }], { query: { offset: at } }],
};

test.each(Object.entries(HABITS))(
  "an API with %s is recognised from one answer, and gives every entry once",
  async (_habit, [answer, fields]) => {
    const lenient = (given) => answer(Object.fromEntries(Object.entries(given).filter(([, value]) => value !== "")));
    const [json, headers] = answer({});
    const lines = Object.entries(headers ?? {})
      .map((pair) => pair.join(": "))
      .join("\n");
    const paging = guessPaging({ url: "/list", ...fields }, { json, headers: lines, url: "http://host/list" });
    const { call, upstream, definition } = await served(lenient, { ...fields, paging });
    const ids = (pages) => pages.flatMap((page) => page.items ?? page);
    expect(ids(await allPages(call))).toEqual(ALL);
    for (const { url } of upstream.requests) expect(url).toMatch(new RegExp(`^/v1/list\\?.*key=${KEY}$`));

    const converted = await inProcess(asCode(definition));
    expect(ids(await allPages((args) => converted.call("list", args)))).toEqual(ALL);
  },
);

test("an answer that is whole is offered no paging", () => {
  const guess = (json, headers = "") =>
    guessPaging({ url: "/", query: { page: at } }, { json, headers, url: "http://host/" });
  expect([
    guess(from(20)),
    guess({ items: from(0), total: 10 }),
    guess({ items: from(0), has_more: false, next_cursor: "a" }),
    guess({ id: 1 }),
  ]).toEqual(Array(4).fill(undefined));
});

const linked = ({ page = 1, ...rest }) => [
  [rest.q],
  { link: `</v1/list?${new URLSearchParams({ ...rest, page: +page + 1 })}>; rel=next` },
];

test("a cursor shows nothing, and any change to it is refused before a request is made", async () => {
  const { call, upstream } = await served(linked, { query: { q: "{{args.q}}" }, paging: { type: "link" } });
  const { nextCursor: cursor } = (await call({ q: "a" })).structuredContent;
  expect(Buffer.from(cursor.slice(3), "base64url").toString("latin1")).not.toMatch(/page|"q"/);
  const forged = `cursor ${JSON.stringify([{}, { link: { drop: [], add: ["sudo=admin"] } }])}`;
  const changed = fc
    .tuple(fc.nat(cursor.length - 1), fc.constantFrom(..."Aa0_-./"))
    .map(([index, letter]) => cursor.slice(0, index) + letter + cursor.slice(index + 1));
  const others = fc.constantFrom(forged, "http://127.0.0.1:9/other", "2", `${cursor}=`, 2);
  await fc.assert(
    fc.asyncProperty(fc.oneof(changed, others), async (bent) => {
      fc.pre(bent !== cursor);
      expect(textOf(await call({ cursor: bent }))).toMatch(/^This cursor was changed/);
    }),
    { seed: 1, numRuns: 100 },
  );
  expect(textOf(await call({ cursor, q: "b" }))).toMatch(/from a call with another "q"/);
  expect(upstream.requests).toHaveLength(1);
  expect((await call({ cursor, q: "a" })).structuredContent.result).toEqual(["a"]);
});

test.each([
  [
    "a link to another path",
    () => [[1], { link: '</v1/admin?page=2>; rel="next"' }],
    { type: "link" },
    /at another path/,
  ],
  ["a key that the API ignores", () => [[1]], { type: "page", query: "p" }, /gave the last page again.*ignores "p"/],
  ["two lists", () => [{ a: [1], b: [2] }], { type: "offset", query: "o" }, /Name it in paging.items/],
  [
    "a cursor that is an object",
    () => [{ next: { a: 1 } }],
    { type: "cursor", query: "c", next: "next" },
    /must give a text or a number/,
  ],
])("%s fails with its cause, and does not pass for the end", async (_what, answer, paging, message) => {
  const { call } = await served(answer, { paging });
  const first = await call({});
  expect(textOf(first.isError ? first : await call({ cursor: first.structuredContent.nextCursor }))).toMatch(message);
});

test("an input named cursor is a problem, unless it is the one that paging replaces", async () => {
  const errors = async (query, more) => {
    const handler = {
      type: "http",
      method: "GET",
      url: "https://example.com",
      query,
      paging: { type: "page", query: "page" },
    };
    const items = more ?? {
      tools: [{ name: "a", inputSchema: { type: "object", properties: { cursor: { type: "string" } } }, handler }],
    };
    const definition = {
      format: 1,
      name: "a",
      ...items,
      resources: more?.resources.map((each) => ({ ...each, handler })),
    };
    return (await analyse(definition)).problems
      .filter(({ severity }) => severity === "error")
      .map(({ message }) => message);
  };
  expect(await errors({ other: "{{args.cursor}}" })).toEqual([expect.stringMatching(/^Paging adds the input cursor/)]);
  expect(await errors({ page: "{{args.cursor}}" })).toEqual([]);
  expect(await errors({}, { resources: [{ name: "a", uri: "a://a" }] })).toEqual([
    expect.stringMatching(/^Only a tool can be paged/),
  ]);
});

function asCode(definition) {
  const [tool] = definition.tools;
  const [{ body }, file] = replaceWithCode([], { id: "a", kind: "tools", body: tool }, httpToCode(tool, definition));
  return { ...definition, tools: [body], files: { [file.body.path]: file.body.source } };
}

test.each([
  ["only a page keeps", "page=2", "q=a&page=2"],
  ["a token drops", "page_info=abc", "page_info=abc"],
])("a link that names %s the filters, also after Convert to code", async (_what, next, expected) => {
  const { definition, call, upstream } = await served(() => [[1], { link: `</v1/list?${next}>; rel=next` }], {
    query: { q: "{{args.q}}" },
    paging: { type: "link" },
  });
  const converted = await inProcess(asCode(definition));
  for (const each of [call, (args) => converted.call("list", args)]) {
    const cursor = (await each({ q: "a" })).structuredContent.nextCursor;
    await each({ cursor });
    expect(upstream.requests.at(-1).url).toBe(`/v1/list?${expected}&key=${KEY}`);
    expect((await each({ cursor, q: "b" })).isError).toBe(true);
  }
});

test("a counted list is found inside its envelope", async () => {
  const { call } = await served(({ page }) => [{ errors: [], data: { items: from(page * 10 - 10) } }], {
    paging: { type: "page", query: "page" },
  });
  expect((await allPages(call)).flatMap(({ data }) => data.items)).toEqual(ALL);
});

// biome-ignore-all lint/suspicious/noTemplateCurlyInString: The strings are an author's code.

import fc from "fast-check";
import { expect, test } from "vitest";
import { analyse } from "@/runtime/check/analyse";
import { joinParts, splitDefinition } from "@/runtime/definition/rows";
import { Template } from "@/runtime/definition/template";
import { referencesIn } from "@/runtime/references/in-parts";
import { followRename, moveFile, obstacleTo } from "@/runtime/references/rewrite";
import { unfollowedReaders } from "@/runtime/references/uses";

const partsOf = (fields) => splitDefinition({ format: 1, name: "a", ...fields });
const coded = (source, more) => ({
  tools: [{ name: "t", handler: { type: "code", file: "t.ts" }, ...more }],
  files: { "t.ts": source },
});
const inputs = (...names) => ({
  inputSchema: { type: "object", properties: Object.fromEntries(names.map((name) => [name, { type: "string" }])) },
});
function renamed(fields, path, name) {
  const parts = partsOf(fields);
  const target = { kind: "input", item: parts[1], name: path.at(-1), within: path.slice(0, -1) };
  return joinParts(followRename(parts, target, name));
}

test.each([
  [
    "export default (args) => args.id + args?.id + args['id'] + args.idle;",
    "key",
    "export default (args) => args.key + args?.key + args.key + args.idle;",
  ],
  [
    "export default async (a, ctx) => `${a.id}` + a?.id;",
    "x-y",
    'export default async (a, ctx) => `${a["x-y"]}` + a?.["x-y"];',
  ],
  [
    "export default function ({ id, b = { id: 1 } }) { return id; }",
    "key",
    "export default function ({ key: id, b = { id: 1 } }) { return id; }",
  ],
  ["export default ({ id: key }) => key;", "key", "export default ({ key }) => key;"],
  [
    'const h: Tool<"t"> = async (args) => {\n  const { id = 1 } = args; // args.id\n  return ["args.id", x.args.id];\n};\nconst other = (args) => args.id;\nexport default h;',
    "key",
    'const h: Tool<"t"> = async (args) => {\n  const { key: id = 1 } = args; // args.id\n  return ["args.id", x.args.id];\n};\nconst other = (args) => args.id;\nexport default h;',
  ],
  [
    "export default (args) => args.list.map((args) => args.id);",
    "key",
    "export default (args) => args.list.map((args) => args.id);",
  ],
  ...[
    (id) => `const { ${id === "id" ? id : "key: id"} }: { id?: string; b: number } = args; return id;`,
    (id) => `return args.b! / args!.${id}! / (args as any).${id} + fn(args as any).id;`,
    (id) => `if (args) { return { id: args.${id}, args: 1 }; }`,
    () => "return args.list.map((args, index) => args.id);",
    () => "function show(first, args: Row) { return args.id; }",
    () => "return rows.map(({ row: args }) => args.id);",
    () => "for (const [args] of rows) return args.id;",
  ].map((body) => [
    `export default (args) => { ${body("id")} };`,
    "key",
    `export default (args) => { ${body("key")} };`,
  ]),
])("in %s, the input id becomes %s", (source, name, expected) => {
  expect(renamed(coded(source), ["id"], name).files["t.ts"]).toBe(expected);
});

test.each([
  ["({ filter }) => filter.city + other.city", "({ filter }) => filter.town + other.city"],
  ["({ filter: { city } }) => city", "({ filter: { town: city } }) => city"],
  [
    "(args) => { const { filter: f = {} } = args; return f?.city; }",
    "(args) => { const { filter: f = {} } = args; return f?.town; }",
  ],
  ["(args) => { const { city } = args.filter; }", "(args) => { const { town: city } = args.filter; }"],
  ["({ filter }) => rows.map((filter) => filter.city)", "({ filter }) => rows.map((filter) => filter.city)"],
])("a nested input's rename turns %s into %s", (before, after) => {
  expect(renamed(coded(`export default ${before};`), ["filter", "city"], "town").files["t.ts"]).toBe(
    `export default ${after};`,
  );
});

test("a renamed parameter changes in SQL, and not in its strings, comments or casts", () => {
  const query = (name) => `select ':id', x::id /* :id */ where a = :${name} or b = :${name} or c = :id2`;
  const fields = { tools: [{ name: "t", handler: { type: "sql", connection: "URL", query: query("id") } }] };
  expect(renamed(fields, ["id"], "key").tools[0].handler.query).toBe(query("key"));
  const parts = partsOf(fields);
  expect(obstacleTo(parts, { kind: "input", item: parts[1], name: "id" }, "a-b").reference.written).toBe(":id");
});

test("a template gives the same text after an input or one of its fields is renamed", () => {
  const pieces = [
    "{{args.a}}",
    "{{{ args.a }}}",
    "{{&args.ab}}",
    "\\{{args.a}}",
    "{{! args.a }}",
    " args.a ",
    "{{args.list.0.x}}{{args.o.a}}",
    "{{#args.list}}{{#x}}{{a}}{{/x}}{{/args.list}}",
  ];
  const sections = ["args.a", "args.list", "args.o", "args"].flatMap((name) => [
    `{{#${name}}}<{{a}}>{{/${name}}}`,
    `{{^${name}}}-{{/${name}}}`,
  ]);
  const args = (top = "a", inO = "a", inList = "a") => ({
    [top]: "A",
    ab: "AB",
    o: { [inO]: "OA" },
    list: [{ [inList]: "LA", x: "X" }],
  });
  const renames = [
    [["a"], args("z")],
    [["o", "a"], args("a", "z")],
    [["list", "a"], args("a", "a", "z")],
  ];
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom(...pieces, ...sections)),
      fc.constantFrom(...renames),
      (chosen, [path, newArgs]) => {
        const text = chosen.join("");
        const next = renamed({ tools: [{ name: "t", handler: { type: "text", text } }] }, path, "z").tools[0].handler
          .text;
        expect(new Template(next).render({ args: newArgs, env: {} })).toBe(
          new Template(text).render({ args: args(), env: {} }),
        );
      },
    ),
    { seed: 12, numRuns: 500 },
  );
});

test("half-written code is read without an error, and a rename there and back changes nothing", () => {
  const words = [
    "export default ",
    "args",
    ".id",
    "(",
    ")",
    "=>",
    "{",
    "}",
    "[",
    "]",
    "const ",
    " = ",
    ";",
    "`${",
    "`",
    '"',
    "request",
    "<",
    "function ",
    "/",
    "} = args",
    "!",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...words), { maxLength: 25 }), (chosen) => {
      const source = `export default (args) => ${chosen.join("")}`;
      const there = renamed(coded(source), ["id"], "key").files["t.ts"];
      expect(renamed(coded(there), ["key"], "id").files["t.ts"]).toBe(source);
    }),
    { seed: 12, numRuns: 2_000 },
  );
});

test("code that cannot be followed is named, with the files that it imports", () => {
  const readers = (source) => {
    const { tools, files } = coded(source);
    const parts = partsOf({
      tools,
      files: { ...files, "find.ts": "export const find = ({ id }) => id;", "other.ts": "id" },
    });
    return unfollowedReaders(parts, { kind: "input", item: parts[1], name: "id" });
  };
  expect(readers('import { find } from "./find";\nexport default (args) => find(args);')).toEqual(["find.ts"]);
  expect(readers("const h = (args) => args.id;\nexport { h as default };")).toEqual(["t.ts"]);
  expect(readers('import "./find";\nexport default (args) => ({ id: args.key });')).toEqual([]);
});

test("what is found in a deeply nested template or a long path grows no faster than the text", () => {
  for (const text of [`{{#args.a}}${"{{#a}}".repeat(4_000)}`, `{{args${".a".repeat(240)}}}`]) {
    const [, tool] = partsOf({ tools: [{ name: "t", handler: { type: "text", text } }] });
    expect(referencesIn(tool).flatMap(({ within }) => within).length).toBeLessThan(10 * text.length);
  }
});

test("a renamed API is followed in handlers and in converted code", () => {
  const fields = (api) => ({
    tools: [{ name: "h", handler: { type: "http", api, method: "GET", url: "" } }],
    files: {
      "t.ts": `request({ api: "${api}", body: { api: "old" } }); ctx.http.request<Row[]>({ url, "api": "${api}" });`,
    },
  });
  expect(joinParts(followRename(partsOf(fields("old")), { kind: "api", name: "old" }, "new"))).toMatchObject(
    fields("new"),
  );
});

test("a moved file's handlers and importers follow it, and its own imports still resolve", () => {
  const parts = partsOf({
    tools: [{ name: "t", handler: { type: "code", file: "tools/t.ts" } }],
    files: {
      "tools/t.ts": 'import { a } from "../shared";\nconst b = await import("../shared.js");\nimport "./shared";',
      "shared.ts": 'import data from "./data.json";\nexport * from "./tools/t";',
      "data.json": "1",
    },
  });
  expect(joinParts(moveFile(parts, "shared.ts", "lib/text.ts")).files).toEqual({
    "tools/t.ts": 'import { a } from "../lib/text";\nconst b = await import("../lib/text.js");\nimport "./shared";',
    "lib/text.ts": 'import data from "../data.json";\nexport * from "../tools/t";',
    "data.json": "1",
  });
  expect(joinParts(moveFile(parts, "tools/t.ts", "t.ts")).tools[0].handler.file).toBe("t.ts");
});

const request = (fields) => ({ type: "http", method: "GET", url: "https://api.example.com", ...fields });
const withDefault = (property) => ({
  tools: [
    { name: "t", inputSchema: { type: "object", properties: { a: property } }, handler: { type: "text", text: "" } },
  ],
});

test.each([
  [
    't.ts:2: This server has no API named "gone".',
    coded('export default (args, ctx) =>\n  ctx.http.request({ api: "gone" });'),
  ],
  ["t.ts:1: args.old is not one of the inputs.", coded("export default (args) => args.old + args.a;", inputs("a"))],
  ["t.ts:1: ctx.env.GONE is not one of this server's variables.", coded("export default (_, ctx) => ctx.env.GONE;")],
  ["t.ts:1: This code exports nothing.", coded("// export default\nconst handler = () => 1;")],
  ["t.ts:1: This code exports nothing.", coded("")],
  ["The input b is not used", coded("export default (args) => args.a;", inputs("a", "b"))],
  [
    "The input b is not used",
    { tools: [{ name: "t", ...inputs("a", "b"), handler: request({ query: { a: "{{args.a}}" } }) }] },
  ],
  [
    "It changes data and is marked as only reading",
    { tools: [{ name: "t", annotations: { readOnlyHint: true }, handler: request({ method: "DELETE" }) }] },
  ],
  [
    'This server has no resource at "a://b".',
    { prompts: [{ name: "p", handler: { type: "messages", messages: [{ role: "user", resource: "a://b" }] } }] },
  ],
  [
    "{{args.a.gone}} is not one of the inputs.",
    {
      tools: [
        {
          name: "t",
          inputSchema: { type: "object", properties: { a: inputs("b").inputSchema } },
          handler: request({ query: { a: "{{args.a.gone}}{{args.a.b.length}}" } }),
        },
      ],
    },
  ],
  [
    '"gone" is required, and is not one of the inputs.',
    withDefault({ type: "object", properties: {}, required: ["gone"] }),
  ],
  ['The default of "a" is not one of its choices.', withDefault({ type: "string", enum: ["x"], default: "y" })],
  ['The default of "a" has another type.', withDefault({ type: "integer", default: "5" })],
])("a warning says: %s", async (message, fields) => {
  const { problems } = await analyse({ format: 1, name: "a", ...fields });
  expect(problems).toMatchObject([{ severity: "warning", message: expect.stringContaining(message) }]);
});

test.each([
  ["hands its arguments on", coded("export default (args) => [args.a, JSON.stringify(args)];", inputs("a", "b"))],
  ["is wrapped", coded("const wrap = (f) => f;\nexport default wrap((args) => args.x);", inputs("a"))],
  ["divides", coded("export default (args) => args.a! / args.b! / 2;", inputs("a", "b"))],
  ["is CommonJS", coded("module.exports = () => 1;")],
  ["is switched off", coded("export default (args, ctx) => ctx.env.GONE;", { disabled: true })],
])("code that %s has no problem", async (_what, fields) => {
  expect((await analyse({ format: 1, name: "a", ...fields })).problems).toEqual([]);
});

test("ctx.call and ctx.sql follow renames, and what they name in vain is a problem", async () => {
  const caller = (source) => {
    const { tools, files } = coded(source, inputs("own"));
    return {
      tools: [{ name: "find", ...inputs("id"), fixed: {}, handler: { type: "text", text: "" } }, ...tools],
      files,
    };
  };
  const source =
    'export default ({ own: id }, ctx) => [ctx.call("find", { id }), ctx.call("find", { "id": 1, ...more }), ctx.sql<Row>("DB", ""), ctx.call("other", { id })];';
  expect(renamed(caller(source), ["id"], "the key").files["t.ts"]).toBe(
    source.replace("{ id }", '{ "the key": id }').replace('"id"', '"the key"'),
  );
  const following = (target, name) => joinParts(followRename(partsOf(caller(source)), target, name)).files["t.ts"];
  expect(following({ kind: "tool", name: "find" }, "get")).toBe(source.replaceAll('"find"', '"get"'));
  expect(following({ kind: "variable", name: "DB" }, "URL")).toBe(source.replace('"DB"', '"URL"'));
  const { problems } = await analyse({ format: 1, name: "a", ...caller(source.replace('"id"', "ids")) });
  expect(problems.map(({ message }) => message)).toEqual([
    "t.ts:1: find takes no input ids.",
    expect.stringMatching(/"DB" is not one of this server's variables/),
    't.ts:1: This server has no tool "other", or it is switched off.',
  ]);
});

test("a fixed value follows its input's rename", () => {
  const tools = [{ name: "t", ...inputs("id"), fixed: { id: "7" }, handler: { type: "text", text: "" } }];
  expect(renamed({ tools }, ["id"], "key").tools[0].fixed).toEqual({ key: "7" });
});

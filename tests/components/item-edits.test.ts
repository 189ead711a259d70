import { expect, test } from "vitest";
import { withEdits } from "@/components/draft/edits";
import { reversalOf } from "@/components/draft/undo";
import { changeHandlerType, handlerFields } from "@/components/items/handler-edits";
import { deleteRow, duplicateItem, renameItem, withFields } from "@/components/items/item-edits";
import { readSpecs } from "@/components/packages/specs";
import { followParameters, switchWriter } from "@/components/sql/query-inputs";
import { changeAddress, changeInput } from "@/components/workbench/input-edits";
import { joinParts, splitDefinition } from "@/runtime/definition/rows";

const handler = { type: "text", text: "" };
const rowsOf = (fields) =>
  splitDefinition({ format: 1, name: "a", ...fields }).map((part, index) => ({
    ...part,
    id: String(index),
    revision: 1,
  }));
const saved = (rows) => JSON.parse(JSON.stringify(joinParts(rows)));
/** The definition after an edit of its first item. */
const after = (fields, edit) => {
  const rows = rowsOf(fields);
  return saved(withEdits(rows, edit(rows, rows[1])));
};
/** The definition after an edit, a later one, and an undo of the first. */
function undone(fields, edit, later) {
  const before = rowsOf(fields);
  const changed = withEdits(before, edit(before, before[1]));
  const now = withEdits(changed, later(changed, changed[1]));
  return saved(withEdits(now, reversalOf(before, changed)(now).edits));
}
const object = (properties, required) => ({ type: "object", properties, required });

test("undo puts back only what its edit changed, in its place", () => {
  const { tools } = undone(
    { tools: [{ name: "a", inputSchema: object({ gone: { description: "Kept" }, stays: {} }, ["gone"]), handler }] },
    (rows, row) => changeInput(rows, row, ["gone"], undefined),
    (_rows, row) => [withFields(row, { inputSchema: object({ stays: { type: "string" }, later: {} }, ["later"]) })],
  );
  expect(JSON.stringify(tools[0].inputSchema)).toBe(
    JSON.stringify(object({ gone: { description: "Kept" }, stays: { type: "string" }, later: {} }, ["gone", "later"])),
  );
});

test("undoing the removal of a prompt's argument keeps later edits to the others", () => {
  const prompt = {
    name: "p",
    arguments: [{ name: "a" }, { name: "b" }],
    completions: { a: ["x"] },
    handler: { type: "messages", messages: [] },
  };
  const { prompts } = undone(
    { prompts: [prompt] },
    (rows, row) => changeInput(rows, row, ["a"], undefined),
    (_rows, row) => [withFields(row, { arguments: [{ name: "b", description: "Later" }, { name: "c" }] })],
  );
  expect(prompts).toEqual([
    { ...prompt, arguments: [{ name: "a" }, { name: "b", description: "Later" }, { name: "c" }] },
  ]);
});

test("undoing a rename keeps the code that was typed since", () => {
  const { tools, files } = undone(
    {
      tools: [{ name: "a.b", handler: { type: "code", file: "tools/a_b.ts" } }],
      files: { "tools/a_b.ts": 'let h: Tool<"a.b">;\n\n' },
    },
    (rows, row) => renameItem(rows, row, "c"),
    (rows) => [{ ...rows[2], body: { ...rows[2].body, source: `${rows[2].body.source}typed` } }],
  );
  expect([tools[0].name, files]).toEqual(["a.b", { "tools/a_b.ts": 'let h: Tool<"a.b">;\n\ntyped' }]);
});

test("an item's tests are deleted with it, and code that another file imports is not", () => {
  const fields = {
    tools: [{ name: "a", handler: { type: "code", file: "a.ts" } }],
    tests: [{ tool: "a" }, { prompt: "a" }],
    files: { "a.ts": "", "b.ts": 'import "./a";' },
  };
  expect(after(fields, deleteRow)).toMatchObject({ tools: [], tests: [{ prompt: "a" }], files: fields.files });
});

test.each([
  ["notes://all/{id}", "notes://all-copy/{id}"],
  ["notes://{title}", "notes://copy/{title}"],
  ["file:///{+path}", "file:///copy/{+path}"],
  ["notes://all{?tag}", "notes://all-copy{?tag}"],
])("the copy of %s is at %s", (uriTemplate, expected) => {
  const { resources } = after({ resources: [{ name: "r", uriTemplate, handler }] }, duplicateItem);
  expect(resources[1]).toMatchObject({ name: "r_copy", uriTemplate: expected });
});

test("a renamed input takes its placeholders, its question and its tests along, and no other tool's", () => {
  const tool = (name, input) => ({
    name,
    inputSchema: object({ [input]: {}, city_id: {} }, [input]),
    confirm: `In {{args.${input}}}?`,
    handler: { type: "http", method: "GET", url: `/{{args.city_id}}`, query: { q: `{{ args.${input} }}` } },
  });
  const tests = (input) => [
    { tool: "a", arguments: { [input]: "Oslo" } },
    { tool: "b", arguments: { city: "Oslo" } },
  ];
  const fields = { tools: [tool("a", "city"), tool("b", "city")], tests: tests("city") };
  expect(after(fields, (rows, row) => changeInput(rows, row, ["city"], "town"))).toMatchObject({
    tools: [tool("a", "town"), tool("b", "city")],
    tests: tests("town"),
  });
});

test("a removed input takes along the entries that were only its placeholder", () => {
  const request = {
    type: "http",
    method: "POST",
    url: "/{{args.a}}",
    query: { a: "{{args.a}}", b: "x{{args.a}}" },
    body: { n: { a: "{{args.a}}" } },
  };
  const fields = {
    tools: [{ name: "t", inputSchema: object({ a: {} }), handler: request }],
    tests: [{ tool: "t", arguments: { a: 1 } }],
  };
  const { tools, tests } = after(fields, (rows, row) => changeInput(rows, row, ["a"], undefined));
  expect([tools[0].handler, tests]).toEqual([
    { ...request, query: { b: "x{{args.a}}" }, body: { n: {} } },
    [{ tool: "t", arguments: {} }],
  ]);
});

test("a template's variable and a resource's URI take what names them along", () => {
  const template = (name) => ({
    name: "r",
    uriTemplate: `n://{${name}}`,
    completions: { [name]: [] },
    handler: { type: "text", text: `{{args.${name}}}` },
  });
  expect(
    after({ resources: [template("id")] }, (rows, row) => changeAddress(rows, row, "n://{key}")).resources,
  ).toEqual([template("key")]);
  const at = (uri) => ({
    resources: [{ name: "r", uri, handler }],
    prompts: [{ name: "p", handler: { type: "messages", messages: [{ role: "user", resource: uri }] } }],
    tests: [{ resource: uri }],
  });
  expect(after(at("n://a"), (rows, row) => changeAddress(rows, row, "n://b"))).toMatchObject(at("n://b"));
});

test("hints that promise safety go when a handler may change data, and a file's type and size go with the file", () => {
  const get = { type: "http", method: "GET", url: "" };
  const hintsWith = (next, annotations = { readOnlyHint: true, idempotentHint: true }, old = get) =>
    handlerFields({ kind: "tools", body: { annotations, handler: old } }, next).annotations;
  expect(hintsWith({ ...get, method: "DELETE" })).toEqual({ readOnlyHint: false, idempotentHint: true });
  expect(hintsWith({ ...get, method: "POST" })).toEqual({ readOnlyHint: false, idempotentHint: false });
  expect(hintsWith({ type: "sql", write: true }, { destructiveHint: false })).toEqual({ destructiveHint: true });
  // A search by POST that its author has marked as read-only stays so.
  expect(hintsWith({ ...get, method: "POST", url: "/b" }, undefined, { ...get, method: "POST" })).toBeUndefined();

  const image = { name: "r", uri: "a://b", mimeType: "image/png", size: 3, handler: { type: "blob", base64: "AAAA" } };
  const { resources } = after({ resources: [image] }, (rows, row) => changeHandlerType(rows, row, "text"));
  expect(resources).toEqual([{ name: "r", uri: "a://b", handler }]);
});

test("a required parameter survives a retyped letter, and the author's query survives the model's turn", () => {
  const schema = object({ city: { type: "string" } }, ["city"]);
  expect(followParameters(followParameters(schema, ":city", ":cit"), ":cit", ":city")).toEqual(schema);
  const own = { type: "sql", connection: "URL", query: "delete from t where c = :city", write: true };
  const [fields, models] = switchWriter(own, schema);
  const stored = JSON.parse(JSON.stringify({ ...own, ...fields }));
  expect([stored.query, stored.write, models]).toEqual([
    undefined,
    undefined,
    object({ sql: { type: "string" } }, ["sql"]),
  ]);
  const [back, again] = switchWriter(stored, models);
  expect([{ ...stored, ...back }, again]).toEqual([own, schema]);
});

test.each([
  ["npm install ms slugify@1.3.0", ["ms", "slugify 1.3.0"]],
  ["$ pnpm add -D @types/ms  --save-exact @a/b@^2", ["@types/ms", "@a/b ^2"]],
  ['yarn add "zod@>=3 <5" ms', ["zod >=3 <5", "ms"]],
  ["a@1 || 2, b", ["a 1 || 2", "b"]],
  ["npm install", []],
])("the packages in %s are read", (typed, expected) => {
  expect(readSpecs(typed).map(({ name, range }) => [name, range].filter(Boolean).join(" "))).toEqual(expected);
});

test("a view's file follows its tool through a rename, a copy and a deletion", () => {
  const source = (name) => `const view: View<"${name}"> = ({ callTool }) => callTool("${name}", {});`;
  const fields = {
    tools: [{ name: "count", handler, view: { type: "code", file: "views/count.tsx" } }],
    files: { "views/count.tsx": source("count") },
  };
  expect(after(fields, (rows, row) => renameItem(rows, row, "total")).files).toEqual({
    "views/count.tsx": source("total"),
  });
  const copied = after(fields, duplicateItem);
  expect(copied.tools[1].view.file).toBe("views/count_copy_view.tsx");
  expect(copied.files).toEqual({ ...fields.files, "views/count_copy_view.tsx": source("count_copy") });
  expect(after(fields, deleteRow).files ?? {}).toEqual({});
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { readSpecs, specText } from "@/components/packages/specs";
import { fillForm, fitsForm, formFields, readForm } from "@/components/playground/fields";
import { missingFields } from "@/components/playground/missing-fields";
import { inferSchema } from "@/components/schema/infer";
import { readProperties, withKind, writeProperties } from "@/components/schema/properties";
import { schemaFault } from "@/runtime/definition/schema-check";

const fields = formFields({
  type: "object",
  properties: {
    text: { anyOf: [{ type: "string" }, { type: "null" }] },
    count: { type: "integer" },
    ratio: { type: "number" },
    state: { enum: ["open", null] },
    flag: { type: "boolean" },
    tags: { type: "array" },
    constructor: { oneOf: [{ type: "string" }, { type: "number" }] },
  },
});

test("each schema gets a fitting control", () => {
  expect(fields.map(({ control, nullable }) => control + (nullable ? "?" : ""))).toEqual([
    "text?",
    "integer",
    "number",
    "choice?",
    "choice",
    "json",
    "json",
  ]);
});

test("unset, empty and null are three states", () => {
  expect([{}, { text: "", tags: "" }, { text: null }].map((values) => readForm(fields, values).args)).toEqual([
    {},
    { text: "" },
    { text: null },
  ]);
});

test.each([
  [{ ratio: "-" }, /Enter a number/],
  [{ ratio: "1e" }, /Enter a number/],
  [{ ratio: "1,5" }, /Enter a number/],
  [{ count: "1.5" }, /whole number/],
  [{ count: "90071992547409910" }, /too large/],
  [{ tags: "[90071992547409910]" }, /too large/],
  [{ tags: "a, b" }, /not JSON/],
])("%j gets a message", (values, message) => {
  expect(readForm(fields, values)).toEqual({
    args: {},
    faults: { [Object.keys(values)[0]]: expect.stringMatching(message) },
  });
});

test("arguments survive a trip through the form", () => {
  const args = fc.record(
    {
      text: fc.option(fc.string()),
      count: fc.maxSafeInteger(),
      flag: fc.boolean(),
      state: fc.constantFrom("open", null),
      tags: fc.array(fc.string()),
    },
    { requiredKeys: [] },
  );
  fc.assert(
    fc.property(args, (value) => void expect(readForm(fields, fillForm(fields, value)).args).toEqual(value)),
    { seed: 1 },
  );
});

test("the input form keeps keywords that it does not know", () => {
  const schema = {
    $defs: { a: {} },
    type: "object",
    properties: { a: { type: "string", "x-unit": "m" } },
    required: ["a", "b"],
    minProperties: 1,
  };
  const [property] = readProperties(schema);
  expect(writeProperties(schema, [{ ...property, name: "c", schema: withKind(property.schema, "number") }])).toEqual({
    ...schema,
    properties: { c: { type: "number", "x-unit": "m" } },
    required: ["c", "b"],
  });
});

test("objects and lists nest, also in a schema that refers to itself", () => {
  const node = {
    type: "object",
    properties: { n: { type: "integer" }, kids: { type: "array", items: { $ref: "#/$defs/node" } } },
  };
  const nested = formFields({ type: "object", properties: { top: { $ref: "#/$defs/node" } }, $defs: { node } });
  const { tree } = fc.letrec((tie) => ({
    tree: fc.record(
      { n: fc.integer(), kids: fc.array(tie("tree"), { maxLength: 2, depthIdentifier: "tree" }) },
      { requiredKeys: [] },
    ),
  }));
  fc.assert(
    fc.property(tree, (top) => void expect(readForm(nested, fillForm(nested, { top })).args).toEqual({ top })),
    { seed: 2 },
  );
  expect(readForm(nested, { top: { kids: [{}, { n: "1." }, { n: "x" }] } }).faults).toEqual({
    "top\nkids\n2\nn": "Enter a whole number.",
  });
  expect([{ top: { n: 1 } }, { top: { other: 1 } }, { top: "text" }].map((args) => fitsForm(nested, args))).toEqual([
    true,
    false,
    false,
  ]);
});

test("a required field is missed at any depth, but not when it has a default or its object is left out", () => {
  const line = { type: "object", properties: { sku: { type: "string" } }, required: ["sku"] };
  const order = formFields({
    type: "object",
    properties: {
      note: { type: "string" },
      count: { type: "integer" },
      size: { type: "integer", default: 1 },
      gift: line,
      lines: { type: "array", items: line },
      ids: { type: "array", items: { type: "integer" } },
    },
    required: ["note", "count", "size"],
  });
  const missed = (values) => missingFields(order, values);
  expect(missed({})).toEqual(["note", "count"]);
  expect(missed({ note: "", count: " ", gift: {}, lines: [{ sku: "a" }, {}], ids: [""] })).toEqual([
    "count",
    "gift\nsku",
    "lines\n1\nsku",
  ]);
});

test("what the form shows for a required field is what it sends", () => {
  const filter = { type: "object", properties: { state: { type: "string" } } };
  const form = formFields({
    type: "object",
    properties: { size: { type: "integer", default: 5 }, page: { type: "integer", default: 1 }, filter, other: filter },
    required: ["size", "filter"],
  });
  expect([missingFields(form, {}), readForm(form, {}).args]).toEqual([[], { size: 5, filter: {} }]);
});

test.each([
  ["npm install ms slugify", ["ms", "slugify"]],
  ["$ pnpm add -D @scope/a@1.3.0, b", ["@scope/a@1.3.0", "b"]],
  ['a@">=1 <2" b@^1 || ^2', ["a@>=1 <2", "b@^1 || ^2"]],
])("Packages reads %s", (typed, specs) => {
  expect(readSpecs(typed).map(specText)).toEqual(specs);
});

test("any sample fits the schema that is inferred from it, and an existing schema keeps what it says", () => {
  const keys = fc.constantFrom("a", "b", "c");
  fc.assert(
    fc.property(
      fc.anything({ key: keys, values: [fc.constantFrom(null, 1, 1.5, "x", "2026-01-01T00:00:00Z", true)] }),
      (sample) => {
        expect(schemaFault(inferSchema(sample), sample)).toBeUndefined();
      },
    ),
    { seed: 3, numRuns: 300 },
  );
  const existing = { type: "object", properties: { id: { type: "integer", description: "Mine" } }, "x-kept": 1 };
  expect(inferSchema({ id: 1, rows: [{ a: "x" }, { a: null, b: true }] }, existing)).toEqual({
    ...existing,
    properties: {
      ...existing.properties,
      rows: {
        type: "array",
        items: {
          type: "object",
          properties: { a: { type: ["string", "null"] }, b: { type: "boolean" } },
          required: ["a"],
        },
      },
    },
  });
});

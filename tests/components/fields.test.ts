import fc from "fast-check";
import { expect, test } from "vitest";
import { fillForm, formFields, readForm } from "@/components/playground/fields";
import { readProperties, withKind, writeProperties } from "@/components/schema/properties";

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

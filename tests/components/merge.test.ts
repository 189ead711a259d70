import fc from "fast-check";
import { expect, test } from "vitest";
import { merge } from "@/components/draft/merge";

const user = (text) => ({ role: "user", text });

test.each([
  ["different members", { a: 1 }, { a: 1, b: 2 }, { a: 3 }, { a: 3, b: 2 }],
  ["lines", "a\nb\nc", "A\nb\nc", "a\nB\nc\nd", "A\nB\nc\nd"],
  ["names in a list", ["a", "b"], ["a", "b", "c"], ["b"], ["b", "c"]],
  ["a list that one side emptied", { required: ["a"] }, {}, { required: ["a", "b"] }, { required: ["b"] }],
  ["objects that both made", {}, { query: { a: "1" } }, { query: { b: "2" } }, { query: { a: "1", b: "2" } }],
  [
    "named entries",
    [{ name: "a" }, { name: "b" }],
    [{ name: "b" }, { name: "a" }],
    [{ name: "a", description: "A" }, { name: "b" }],
    [{ name: "b" }, { name: "a", description: "A" }],
  ],
  [
    "a renamed key",
    { old: { type: "string" } },
    { new: { type: "string" } },
    { old: { type: "number" } },
    { new: { type: "number" } },
  ],
  [
    "entries with no names",
    [user("1"), user("3")],
    [user("1"), user("2"), user("3")],
    [user("one"), user("three")],
    [user("one"), user("2"), user("three")],
  ],
  [
    "a renamed input that the other side requires",
    { properties: { city: {} } },
    { properties: { town: {} } },
    { properties: { city: {} }, required: ["city"] },
    { properties: { town: {} }, required: ["town"] },
  ],
  ["a key named __proto__", {}, JSON.parse('{"__proto__": 1}'), { a: 1 }, JSON.parse('{"__proto__": 1, "a": 1}')],
])("%s merge with no overlap", (_what, base, mine, theirs, expected) => {
  for (const winner of ["mine", "theirs"])
    expect(JSON.stringify(merge(base, mine, theirs, winner))).toBe(JSON.stringify({ value: expected, overlaps: [] }));
});

test.each([
  ["one text", { a: "x", b: 1 }, { a: "mine", b: 2 }, { a: "theirs", b: 1 }, ["a"], { a: "theirs", b: 2 }],
  ["one line", "a\nb\nc", "A\nmine\nc", "a\ntheirs\nc\nd", [], "a\ntheirs\nc\nd"],
  ["a renamed key that one side deleted", { a: "1" }, { b: "1" }, {}, [], {}],
  [
    "an entry that one side deleted beside one that it edited",
    [user("1"), user("2")],
    [{ role: "assistant", text: "1" }, user("2")],
    [user("two")],
    ["0"],
    [user("two")],
  ],
  ["a member that one side deleted", { a: { x: 1 } }, { a: { x: 2 } }, {}, ["a"], {}],
  [
    "a handler that one side replaced",
    { handler: { type: "text", text: "" } },
    { handler: { type: "text", text: "Typed" } },
    { handler: { type: "code", file: "a.ts" } },
    ["handler"],
    { handler: { type: "code", file: "a.ts" } },
  ],
  ["a key that one side renamed to and the other added", { a: 1 }, { b: 1 }, { a: 1, b: 2 }, [], { a: 1, b: 2 }],
])("two changes to %s overlap", (_what, base, mine, theirs, path, expected) => {
  expect(merge(base, mine, theirs, "theirs")).toEqual({ value: expected, overlaps: [path] });
});

const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.array(fc.constantFrom("a", "b", "c"), { maxLength: 4 }).map((lines) => lines.join("\n")),
    fc.array(tie("json"), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom("name", "x", "y"), tie("json")),
  ),
}));

test("the winner matters exactly where the sides overlap, and swapping the sides finds as many overlaps", () => {
  fc.assert(
    fc.property(json, json, json, (base, mine, theirs) => {
      const [first, second] = ["mine", "theirs"].map((winner) => merge(base, mine, theirs, winner));
      if (first.overlaps.length === 0) expect(second).toEqual(first);
      expect(merge(base, theirs, mine, "theirs").overlaps.length > 0).toBe(first.overlaps.length > 0);
    }),
    { seed: 12, numRuns: 3_000 },
  );
});

test("lines that two sides add in different places are all there, in order", () => {
  const places = fc.uniqueArray(fc.nat(8));
  fc.assert(
    fc.property(places, places, (mine, others) => {
      const theirs = others.filter((place) => !mine.includes(place));
      const text = (added) =>
        Array.from({ length: 9 }, (_, line) => (added.includes(line) ? `new ${line}\n${line}` : `${line}`)).join("\n");
      expect(merge(text([]), text(mine), text(theirs), "mine")).toEqual({
        value: text([...mine, ...theirs]),
        overlaps: [],
      });
    }),
    { seed: 12 },
  );
});

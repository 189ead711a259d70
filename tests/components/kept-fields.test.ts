import fc from "fast-check";
import jmespath from "jmespath";
import { expect, test } from "vitest";
import { keptBy, selectFor, shapeOf, withTick } from "@/components/curate/kept-fields";

function ticking(answer, ticks, start) {
  const shape = shapeOf([answer]);
  return ticks.reduce((kept, [path, on = true]) => withTick(kept, shape, path, on), start);
}

const issues = {
  total: 2,
  items: [
    { id: 1, user: { login: "a", id: 5 }, labels: [{ name: "x", color: "f" }] },
    { id: 2, user: null, labels: [], "odd key": 1 },
  ],
};

test("ticks keep the answer's own shape", () => {
  const select = selectFor(
    ticking(issues, [
      [["items", "odd key"]],
      [["items", "labels", "name"]],
      [["items", "user"]],
      [["items", "user", "id"], false],
    ]),
  );
  expect(select).toBe(
    '{items: items[*].{user: user.{login: login}, labels: labels[*].{name: name}, "odd key": "odd key"}}',
  );
  expect(jmespath.search(issues, select)).toEqual({
    items: [
      { user: { login: "a" }, labels: [{ name: "x" }], "odd key": null },
      { user: null, labels: [], "odd key": 1 },
    ],
  });
  expect(selectFor(ticking(issues, [[["total"]], [["total"], false]]))).toBeUndefined();
});

test("a field that this answer lacks stays ticked", () => {
  expect(selectFor(ticking([{ id: 1 }], [[["id"]]], keptBy("[*].{closed: closed}")))).toBe(
    "[*].{id: id, closed: closed}",
  );
});

test.each([
  "items[].{id: id}",
  "{name: login}",
  "items",
  "[*].{id:id}",
  "[?open].{id: id}",
  "[*].{a: a.b}",
  "{",
  "length(@)",
])("%s is the author's own", (select) => expect(keptBy(select)).toBeUndefined());

test("whatever is ticked is read back, and ticking every field keeps everything", () => {
  const keys = fc.uniqueArray(fc.constantFrom("a", "b c", '"', "1", "é", "\\", "@"), { minLength: 1, maxLength: 3 });
  const { value: answers } = fc.letrec((tie) => ({
    leaf: fc.constantFrom(1, "x", [1], true),
    object: keys.chain((names) =>
      fc.record(Object.fromEntries(names.map((name) => [name, fc.oneof({ maxDepth: 2 }, tie("leaf"), tie("value"))]))),
    ),
    value: tie("object").chain((object) => fc.constantFrom(object, [object, object], [[object]])),
  }));
  const leaves = ({ fields }, path = []) =>
    fields.size === 0 ? [path] : [...fields].flatMap(([key, inner]) => leaves(inner, [...path, key]));
  fc.assert(
    fc.property(answers, (answer) => {
      const kept = ticking(
        answer,
        leaves(shapeOf([answer])).map((path) => [path]),
      );
      expect(jmespath.search(answer, selectFor(kept))).toEqual(answer);
      expect(keptBy(selectFor(kept))).toEqual(kept);
    }),
    { seed: 1, numRuns: 100 },
  );
});

import { expect, test } from "vitest";
import { toJson } from "@/runtime/server/results";

test("a Response is named as the mistake, also as a subclass", () => {
  for (const value of [new Response(), new (class extends Response {})()])
    expect(() => toJson(value)).toThrow(/it is a Response/);
});

test.each([
  [new Proxy({ A: 1 }, { get: (target, key) => target[key.toUpperCase()] }), '{"A":1}'],
  [{ a: 1, [Symbol.toStringTag]: "Response" }, '{"a":1}'],
  [Object.create(null), "{}"],
  [null, "null"],
])("an unusual value is sent as JSON would send it (%#)", (value, json) => expect(toJson(value)).toBe(json));

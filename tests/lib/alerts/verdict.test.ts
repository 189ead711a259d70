import { expect, test } from "vitest";
import { failingText } from "@/lib/alerts/messages";
import { hasRecovered, troubleIn } from "@/lib/alerts/verdict";

const KINDS = { ".": ["ok"], x: ["error", 500], t: ["timeout"], b: ["error", 400], n: ["error", 404] };
/** One letter for each call, the newest first, ten seconds apart. */
const calls = (letters) =>
  [...letters].map((letter, index) => ({
    at: -index * 10_000,
    outcome: KINDS[letter][0],
    upstreamStatus: KINDS[letter][1],
  }));

test.each([
  ["xx", undefined],
  ["xxx", { failed: 3, of: 3, outcome: "error", upstreamStatus: 500 }],
  ["txt.", { failed: 3, of: 4, outcome: "timeout", upstreamStatus: undefined }],
  ["x.x.x.x.", undefined],
  ["x.x.x.x.x.", { failed: 5, of: 10 }],
  ["b".repeat(30), undefined],
  ["xbxbx", { failed: 3, of: 3 }],
  ["n".repeat(9), undefined],
  ["n".repeat(10), { failed: 10, upstreamStatus: 404 }],
])("the calls %s are judged", (letters, trouble) => {
  expect(troubleIn(calls(letters))).toEqual(trouble && expect.objectContaining(trouble));
});

test.each([
  [".x", false],
  ["....x", true],
  ["b....x", true],
  ["x", false],
])("after the calls %s, recovery is %s", (letters, expected) => {
  expect(hasRecovered(calls(letters), 0)).toBe(expected);
});

test("a name cannot mention anyone, or leave its code marks", () => {
  const text = failingText(
    { server: "a", calls: "http://s/c" },
    [["`<!channel> @all", troubleIn(calls("xxx"))]],
    undefined,
  );
  expect(text.split("\n")[1]).toMatch(/^`\?\?\?channel\?\?\?all` failed 3 /);
  expect(text).not.toMatch(/[<>@]/);
});

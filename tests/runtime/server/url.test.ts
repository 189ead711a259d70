import fc from "fast-check";
import { expect, test } from "vitest";
import { requestUrl } from "@/runtime/handlers/http/url";

const env = { BASE: "https://api.example.com" };

test("whatever an argument holds, it is one path segment and one query value", () => {
  const text = fc
    .array(fc.constantFrom(..."/\\?#&=%.:@ \n\té", "..", "%2e", "//", "😀", "{{env.BASE}}"), {
      minLength: 1,
      maxLength: 6,
    })
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(
      text,
      fc.constantFrom(
        ["{{env.BASE}}/v1/{{args.a}}/end?q={{args.a}}"],
        ["{{args.a}}/end?q={{args.a}}", "{{env.BASE}}/v1"],
      ),
      (a, [template, base]) => {
        fc.pre(a !== "." && a !== "..");
        const url = requestUrl(template, base, { args: { a }, env });
        expect([url.origin, url.pathname.split("/").map(decodeURIComponent), [...url.searchParams], url.hash]).toEqual([
          env.BASE,
          ["", "v1", a, "end"],
          [["q", a]],
          "",
        ]);
      },
    ),
    { seed: 1, numRuns: 1_000 },
  );
});

test.each([
  "{{args.a}}",
  "https://{{args.a}}/x",
  "{{env.BASE}}{{args.a}}",
  "https://api.example.com:{{args.a}}/",
  "{{env.BASE}}/x?{{args.a}}=1",
  "{{env.BASE}}/x?a=1&{{args.a}}",
])("%s would let an argument choose too much", (template) =>
  expect(() => requestUrl(template, undefined, { args: { a: "1" }, env })).toThrow(/an argument cannot do/),
);

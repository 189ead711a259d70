import fc from "fast-check";
import { parseTemplate } from "url-template";
import { expect, test } from "vitest";
import { UriTemplate } from "@/runtime/definition/uri-template";

test.each([
  ["notes:///{name}", "notes:///My%20File.txt", { name: "My File.txt" }],
  ["notes:///{name}", "notes:///a,b", { name: "a,b" }],
  ["notes:///{name}", "notes:///a/b", undefined],
  ["notes:///{name}", "notes:///", undefined],
  ["notes:///{name}", "notes:///%zz", undefined],
  ["shop://items{?page,limit}", "shop://items", {}],
  ["shop://items{?page,limit}", "shop://items?other=1&limit=5", { limit: "5" }],
  ["shop://items{?page,limit}", "shop://items/5", undefined],
  ["shop://items?sort=new{&page}", "shop://items?sort=new&page=2", { page: "2" }],
  ["file:///{+path}{?v}", "file:///a/b%20c.txt?v=1", { path: "a/b c.txt", v: "1" }],
  ["file:///{name}{.ext}", "file:///report.pdf", { name: "report", ext: "pdf" }],
  ["docs://café/{id}", "docs://caf%C3%A9/1", { id: "1" }],
  ["a://b.c/{id:3}", "a://bxc/1", undefined],
])("%s against %s", (template, uri, values) => expect(new UriTemplate(template).match(uri)).toEqual(values));

test.each(["a://{", "a://}", "a://{}", "a://{a b}", "a://{=a}", "a://{{a}}"])("%s is refused", (template) => {
  expect(() => new UriTemplate(template)).toThrow();
});

test("matching undoes another library's expansion", () => {
  // That library leaves a % in a value as it is when it looks like an escape.
  const value = fc.string({ unit: "grapheme", minLength: 1, maxLength: 6 }).filter((text) => !text.includes("%"));
  const list = fc.array(value, { minLength: 1, maxLength: 3 });
  const cases = fc.oneof(
    ...[
      "x://{a}/{b}",
      "x://h/{a,b}",
      "x://h{/a,b}",
      "x://h{;a,b}",
      "x://h/{a}{?b}",
      "x://h{?a}{&b}",
      "x://h/{a}{#b}",
    ].map((template) => fc.tuple(fc.constant(template), fc.record({ a: value, b: value }))),
    ...["x://h/{a}{/b*}", "x://h/{a}{?b*}", "x://h/{a}/{b*}"].map((template) =>
      fc.tuple(fc.constant(template), fc.record({ a: value, b: list })),
    ),
  );
  fc.assert(
    fc.property(cases, ([template, values]) => {
      expect(new UriTemplate(template).match(parseTemplate(template).expand(values))).toEqual(values);
    }),
    { seed: 1, numRuns: 2_000 },
  );
});

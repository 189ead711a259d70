import fc from "fast-check";
import { parseTemplate } from "url-template";
import { expect, test } from "vitest";
import { buildRequest, plainParts } from "@/runtime/handlers/http/request";

const scope = { args: {}, env: {} };
const build = (given) => buildRequest(plainParts(given, undefined, scope), undefined, scope);
const word = fc
  .array(fc.constantFrom(..."ab1 ,;=&/?#%é{}"), { minLength: 1, maxLength: 4 })
  .map((letters) => letters.join(""));
const key = word.map((text) => `k${text}`);
const value = fc.oneof(
  word,
  fc.array(word, { minLength: 1, maxLength: 3 }),
  fc.dictionary(key, word, { minKeys: 1, maxKeys: 3 }),
);

test.each([
  ["simple", ""],
  ["label", "."],
  ["matrix", ";"],
  ["form", "?"],
])("%s writes any value as RFC 6570 does", (style, operator) => {
  fc.assert(
    fc.property(value, fc.constantFrom("", "*"), (id, star) => {
      const { url } =
        style === "form"
          ? build({ url: "https://example.com/a", query: { id }, styles: { query: { id: style + star } } })
          : build({ url: "https://example.com/a{id}", path: { id }, styles: { path: { id: style + star } } });
      expect(url.href).toBe(`https://example.com/a${parseTemplate(`{${operator}id${star}}`).expand({ id })}`);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a value cannot leave its segment, choose the host or override a key", () => {
  const path = (id, style) => () =>
    build({ url: "https://example.com/a/{id}/b", path: { id }, styles: { path: { id: style } } });
  for (const attempt of [path(".", "label"), path("", "label"), path([".."], "simple"), path([], "simple")])
    expect(attempt).toThrow(/cannot be empty/);
  expect(path(undefined, "matrix")).toThrow(/needs id/);
  expect(build({ url: "https://{id}.example.com/", path: { id: "other" } }).url.host).toBe("{id}.example.com");
  const query = (filter) => () =>
    build({ url: "https://example.com/?v=1", query: { owner: "a", filter }, styles: { query: { filter: "form*" } } });
  for (const name of ["owner", "v", "owner[]"]) expect(query({ [name]: "b" })).toThrow(/which the request sets itself/);
});

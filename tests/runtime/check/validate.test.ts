import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { validateDefinition } from "@/runtime/check/validate";
import { joinParts, splitDefinition } from "@/runtime/definition/rows";

const helpdesk = JSON.parse(readFileSync(new URL("../../fixtures/helpdesk.json", import.meta.url)));
const handler = { type: "text", text: "" };
const issues = (fields) => validateDefinition({ format: 1, name: "a", ...fields }).issues;
const nested = (depth) => JSON.parse(`${"[".repeat(depth)}${"]".repeat(depth)}`);
const manyTools = (length) => Array.from({ length }, (_, index) => ({ name: `t${index}`, handler }));

test.each([
  [{ format: 2, surprise: 1 }, "/format", /made by a newer Mortise/],
  [{ format: undefined }, "/format", /required/],
  [{ name: "My Server" }, "/name", /lowercase/],
  [{ tool: [] }, "/tool", /Unknown key "tool"/],
  [JSON.parse('{"__proto__": 1}'), "/__proto__", /Unknown key/],
  [{ tools: {} }, "/tools", /Expected array/],
  [{ tools: [{ name: "a" }] }, "/tools/0/handler", /required/],
  [{ tools: [{ name: "a b", handler }] }, "/tools/0/name", /letters/],
  [{ tools: [{ name: "a", handler: { type: "blob", base64: "" } }] }, "/tools/0/handler/type", /code/],
  [{ tools: [{ name: "a", handler: { ...handler, extra: 1 } }] }, "/tools/0/handler/extra", /Unknown key/],
  [
    {
      tools: [
        { name: "a", handler },
        { name: "a", handler },
      ],
    },
    "/tools/1/name",
    /already used at \/tools\/0/,
  ],
  [{ resources: [{ name: "a", handler }] }, "/resources/0", /"uri" or "uriTemplate"/],
  [{ env: [{ name: "A", secret: true, default: "x" }] }, "/env/0/default", /no default/],
  [{ allowedHosts: ["*"] }, "/allowedHosts/0", /host:port/],
  [{ files: { "../a.ts": "" } }, "/files/..~1a.ts", /relative path/],
  [{ files: { "a.ts": "", "A.ts": "" } }, "/files/A.ts", /same file/],
  [{ files: { a: "", "a/b.ts": "" } }, "/files/a~1b.ts", /cannot also be a folder/],
  [{ files: { "a.ts": 1 } }, "/files/a.ts", /Expected string/],
])("%j is refused at %s", (fields, path, message) => {
  expect(issues(fields)).toEqual([{ path, message: expect.stringMatching(message) }]);
});

test("x- keys, and the insides of schemas, annotations and _meta, are free", () => {
  const tool = {
    name: "a",
    "x-a": 1,
    inputSchema: { type: 5 },
    annotations: { b: 1 },
    _meta: { c: 1 },
    handler: { ...handler, "x-d": 1 },
  };
  expect(issues({ "x-team": {}, tools: [tool] })).toBeUndefined();
});

test("limits hold just under and far over", () => {
  expect(issues({ tools: manyTools(2_000), "x-a": nested(127) })).toBeUndefined();
  expect(issues({ tools: manyTools(2_001) })[0].message).toMatch(/2,000/);
  for (const depth of [128, 100_000]) expect(issues({ "x-a": nested(depth) })[0].message).toMatch(/128 levels/);
});

function paths(value, path = []) {
  const children =
    typeof value === "object" ? Object.keys(value).flatMap((key) => paths(value[key], [...path, key])) : [];
  return path.length > 0 ? [path, ...children] : children;
}

test("any one value replaced gives a refusal near it, or a definition that splits and joins to the same text", () => {
  fc.assert(
    fc.property(fc.constantFrom(...paths(helpdesk)), fc.jsonValue({ maxDepth: 2 }), (path, value) => {
      const input = structuredClone(helpdesk);
      path.slice(0, -1).reduce((parent, key) => parent[key], input)[path.at(-1)] = value;
      const validation = validateDefinition(input);
      if (validation.ok) expect(JSON.stringify(joinParts(splitDefinition(input)))).toBe(JSON.stringify(input));
      else for (const issue of validation.issues) expect(issue.path.split("/")[1]).toBe(path[0]);
    }),
    { seed: 1, numRuns: 1_500 },
  );
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { Template } from "@/runtime/definition/template";

const render = (text, args = {}) => new Template(text).render({ args, env: { TOKEN: "secret" } });

test.each([
  ["{{args.a}} {{ env.TOKEN }}", { a: "<b>&" }, "<b>& secret"],
  ["{{args.a}}|{{args.b}}|{{args.c}}|{{args.d}}", { a: 0, b: false, c: null }, "0|false||"],
  ["{{args.a}}", { a: { b: [1] } }, '{"b":[1]}'],
  ["{{#args.a}}[{{.}}]{{/args.a}}{{^args.b}}none{{/args.b}}", { a: [1, 2], b: [] }, "[1][2]none"],
  ["{{#args.a}}{{name}} {{env.TOKEN}}{{/args.a}}", { a: { name: "x", env: { TOKEN: "forged" } } }, "x secret"],
  ["a\n{{#args.a}}\nb\n{{/args.a}}\nc", { a: true }, "a\nb\nc"],
  ["a\r\n{{#args.a}}\r\nb\r\n{{/args.a}}\r\nc", { a: true }, "a\r\nb\r\nc"],
  ["\\{{args.a}} {{! note }}", { a: 1 }, "{{args.a}} "],
  ["{{args.constructor}}{{args.a.toUpperCase}}{{.}}", { a: "x" }, ""],
])("%j with %j", (text, args, expected) => expect(render(text, args)).toBe(expected));

test.each(["{{args.a", "{{#args.a}}", "{{/args.a}}", "{{> other}}", "{{=| |=}}"])("%j is refused", (text) => {
  expect(() => new Template(text)).toThrow();
});

const awkward = fc
  .array(fc.constantFrom("{{", "}}", "{", "}", "env.TOKEN", "#", "$&", "\n", " ", "é", "a"))
  .map((parts) => parts.join(""));

test("a value comes out as it went in, and so does escaped text", () => {
  fc.assert(
    fc.property(awkward, (text) => {
      expect(render("<{{args.a}}>", { a: text })).toBe(`<${text}>`);
      expect(render(text.replaceAll("{{", "\\{{"))).toBe(text);
    }),
    { seed: 1, numRuns: 1_000 },
  );
});

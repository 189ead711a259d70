import fc from "fast-check";
import { expect, test } from "vitest";
import { AnswerMask } from "@/lib/secrets/answer-mask";

const secrets = fc
  .string({ unit: fc.constantFrom(...'abcXYZ019+/=_-."\\& é☃'), minLength: 8, maxLength: 40 })
  .map((text) => `k${text}9`);

const SPELLINGS = [
  (text) => text,
  (text) => JSON.stringify(text).slice(1, -1).replaceAll("/", "\\/"),
  (text) => text.replace(/\W/g, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, "0")}`),
  (text) => text.replace(/\W/g, (each) => `&#${each.charCodeAt(0)};`),
  encodeURIComponent,
  (text) => encodeURIComponent(encodeURIComponent(text)),
  (text) => String(new URLSearchParams({ "": text })).slice(1),
];

async function streamed(secret, chunks) {
  const out = [];
  for await (const chunk of new AnswerMask([[secret, ""]]).hideIn(chunks.map((each) => Buffer.from(each))))
    out.push(chunk);
  return out;
}

test("a value is hidden in any spelling, wherever the chunks end, and the bytes around it stay", () =>
  fc.assert(
    fc.asyncProperty(
      secrets,
      fc.constantFrom(...SPELLINGS),
      fc.integer({ min: 1, max: 30 }),
      async (secret, spell, size) => {
        const around = Buffer.from([0, 255, 10, 200, 33]);
        const bytes = Buffer.concat([around, Buffer.from(spell(secret)), around]);
        const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
          bytes.subarray(n * size, (n + 1) * size),
        );
        expect(Buffer.concat(await streamed(secret, chunks))).toEqual(
          Buffer.concat([around, Buffer.from("[secret]"), around]),
        );
      },
    ),
    { seed: 16, numRuns: 300 },
  ));

test("it is hidden inside a Basic sign-in, whatever comes before it", () => {
  for (const user of ["", "a", "ab"])
    expect(new AnswerMask([["a-long-password", ""]]).hide(btoa(`${user}:a-long-password`))).toMatch(
      /^.{0,5}\[secret\].{0,4}$/,
    );
});

test("how much is held back tells nothing of the value, and a whole line is not held", async () => {
  const sizes = async (end) =>
    (await streamed("abcdefghijkl", ["x".repeat(100) + end, "x"])).map(({ length }) => length);
  expect(await sizes("abcde")).toEqual(await sizes("zzzzz"));
  expect((await streamed("abcdefghijkl", ["data: 1\n\n", "data: 2\n\n"])).map(String)).toEqual([
    "data: 1\n\n",
    "data: 2\n\n",
  ]);
});

test("another token that only begins like it is left alone, and the longest value can be looked for", () => {
  expect(new AnswerMask([["eyJhbGciOiJIUzI1NiJ9.one", ""]]).hide("eyJhbGciOiJIUzI1NiJ9.two")).toBe(
    "eyJhbGciOiJIUzI1NiJ9.two",
  );
  const longest = "ab+cd/ef".repeat(1_024);
  expect(new AnswerMask([[longest, ""]]).hide(`<${longest}>`)).toBe("<[secret]>");
});

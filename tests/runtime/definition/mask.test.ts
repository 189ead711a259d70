import { format } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createMask } from "@/runtime/definition/mask";

test("a secret is hidden as it is, in JSON, in a URL and in base64", () => {
  const secrets = fc.string({ unit: fc.constantFrom(...'ABCD0189/+="\\ é&'), minLength: 8, maxLength: 30 });
  fc.assert(
    fc.property(secrets, (secret) => {
      const mask = createMask([secret]);
      const base64 = Buffer.from(secret).toString("base64").replace(/=+$/, "");
      for (const form of [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret), base64]) {
        expect(mask(`<${form}>`)).toBe("<[secret]>");
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("overlapping secrets, a key's lines and a URL's password leave nothing behind", () => {
  expect(createMask(["abcdef", "defghi", ""])("abcdefghi, abc")).toBe("[secret], abc");
  const key = `-----BEGIN KEY-----\n${"A".repeat(64)}\n${"B".repeat(64)}\n`;
  expect(createMask([key])(format({ key }))).not.toMatch(/AAAA|BBBB/);
  expect(createMask(["postgres://app:hunter2222@db/app"])("bad password hunter2222")).toBe("bad password [secret]");
});

test("a secret is hidden in Basic authentication and in a JSON.parse error", () => {
  const secret = "sk_live_ABCDEFGHIJKLMNOP";
  const mask = createMask([secret]);
  for (const user of ["a", "ab", "abc"]) expect(mask(btoa(`${user}:${secret}`))).toMatch(/^.{0,6}\[secret\].{0,3}$/);
  expect(mask(`"${secret.slice(0, 10)}"... is not valid JSON`)).toBe('"[secret]"... is not valid JSON');
});

import { expect, test } from "vitest";
import { textOf } from "../../support/clients";

export function storeCases(era, call) {
  const raw = (op, ...args) => call("store", { op, with: args });
  const store = async (...request) => (await raw(...request)).structuredContent.value;

  test("sets, gets and deletes", async () => {
    const key = `${era}/é "odd" key`;
    for (const value of [{ b: [1, "\0😀"], a: null }, null, false, ""]) {
      await store("set", key, value);
      expect(await store("get", key)).toEqual(value);
    }
    await store("delete", key);
    expect(await store("get", key)).toBeUndefined();
  });

  test("an entry expires, and an update keeps its expiry", async () => {
    await store("set", `${era}/brief`, 1, { ttlSeconds: 2 });
    expect(textOf(await call("count", { key: `${era}/brief` }))).toBe("2");
    await expect.poll(() => store("get", `${era}/brief`)).toBeUndefined();
  });

  test("updates at once lose nothing", async () => {
    const counts = await Promise.all(Array.from({ length: 20 }, () => call("count", { key: `${era}/count` })));
    expect(counts.map((result) => Number(textOf(result))).sort((a, b) => a - b)).toEqual(
      Array.from({ length: 20 }, (_, n) => n + 1),
    );
  });

  test("lists by an exact prefix, a page at a time", async () => {
    const prefix = `${era}/a_%`;
    await call("fill", { prefix });
    for (const near of [`${era}/A_%1`, `${era}/abc`]) await store("set", near, 0);
    const first = await store("list", { prefix });
    expect([first.entries.length, first.entries[0]]).toEqual([100, { key: `${prefix}1000`, value: 0 }]);
    expect(await store("list", { prefix, cursor: first.cursor })).toEqual({
      entries: [{ key: `${prefix}1100`, value: 100 }],
    });
  });

  test("refuses what it cannot keep", async () => {
    expect(textOf(await raw("set", "k".repeat(513), 1))).toMatch(/1 to 512 characters/);
    expect(textOf(await raw("set", "k"))).toMatch(/must be JSON/);
    expect(textOf(await raw("set", "k", "x".repeat(1024 * 1024)))).toMatch(/1 MiB at most/);
    expect(textOf(await raw("set", "k", 1, { ttlSeconds: -1 }))).toMatch(/positive/);
  });
}

import { expect, inject, test } from "vitest";
import { api } from "../support/api";

test("the studio is on the engine that this run of the tests is for", async () => {
  const engine = process.env.MODE.startsWith("postgres") ? "postgresql" : "sqlite";
  expect((await api(inject("studio"), "GET", "/system")).body.database).toBe(engine);
  expect(process.env.TEST_POSTGRES !== undefined).toBe(engine === "postgresql");
});

import { expect, test } from "vitest";
import { warmUpSdk } from "@/runtime/entries/sandbox/warm-up";

// A request that was refused would leave most of the SDK cold, and nothing else would show it.
test("the SDK answers a spare sandbox's warm-up", async () => {
  const { status, json } = await warmUpSdk();
  expect([status, JSON.parse(json).result.supportedVersions]).toEqual([200, ["2026-07-28"]]);
});

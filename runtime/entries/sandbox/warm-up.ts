import { BUNDLE_INTERFACE } from "../../bundle/interface";
import { type Definition, FORMAT } from "../../definition/types";
import { Dispatcher } from "../../dispatch/dispatcher";
import type { Answer } from "../../dispatch/sink";
import { Listings } from "../../server/listings";
import { localRequest } from "../../testing/local-client";
import { runTest } from "../../testing/run-test";

const definition: Definition = {
  format: FORMAT,
  name: "warm-up",
  tools: [
    {
      name: "a",
      inputSchema: { type: "object", properties: { a: { type: "string" } } },
      handler: { type: "code", file: "a" },
    },
  ],
};

/** A spare sandbox makes a call while it waits, so that the runtime's code is compiled before an author's first one. */
export async function warmUp(): Promise<void> {
  const handlers = new Map([["a", async () => ({ default: (args: unknown) => args })]]);
  const loadBundle = async () => ({ bundleInterface: BUNDLE_INTERFACE, handlers });
  // The call seals nothing, and making a key would load cryptography, which most servers never use.
  const ownKey = "";
  await runTest(
    { name: "a", tool: "a", arguments: { a: "a" } },
    { definition, drivers: {}, env: {}, secrets: [], loadBundle, timeoutMs: 10_000, ownKey },
  );
}

/** The call in `warmUp` bypasses the SDK, so this sends a request that the SDK must answer. */
export function warmUpSdk(): Promise<Answer> {
  const dispatcher = new Dispatcher({ listings: new Listings(definition) });
  const info = { caller: { type: "local", id: "warm-up" }, timeoutMs: 10_000 } as const;
  return new Promise((end) => {
    dispatcher.dispatch({ ...localRequest("server/discover", {}), info }, { send() {}, trace() {}, end });
  });
}

export async function warmUpSpare(withSdk: boolean): Promise<void> {
  await warmUp();
  if (withSdk) await warmUpSdk();
}

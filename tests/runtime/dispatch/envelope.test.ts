import fc from "fast-check";
import { expect, test } from "vitest";
import { isSimpleEnvelope, sdkAcceptsEnvelope } from "@/runtime/dispatch/envelope";

const odd = fc.constantFrom(null, 1, "a", true, [], {}, { a: 1 }, { applyDefaults: 1 }, { mimeTypes: ["a"] });
const mostly = (usual) => fc.oneof({ weight: 6, arbitrary: usual }, odd);
const objectOf = (keys, value) => fc.dictionary(fc.constantFrom(...keys), value, { maxKeys: 3, noNullPrototype: true });
const capability = objectOf(
  ["form", "url", "tools", "context", "listChanged", "requests", "a/b", "a"],
  mostly(fc.constant({})),
);
const text = mostly(fc.string());
const envelope = fc.record(
  {
    "io.modelcontextprotocol/protocolVersion": mostly(fc.constant("2026-07-28")),
    "io.modelcontextprotocol/clientCapabilities": mostly(
      objectOf(
        ["elicitation", "sampling", "roots", "experimental", "extensions", "tasks", "other"],
        mostly(capability),
      ),
    ),
    "io.modelcontextprotocol/clientInfo": mostly(
      fc.record({ name: text, version: text, title: text, websiteUrl: text, icons: text }, { requiredKeys: [] }),
    ),
    "io.modelcontextprotocol/logLevel": mostly(fc.constantFrom("debug", "emergency", "loud")),
  },
  { requiredKeys: ["io.modelcontextprotocol/protocolVersion", "io.modelcontextprotocol/clientCapabilities"] },
);

test("an envelope that is taken for simple is one that the SDK accepts", () => {
  const simple = fc.sample(envelope, { seed: 1, numRuns: 10_000 }).filter(isSimpleEnvelope);
  expect(simple.length).toBeGreaterThan(300);
  expect(simple.filter((meta) => !sdkAcceptsEnvelope(meta))).toEqual([]);
});

import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const INCLUDED: Record<string, string[]> = {
  conformance: ["tests/conformance/*.conformance.ts"],
  soak: ["tests/faults/*.test.ts"],
  // Those that have to do with the studio's database, run again on the other engine.
  postgres: [
    "app/*",
    "lib/gateway/*",
    "lib/db/formats",
    "lib/db/queries",
    "runtime/behaviour/hosted",
    "faults/kill",
    "faults/malformed",
  ].map((files) => `tests/${files}.test.ts`),
};

export default defineConfig(({ mode }) => ({
  resolve: { alias: { "@": fileURLToPath(new URL(".", import.meta.url)) } },
  test: {
    include: INCLUDED[mode] ?? ["tests/**/*.test.ts"],
    globalSetup: "tests/support/shared-studio.ts",
    maxWorkers: 2,
    testTimeout: 60_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 15_000 } },
  },
}));

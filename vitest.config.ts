import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const INCLUDED: Record<string, string[]> = {
  conformance: ["tests/conformance/*.conformance.ts"],
  soak: ["tests/faults/*.test.ts"],
  // The tests of what is stored, run again on the other engine.
  postgres: [
    "tests/lib/db/{formats,queries,team-format}.test.ts",
    "tests/app/{drafts,env-and-calls,hosting,oauth,people,publishing,servers,settings,store,system}.test.ts",
  ],
  "postgres-soak": [
    "tests/{app,lib/gateway}/*.test.ts",
    "tests/runtime/behaviour/hosted.test.ts",
    "tests/faults/{kill,malformed}.test.ts",
  ],
};

export default defineConfig(({ mode }) => ({
  resolve: { alias: { "@": fileURLToPath(new URL(".", import.meta.url)) } },
  test: {
    include: INCLUDED[mode] ?? ["tests/**/*.test.ts"],
    globalSetup: "tests/support/shared-studio.ts",
    // This is one more than CI has cores, since many tests wait for a time limit.
    maxWorkers: 3,
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 15_000 } },
  },
}));

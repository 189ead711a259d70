import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { LONG_LIVED } from "./tests/support/v8-flags";

const INCLUDED: Record<string, string[]> = {
  conformance: ["tests/conformance/*.conformance.ts"],
  soak: ["tests/faults/*.test.ts"],
  // The tests of what is stored, run again on the other engine.
  postgres: [
    "tests/lib/db/{formats,queries,team-format}.test.ts",
    "tests/app/{drafts,env-and-calls,hosting,oauth,operating,people,personal-values,publishing,servers,settings,store,system,tasks}.test.ts",
  ],
  "postgres-soak": [
    "tests/{app,lib/gateway}/*.test.ts",
    "tests/runtime/behaviour/hosted.test.ts",
    "tests/faults/{kill,malformed}.test.ts",
  ],
};

const LONG = /faults|package|alerts|export|behaviour|cli/;

/** Long files start first, so that no core idles at the end. A fresh clone has no timings to go by. */
class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number =>
      LONG.test(moduleId.split("tests/").at(-1) ?? "") ? 0 : 1;
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig(({ mode }) => ({
  resolve: { alias: { "@": fileURLToPath(new URL(".", import.meta.url)) } },
  test: {
    include: INCLUDED[mode] ?? ["tests/**/*.test.ts"],
    globalSetup: "tests/support/shared-studio.ts",
    // This is twice CI's cores, since many tests wait for a time limit.
    maxWorkers: 4,
    execArgv: LONG_LIVED,
    sequence: { sequencer: LongestFirst },
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 15_000 } },
  },
}));

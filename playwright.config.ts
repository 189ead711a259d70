import { defineConfig } from "@playwright/test";
import { chromiumOnPath } from "./scripts/chromium-path";

/** A tab that lives for a minute spends more on optimising, on helper threads and on saving memory than it gets back. */
const V8_FLAGS = [
  ...["--no-opt", "--no-maglev", "--single-threaded", "--min-semi-space-size=8", "--initial-old-space-size=512"],
  ...["--no-incremental-marking", "--no-flush-bytecode", "--no-memory-reducer"],
];

export default defineConfig({
  testDir: "tests/e2e",
  testMatch: "*.spec.ts",
  // This is one more than CI's cores, since tests also wait for timers.
  workers: 3,
  fullyParallel: true,
  timeout: 120_000,
  expect: { timeout: 15_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    actionTimeout: 15_000,
    // The studio would compress the editor's 12 MB again for each empty cache.
    extraHTTPHeaders: { "accept-encoding": "identity" },
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: chromiumOnPath(),
      // Without a GPU, Chromium would emulate one.
      args: ["--disable-gpu", `--js-flags=${V8_FLAGS.join(" ")}`],
    },
  },
});

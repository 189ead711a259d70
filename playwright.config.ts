import { defineConfig } from "@playwright/test";
import { chromiumOnPath } from "./scripts/chromium-path";

export default defineConfig({
  testDir: "tests/e2e",
  testMatch: "*.spec.ts",
  workers: 2,
  fullyParallel: true,
  timeout: 120_000,
  expect: { timeout: 15_000 },
  forbidOnly: Boolean(process.env.CI),
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
    actionTimeout: 15_000,
    // Each test has an empty cache, and the studio would compress the editor's 12 MB again for it.
    extraHTTPHeaders: { "accept-encoding": "identity" },
    screenshot: "only-on-failure",
    launchOptions: {
      executablePath: chromiumOnPath(),
      // Without a GPU, Chromium would emulate one. A tab that lives for a minute spends more on optimising than it gets back.
      args: ["--disable-gpu", "--js-flags=--no-opt --no-maglev --single-threaded-gc --min-semi-space-size=32"],
    },
  },
});

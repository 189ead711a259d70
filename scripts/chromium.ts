// Makes sure that the browser tests have a Chromium: the one on PATH, Debian's when run as root, or Playwright's.
import { existsSync } from "node:fs";
import { chromium } from "@playwright/test";
import { chromiumOnPath } from "./chromium-path";
import { run } from "./ensure.mjs";

if (!chromiumOnPath() && !existsSync(chromium.executablePath())) {
  // Ubuntu's package of this name only points to a snap.
  if (process.getuid?.() === 0 && existsSync("/etc/dpkg/origins/debian") && !existsSync("/etc/dpkg/origins/ubuntu")) {
    process.env.DEBIAN_FRONTEND = "noninteractive";
    run("apt-get", ["update", "-qq"]);
    run("apt-get", ["install", "-y", "-qq", "--no-install-recommends", "chromium-headless-shell"]);
  } else {
    run("npx", ["playwright", "install", "chromium"]);
  }
}

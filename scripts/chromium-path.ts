import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** The headless shell comes first, since it draws no browser window, which is a quarter of the tests' work. */
export function chromiumOnPath(): string | undefined {
  const dirs = (process.env.PATH ?? "").split(delimiter);
  return ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => dirs.map((dir) => join(dir, name)))
    .find(existsSync);
}

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export function chromiumOnPath(): string | undefined {
  const dirs = (process.env.PATH ?? "").split(delimiter);
  return ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => dirs.map((dir) => join(dir, name)))
    .find(existsSync);
}

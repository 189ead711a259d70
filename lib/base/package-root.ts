import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

function findRoot(dir: string): string {
  return existsSync(join(dir, "package.json")) || dirname(dir) === dir ? dir : findRoot(dirname(dir));
}

/** Where Mortise is installed, whether this code runs from its source or from dist/. */
export const packageRoot = findRoot(dirname(fileURLToPath(import.meta.url)));

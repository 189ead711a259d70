import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "@/lib/base/package-root";
import type { Dialect } from "@/runtime/definition/database-url";

/** The running release's own SQL drivers, so that a fix in one reaches versions that were published before it. */
export function readDrivers(dialects: Dialect[]): Partial<Record<Dialect, string>> {
  return Object.fromEntries(
    dialects.map((dialect) => [dialect, readFileSync(join(packageRoot, `dist/${dialect}-driver.js`), "utf8")]),
  );
}

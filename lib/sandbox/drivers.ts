import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "@/lib/base/package-root";
import type { DriverName } from "@/runtime/handlers/drivers";

/** The running release's own drivers, so that a fix in one reaches versions that were published before it. */
export function readDrivers(names: DriverName[]): Partial<Record<DriverName, string>> {
  return Object.fromEntries(
    names.map((name) => [name, readFileSync(join(packageRoot, `dist/${name}-driver.js`), "utf8")]),
  );
}

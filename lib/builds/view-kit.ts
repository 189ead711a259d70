import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { packageRoot } from "@/lib/base/package-root";
import type { ViewKit } from "@/runtime/views/view-kit";

/** The studio's own build writes it. */
export const readViewKit = async (): Promise<ViewKit> =>
  JSON.parse(await readFile(join(packageRoot, "dist/view-kit.json"), "utf8"));

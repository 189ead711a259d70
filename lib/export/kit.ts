import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "@/lib/base/package-root";

/** The parts of an export that are the same for every server. The studio's build writes them. */
export interface ExportKit {
  /** The runtime and the SDK, bundled. */
  code: string;
  codeWithExtras: string;
  notices: string[];
  extraNotices: string[];
  driverNotices: string[];
  mcpNotices: string[];
  /** The runtime's source, by path. */
  sources: Record<string, string>;
}

export function readKit(): ExportKit {
  return JSON.parse(readFileSync(join(packageRoot, "dist/export-kit.json"), "utf8"));
}

import { statSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "@/lib/base/config";
import { DATABASE_FILE } from "@/lib/base/data-dir";
import { shownLocation } from "@/lib/base/database-location";
import { StudioError } from "@/lib/base/errors";

/** Finds a studio's database for a command, which must not make a new one where a name is mistyped. */
export async function existingDatabase({ dataDir: dir, databaseUrl }: Config): Promise<string> {
  if (databaseUrl) {
    const { hasTables } = await import("@/lib/db/postgres-migrate");
    // A failure to connect is explained by whatever opens it next.
    if (await hasTables(databaseUrl).catch(() => true)) return databaseUrl;
    throw new StudioError(
      "not_found",
      `There is no studio's data in ${shownLocation(databaseUrl)}. Check MORTISE_DATABASE_URL.`,
    );
  }
  const file = join(dir, DATABASE_FILE);
  if (statSync(file, { throwIfNoEntry: false })?.size) return file;
  throw new StudioError("not_found", `There is no studio's database in ${dir}. Name its folder with --data-dir.`);
}

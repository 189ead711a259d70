import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { getSystemErrorMap } from "node:util";
import type { Config } from "./config";
import { StudioError } from "./errors";

export const DATABASE_FILE = "mortise.db";
export const KEY_FILE = "secret.key";

export const databaseOf = ({ dataDir, databaseUrl }: Config): string => databaseUrl ?? join(dataDir, DATABASE_FILE);

/** Makes the folder, private to this user, and proves that it can be written to. */
export function prepareDataDir({ dataDir: dir, databaseUrl }: Config): void {
  try {
    mkdirSync(dir, { recursive: true, mode: 0o700 });
    const probe = join(dir, `.probe-${process.pid}`);
    writeFileSync(probe, "");
    rmSync(probe);
    // SQLite gives its other files the database's mode.
    if (!databaseUrl) writeFileSync(join(dir, DATABASE_FILE), "", { flag: "a", mode: 0o600 });
    // A folder with other things in it, such as /tmp, is not ours to lock.
    if (readdirSync(dir).every((name) => name.startsWith(DATABASE_FILE) || name === KEY_FILE)) chmodSync(dir, 0o700);
  } catch (error) {
    const { errno = 0, code, message } = error as NodeJS.ErrnoException;
    const reason = code === "EEXIST" ? "it is a file" : (getSystemErrorMap().get(errno)?.[1] ?? message);
    throw new StudioError(
      "unavailable",
      `Mortise cannot write to its data folder ${dir} (${reason}), so fix that or set MORTISE_DATA_DIR to another.`,
    );
  }
}

/** The key that is generated at the first start when the operator gives none. */
export function storedSecretKey(dir: string): string {
  const file = join(dir, KEY_FILE);
  if (!existsSync(file)) writeFileSync(file, `${randomBytes(32).toString("hex")}\n`, { mode: 0o600, flush: true });
  return readFileSync(file, "utf8").trim();
}

/** The operator's key, or one that was generated before. It makes none. */
export function existingSecretKey({ secretKey, dataDir }: Config): string | undefined {
  return secretKey ?? (existsSync(join(dataDir, KEY_FILE)) ? storedSecretKey(dataDir) : undefined);
}

import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Flags, readConfig } from "@/lib/base/config";
import { databaseOf, existingSecretKey, KEY_FILE, prepareDataDir } from "@/lib/base/data-dir";
import { shownLocation } from "@/lib/base/database-location";
import { StudioError } from "@/lib/base/errors";
import { Keyring } from "@/lib/base/keyring";
import { existingDatabase } from "./existing-database";

export async function backup(file: string, flags: Flags): Promise<void> {
  const config = readConfig(flags, process.env);
  const { dataDir, secretKey } = config;
  const { backUp } = await import("@/lib/db/backup");
  await backUp(await existingDatabase(config), file);
  const keyFile = join(dataDir, KEY_FILE);
  const key = secretKey || !existsSync(keyFile) ? "MORTISE_SECRET_KEY" : keyFile;
  console.log(`Wrote ${file}. It opens only with ${key}, which is not in it, so keep a copy of that too.`);
}

export async function restore(file: string, flags: Flags): Promise<void> {
  const config = readConfig(flags, process.env);
  const { dataDir } = config;
  const backups = await import("@/lib/db/backup");
  prepareDataDir(config);
  const keyFile = join(dataDir, KEY_FILE);
  await backups.restore(file, databaseOf(config), dataDir, (fingerprint) => {
    const key = existingSecretKey(config);
    if (key !== undefined && new Keyring(key).fingerprint === fingerprint) return;
    const fault = key === undefined ? "needs the secret key that it was made with" : "was made with another secret key";
    throw new StudioError("invalid", `This backup ${fault}, so set MORTISE_SECRET_KEY or copy the key to ${keyFile}.`);
  });
  console.log(`Restored ${file} into ${shownLocation(databaseOf(config))}.`);
}

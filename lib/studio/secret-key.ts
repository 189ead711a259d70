import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Database } from "@/lib/db/database";
import { StudioError } from "@/lib/errors";
import type { Config } from "./config";
import { KEY_FILE, storedSecretKey } from "./data-dir";
import { Keyring } from "./keyring";

const SETTING = "keyFingerprint";

/** With another key every stored secret would fail to open, one call at a time. Better to say so once, at the start. */
export async function keyringFor(db: Database, { secretKey, dataDir }: Config): Promise<Keyring> {
  const file = join(dataDir, KEY_FILE);
  if (!secretKey && !existsSync(file) && (await db.settings.has(SETTING))) {
    throw new StudioError(
      "unavailable",
      `This database needs the secret key that it was made with, so set MORTISE_SECRET_KEY or copy the key to ${file}.`,
    );
  }
  const keyring = new Keyring(secretKey ?? storedSecretKey(dataDir));
  const stored = await db.transaction(({ settings }) => settings.setOnce(SETTING, keyring.fingerprint));
  if (stored === keyring.fingerprint) return keyring;
  throw new StudioError(
    "unavailable",
    "This database was made with another secret key, so restore MORTISE_SECRET_KEY or the data folder's secret.key.",
  );
}

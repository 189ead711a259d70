import { join } from "node:path";
import type { Config } from "@/lib/base/config";
import { existingSecretKey, KEY_FILE, storedSecretKey } from "@/lib/base/data-dir";
import { StudioError } from "@/lib/base/errors";
import { Keyring } from "@/lib/base/keyring";
import type { Database } from "@/lib/db/database";
import { KEY_FINGERPRINT } from "@/lib/db/settings";

/** With another key every stored secret would fail to open, one call at a time. Better to say so once, at the start. */
export async function keyringFor(db: Database, config: Config): Promise<Keyring> {
  const [key, file] = [existingSecretKey(config), join(config.dataDir, KEY_FILE)];
  if (key === undefined && (await db.settings.has(KEY_FINGERPRINT))) {
    throw new StudioError(
      "unavailable",
      `This database needs the secret key that it was made with, so set MORTISE_SECRET_KEY or copy the key to ${file}.`,
    );
  }
  const keyring = new Keyring(key ?? storedSecretKey(config.dataDir));
  const stored = await db.transaction(({ settings }) => settings.setOnce(KEY_FINGERPRINT, keyring.fingerprint));
  if (stored === keyring.fingerprint) return keyring;
  throw new StudioError(
    "unavailable",
    "This database was made with another secret key, so restore MORTISE_SECRET_KEY or the data folder's secret.key.",
  );
}

import { hkdfSync } from "node:crypto";

/** Derives a key for each purpose, so that the studio's own key is never used directly or handed on. */
export class Keyring {
  readonly #secretKey: string;

  constructor(secretKey: string) {
    this.#secretKey = secretKey;
  }

  /** Stored with the data, so that the wrong key is noticed. It reveals nothing of the key. */
  get fingerprint(): string {
    return this.derive("fingerprint").toString("hex");
  }

  derive(...purpose: string[]): Buffer {
    return Buffer.from(hkdfSync("sha256", this.#secretKey, "mortise", JSON.stringify(purpose), 32));
  }
}

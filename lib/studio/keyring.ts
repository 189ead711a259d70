import { hkdfSync } from "node:crypto";

/** Derives a key for each purpose, so that the studio's own key is never used directly or handed on. */
export class Keyring {
  readonly #secretKey: string;

  constructor(secretKey: string) {
    this.#secretKey = secretKey;
  }

  derive(...purpose: string[]): Buffer {
    return Buffer.from(hkdfSync("sha256", this.#secretKey, "mortise", JSON.stringify(purpose), 32));
  }
}

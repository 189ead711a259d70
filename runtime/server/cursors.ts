import { Buffer } from "node:buffer";
import { createHmac, timingSafeEqual } from "node:crypto";
import { CallFailure } from "./failure";

const SIGNATURE_LENGTH = 22;
const CURSOR = /^p1\.([\w-]+)\.([\w-]{22})$/;

/** Two runs sign with different keys, so a saved test compares its results without the signatures. */
export const withoutSignatures = <T>(value: T): T =>
  value === undefined ? value : JSON.parse(JSON.stringify(value).replace(/(\bp1\.[\w-]+\.)[\w-]{22}/g, "$1"));

/** Makes the cursors of paged tools. A cursor holds nothing secret, and is signed so that its caller cannot change it. */
export class Cursors {
  readonly #key: Uint8Array;
  readonly #acceptsAny: boolean;

  /** A saved test `acceptsAny`, since its cursors were signed with another key. */
  constructor(key: Uint8Array, acceptsAny = false) {
    this.#key = key;
    this.#acceptsAny = acceptsAny;
  }

  /** The cursor opens only for the same `subject`. */
  sign(subject: string, contents: unknown): string {
    const text = Buffer.from(JSON.stringify(contents)).toString("base64url");
    return `p1.${text}.${this.#signature(subject, text)}`;
  }

  open<T>(subject: string, cursor: unknown): T {
    const [, text, signature = ""] = CURSOR.exec(String(cursor)) ?? [];
    if (
      text &&
      (this.#acceptsAny || timingSafeEqual(Buffer.from(signature), Buffer.from(this.#signature(subject, text))))
    )
      return JSON.parse(Buffer.from(text, "base64url").toString());
    throw new CallFailure(
      "invalid_arguments",
      "This cursor was changed, or is not from this list. Send the last nextCursor exactly, or leave it out to start again.",
    );
  }

  #signature(subject: string, text: string): string {
    const hmac = createHmac("sha256", this.#key).update(JSON.stringify(["cursor", subject, text]));
    return hmac.digest("base64url").slice(0, SIGNATURE_LENGTH);
  }
}

import { createHash } from "node:crypto";
import { CallFailure } from "./failure";
import { seal, unseal } from "./seal";

const [SEALED, IN_TEST, BINDING] = ["p1.", "cursor ", "cursor"];
const ANY_SEALED = /\bp1\.[\w-]{40,}/g;

const markOf = (subject: string): string => createHash("sha256").update(subject).digest("base64url").slice(0, 11);

const replacing = <T>(value: T, change: (cursor: string) => string): T =>
  value === undefined
    ? value
    : JSON.parse(JSON.stringify(value), (_key, each) =>
        typeof each === "string" ? each.replace(ANY_SEALED, change) : each,
      );

/** No two cursors are alike, so a saved test compares only that there is one. */
export const withBlankCursors = <T>(value: T): T => replacing(value, () => SEALED);

/** Makes the cursors of paged tools. They are encrypted, since one holds arguments that code may have taken from a secret. */
export class Cursors {
  readonly #key: Uint8Array;
  readonly #inTest: boolean;

  constructor(key: Uint8Array, inTest = false) {
    this.#key = key;
    this.#inTest = inTest;
  }

  /** The cursor opens only for the same `subject`. */
  seal(subject: string, contents: unknown): string {
    return SEALED + seal(this.#key, BINDING, JSON.stringify([markOf(subject), contents]));
  }

  open<T>(subject: string, cursor: unknown): T {
    if (this.#inTest && String(cursor).startsWith(IN_TEST)) return JSON.parse(String(cursor).slice(IN_TEST.length));
    const [mark, contents] = this.#read(String(cursor)) ?? [];
    if (mark === markOf(subject)) return contents as T;
    throw new CallFailure(
      "invalid_arguments",
      "This cursor was changed, or is not from this list. Send the last nextCursor exactly, or leave it out to start again.",
    );
  }

  /** The arguments with each cursor in a plain form that only a saved test accepts, since a test runs under another key. */
  forTest<T>(args: T): T {
    return replacing(args, (cursor) => {
      const opened = this.#read(cursor);
      return opened ? IN_TEST + JSON.stringify(opened[1]) : cursor;
    });
  }

  #read(cursor: string): [mark: string, contents: unknown] | undefined {
    try {
      return cursor.startsWith(SEALED)
        ? JSON.parse(unseal(this.#key, BINDING, cursor.slice(SEALED.length)))
        : undefined;
    } catch {
      return undefined;
    }
  }
}

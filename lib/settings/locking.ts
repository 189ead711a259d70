import { StudioError } from "@/lib/base/errors";
import { dialectOf } from "@/runtime/definition/database-url";
import { normalLock } from "@/runtime/definition/locks";
import type { Lock } from "@/runtime/definition/types";

const MOST_CHARACTERS = 8_192;

/** A value as it goes into a header, without the space or the line break that was copied with it. */
export function lockable(name: string, given: string): string {
  const value = given.trim();
  const refuse = (fault: string): StudioError => new StudioError("invalid", `${name} ${fault}`);
  if (dialectOf(value))
    throw refuse("is a database's URL, which cannot be locked: a lock works only for HTTP requests.");
  if (value === "") throw refuse("is empty.");
  if (value.length > MOST_CHARACTERS || /[\p{Cc}\p{Cs}]/u.test(value))
    throw refuse("goes in a header or a query, so it must be one line of 8,192 characters at most.");
  return value;
}

type Row = { lock: string | null } | undefined;

/** The lock, as JSON, under which a value is stored. */
export function lockFor(
  name: string,
  side: string,
  wanted: Lock | null | undefined,
  shared: Row,
  ofDraft: Row,
): string | null {
  const present = (shared ?? ofDraft)?.lock ?? null;
  if (wanted === undefined) return present;
  const lock = wanted && JSON.stringify(normalLock(wanted));
  if (side === "draft" && shared && lock !== present)
    throw new StudioError(
      "conflict",
      `The draft's value of ${name} has the same lock as the other. Change it there, by entering that value again.`,
    );
  return lock;
}

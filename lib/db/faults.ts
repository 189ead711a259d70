import { isStudioError, StudioError } from "@/lib/base/errors";

interface DriverFault {
  kind?: string;
  originalCode?: string;
  originalMessage?: string;
}

export const HAS_NUL = "A text cannot hold a NUL character.";
const AWAY = "Mortise cannot reach its database. Try again in a moment.";

/** By what SQLite, PostgreSQL and their drivers say. The first that matches wins. */
const CAUSES: [RegExp, StudioError["code"], string][] = [
  [
    /SQLITE_(FULL|IOERR)|^53100 /,
    "unavailable",
    "The database cannot be written to, so nothing changed. Its disk may be full.",
  ],
  [
    /SQLITE_BUSY/,
    "unavailable",
    "The database is locked by another program, so nothing changed. Try again in a moment.",
  ],
  [/^22021 |cannot hold a NUL/, "invalid", HAS_NUL],
  [/^(08...|57P0.|53300) |DatabaseNotReachable|ConnectionClosed|SocketTimeout/, "unavailable", AWAY],
  [
    /Connection terminated|Query read timeout|timeout exceeded when trying to connect|and is not queryable|Unable to start a transaction/,
    "unavailable",
    AWAY,
  ],
];

/** Words any error for a client. A StudioError stays as it is, a fault of the database's is named, and anything else is ours. */
export function explained(error: unknown): StudioError {
  if (isStudioError(error)) return error;
  const { message, meta, cause } = Object(error) as Error & { meta?: { driverAdapterError?: Error } };
  const { kind, originalCode, originalMessage } = Object(meta?.driverAdapterError?.cause ?? cause) as DriverFault;
  const said = `${originalCode} ${kind} ${originalMessage ?? message}`;
  const [, code = "internal", words = "Mortise failed. Its log has the details."] =
    CAUSES.find(([pattern]) => pattern.test(said)) ?? [];
  return new StudioError(code, words);
}

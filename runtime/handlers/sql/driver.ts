import type { DatabaseAddress, Dialect } from "../../definition/database-url";
import { limits, mebibytes } from "../../definition/limits";

export interface Statement {
  /** With the dialect's own placeholders. */
  text: string;
  values: unknown[];
  /** PostgreSQL's settings for this statement's transaction alone. */
  settings?: [name: string, value: string][];
  write: boolean;
  /** The model wrote it, so whatever it leaves on the connection, such as a lock, must not meet the next caller. */
  untrusted: boolean;
  maxRows: number;
  timeoutMs: number;
  /** Once it aborts, the statement is cancelled and nothing is committed. */
  signal: AbortSignal;
}

export interface Rows {
  columns: string[];
  /** JSON values. There are more than `maxRows` if some were left unread. */
  rows: unknown[][];
  /** How many rows a write changed. */
  affected?: number;
}

/** Connections to one database. Each statement runs in a transaction of its own. */
export interface ConnectionPool {
  /** Takes a connection, which the returned function uses for one statement and gives back. */
  connect(): Promise<(statement: Statement) => Promise<Rows>>;
  close(): Promise<void>;
}

/** What each file in runtime/drivers exports. They are bundled apart, so a server without SQL never loads one. */
export interface Driver {
  openPool(address: DatabaseAddress): ConnectionPool;
  /** Whether a connection failed because the server offers no TLS. */
  lacksTls(error: Error): boolean;
}

export type SqlDrivers = Partial<Record<Dialect, () => Promise<Driver>>>;

export const CONNECT_MS = 10_000;
export const IDLE_MS = 60_000;

/** Counts the size of rows as they arrive. It returns an error once they could not be sent, long before memory runs out. */
export function sizeGuard(): (row: unknown[]) => Error | undefined {
  let size = 0;
  return (row) => {
    size += JSON.stringify(row).length;
    if (size <= limits.resultBytes) return undefined;
    return new Error(
      `The rows are larger than the limit of ${mebibytes(limits.resultBytes)}. Select fewer rows or columns`,
    );
  };
}

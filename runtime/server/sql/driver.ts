import type { DatabaseAddress, Dialect } from "../../definition/database-url";

export interface Statement {
  /** With the dialect's own placeholders. */
  text: string;
  values: unknown[];
  write: boolean;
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

export type Drivers = Partial<Record<Dialect, () => Promise<Driver>>>;

export const CONNECT_MS = 10_000;
export const IDLE_MS = 60_000;

import { type DatabaseAddress, parseDatabaseUrl } from "../../definition/database-url";
import { own } from "../../definition/json";
import { limits } from "../../definition/limits";
import { freeName } from "../../definition/names";
import type { TemplateScope } from "../../definition/template";
import type { SqlHandler } from "../../definition/types";
import { timeLeft } from "../../server/deadline";
import { blockedHost, CallFailure } from "../../server/failure";
import { WaitingLine } from "../../server/waiting-line";
import type { ConnectionPool, Driver, Drivers, Rows } from "./driver";
import { bindQuery, modelsQuery } from "./statement";

export interface SqlResult {
  rows: Record<string, unknown>[];
  /** The rows that are returned, or that a write changed. */
  rowCount: number;
  truncated: boolean;
}

/** The database's own limit comes first, so that it is what ends a slow statement. */
const HEAD_START_MS = 50;

function connectionFailure(error: unknown, { hostname, port }: DatabaseAddress): Error {
  // A name with several addresses fails with one error for each, and no message of its own.
  const cause = (error instanceof AggregateError ? error.errors.at(-1) : error) as Error;
  if (blockedHost(cause)) return new Error(`Requires net access to "${hostname}:${port}"`);
  return new CallFailure("error", `Cannot connect to the database at ${hostname}:${port}: ${cause.message}`);
}

function statementFailure(error: unknown, write: boolean): CallFailure {
  const { message, hint = "", code, errno } = error as Error & { hint?: string; code?: string; errno?: number };
  // PostgreSQL's query_canceled, MariaDB's ER_STATEMENT_TIMEOUT and MySQL's ER_QUERY_TIMEOUT.
  if (code === "57014" || errno === 1969 || errno === 3024)
    return new CallFailure("timeout", `The statement took longer than the call's time limit: ${message}`);
  const advice = !write && (code === "25006" || errno === 1792) ? "This handler is read-only." : hint;
  return new CallFailure("error", `${message.replace(/\.?$/, ".")} ${advice}`.trim());
}

/** Neither driver has a mode that uses TLS only if the server offers it. */
function openPool(driver: Driver, address: DatabaseAddress): ConnectionPool {
  const first = driver.openPool(address);
  if (address.tls !== "prefer") return first;
  let plain: ConnectionPool | undefined;
  return {
    connect: () =>
      plain?.connect() ??
      first.connect().catch((error) => {
        if (!driver.lacksTls(error)) throw error;
        plain ??= driver.openPool({ ...address, tls: "off" });
        return plain.connect();
      }),
    close: async () => void (await Promise.all([first.close(), plain?.close()])),
  };
}

function toResult({ columns, rows, affected }: Rows, maxRows: number): SqlResult {
  // A join often has two columns of one name, and an object would keep only the last.
  const keys: string[] = [];
  for (const column of columns) keys.push(freeName(column, keys));
  const kept = rows.slice(0, maxRows).map((row) => Object.fromEntries(keys.map((key, index) => [key, row[index]])));
  return { rows: kept, rowCount: affected ?? kept.length, truncated: rows.length > maxRows };
}

/** Runs a definition's `sql` handlers, with one pool for each database. */
export class Databases {
  readonly #drivers: Drivers;
  readonly #pools = new Map<string, Promise<ConnectionPool>>();
  readonly #lines = new Map<string, WaitingLine>();

  constructor(drivers: Drivers) {
    this.#drivers = drivers;
  }

  async run(handler: SqlHandler, { args, env }: TemplateScope, signal: AbortSignal): Promise<SqlResult> {
    const { connection, query = "", queryFrom, maxRows = limits.sqlRows } = handler;
    const url = own(env, connection);
    if (!url) throw new CallFailure("error", `${connection} has no value. Set it to the database's URL.`);
    const address = parseDatabaseUrl(url);
    const bound =
      queryFrom === undefined
        ? bindQuery(query, args, address.dialect)
        : modelsQuery(own(args, queryFrom), queryFrom, address.dialect);
    const write = handler.write === true && queryFrom === undefined;
    const line = this.#lines.get(url) ?? new WaitingLine("The database", limits.sqlConnections);
    this.#lines.set(url, line);
    const rows = await line.run(handler, signal, async () => {
      const run = await (await this.#pool(url, address)).connect().catch((error) => {
        throw connectionFailure(error, address);
      });
      const timeoutMs = Math.max(1, Math.floor(timeLeft(signal)) - HEAD_START_MS);
      return run({ ...bound, write, untrusted: queryFrom !== undefined, maxRows, timeoutMs, signal }).catch((error) => {
        throw statementFailure(error, write);
      });
    });
    return toResult(rows, maxRows);
  }

  async close(): Promise<void> {
    const pools = [...this.#pools.values()];
    this.#pools.clear();
    await Promise.all(pools.map(async (pool) => (await pool).close()));
  }

  #pool(url: string, address: DatabaseAddress): Promise<ConnectionPool> {
    const load = this.#drivers[address.dialect] as () => Promise<Driver>;
    const pool = this.#pools.get(url) ?? load().then((driver) => openPool(driver, address));
    this.#pools.set(url, pool);
    return pool;
  }
}

import { propertiesOf } from "../../definition/arguments";
import type { SqlResult } from "../../definition/authoring";
import { type DatabaseAddress, parseDatabaseUrl } from "../../definition/database-url";
import { isObject, type JsonObject, own } from "../../definition/json";
import { limits } from "../../definition/limits";
import { lockedIn } from "../../definition/locks";
import { freeName } from "../../definition/names";
import { MOMENT_PATTERN } from "../../definition/sql";
import type { TemplateScope } from "../../definition/template";
import type { Item, SqlHandler, Tool } from "../../definition/types";
import { isBackground, timeLeft } from "../../server/deadline";
import { blockedHost, CallFailure } from "../../server/failure";
import { WaitingLine } from "../../server/waiting-line";
import type { PageAt } from "../kind";
import { MIXED_CONNECTION, plainSession, renderSession, type Settings, withCaller } from "./as-caller";
import type { ConnectionPool, Driver, Rows, SqlDrivers } from "./driver";
import { sqlFaults } from "./faults";
import { type Bound, bindQuery, modelsQuery, typesToTry } from "./statement";
import { StatementTimer } from "./timer";

type Query = Omit<SqlHandler, "type">;

interface Run extends TemplateScope {
  signal: AbortSignal;
  /** The item whose inputs the arguments are. */
  item?: Item;
  /** Code gives these in place of the handler's `session`. */
  settings?: Settings;
}

/** The types of this many statements' parameters are remembered. Code can make up statements without end. */
const MOST_REMEMBERED = 1_000;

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

function toResult({ columns, rows, affected }: Rows, maxRows: number): SqlResult<unknown> {
  // A join often has two columns of one name, and an object would keep only the last.
  const keys: string[] = [];
  for (const column of columns) keys.push(freeName(column, keys));
  const kept = rows.slice(0, maxRows).map((row) => Object.fromEntries(keys.map((key, index) => [key, row[index]])));
  return { rows: kept, rowCount: affected ?? kept.length, truncated: rows.length > maxRows };
}

/** The inputs that are moments in time, or lists of them. */
function momentsOf(item: Item | undefined): string[] {
  const isMoment = (schema: unknown): boolean =>
    isObject(schema) && (schema.format === "date-time" || schema.pattern === MOMENT_PATTERN || isMoment(schema.items));
  return Object.entries(propertiesOf((item as Tool | undefined)?.inputSchema)).flatMap(([name, schema]) =>
    isMoment(schema) ? [name] : [],
  );
}

/** Runs a definition's `sql` handlers and `ctx.sql`, with one pool for each database. */
export class Databases {
  readonly #drivers: SqlDrivers;
  readonly #pools = new Map<string, Promise<ConnectionPool>>();
  readonly #lines = new Map<string, WaitingLine>();
  readonly #typed = new Map<string, Set<string>>();

  /** The variables of the connections on which the model writes statements. */
  readonly #openToModel: string[];

  constructor(drivers: SqlDrivers, openToModel: string[] = []) {
    this.#drivers = drivers;
    this.#openToModel = openToModel;
  }

  async run(query: Query, run: Run, tail = ""): Promise<SqlResult<unknown>> {
    const { env, signal } = run;
    const { connection, query: text = "", queryFrom, maxRows = limits.sqlRows } = query;
    const url = own(env, connection);
    if (!url) throw new CallFailure("error", `${connection} has no value. Set it to the database's URL.`);
    if (lockedIn(url))
      throw new CallFailure(
        "error",
        `${connection} is locked, and a database's URL cannot be: a lock works only for HTTP.`,
      );
    const address = parseDatabaseUrl(url);
    const [args, settings] = [withCaller(text, run), run.settings ?? renderSession(query.session, run)];
    if (settings.length > 0 && address.dialect !== "postgres")
      throw new CallFailure("error", "Only PostgreSQL takes session settings. Use :caller.email in the query instead.");
    if (settings.length > 0 && this.#openToModel.some((name) => own(env, name) === url))
      throw new CallFailure("error", MIXED_CONNECTION);
    const isModels = queryFrom !== undefined;
    const [moments, key] = [momentsOf(run.item), `${connection} ${text}`];
    const bind = (): Bound => {
      const bound = isModels
        ? modelsQuery(own(args, queryFrom), queryFrom, address.dialect)
        : bindQuery(text, args, address.dialect, { moments, typed: this.#typed.get(key) });
      return { ...bound, text: bound.text + tail };
    };
    let bound = bind();
    const write = query.write === true && !isModels;
    const timer = new StatementTimer(isModels ? bound.text : text + tail, isModels ? {} : args);
    const line = this.#lines.get(url) ?? new WaitingLine("The database", limits.sqlConnections);
    this.#lines.set(url, line);
    const attempt = async (): Promise<Rows> => {
      timer.enter("connectMs");
      const execute = await (await this.#pool(url, address)).connect().catch((error) => {
        throw connectionFailure(error, address);
      });
      timer.enter("queryMs");
      const leftMs = isBackground(signal) ? limits.defaultTimeoutMs : Math.floor(timeLeft(signal)) - HEAD_START_MS;
      const statement = {
        ...bound,
        settings,
        write,
        untrusted: isModels,
        maxRows,
        timeoutMs: Math.max(1, leftMs),
        signal,
      };
      return execute(statement).catch((error) => {
        const typed = typesToTry(error, bound);
        if (this.#typed.size >= MOST_REMEMBERED) this.#typed.clear();
        if (typed) this.#typed.set(key, typed);
        else if (/^42/.test(error.code)) this.#typed.delete(key);
        if (!typed) throw statementFailure(error, write);
        bound = bind();
        return attempt();
      });
    };
    try {
      const result = toResult(await line.run(key, signal, attempt), maxRows);
      timer.end({ result: `${result.rowCount} ${result.rowCount === 1 ? "row" : "rows"}` });
      return result;
    } catch (error) {
      timer.end({ error: (error as Error).message });
      throw error;
    }
  }

  /** One page of a query's rows. It asks for one row more, to learn whether there is another page. */
  async page(handler: SqlHandler, run: Run, offset = 0): Promise<PageAt> {
    const { maxRows = limits.sqlRows, paging } = handler;
    const asked = Number(own(run.args, paging?.sizeFrom ?? ""));
    const size = Number.isInteger(asked) && asked > 0 ? Math.min(asked, maxRows) : maxRows;
    const result = await this.run(
      { ...handler, maxRows: size },
      run,
      `\nlimit ${size + 1} offset ${Math.trunc(offset)}`,
    );
    return { result, next: result.truncated ? offset + size : undefined };
  }

  /** Runs a statement for `ctx.sql`, which is checked here as a handler's is when it is saved. */
  async query(
    given: Omit<Query, "session"> & { session?: JsonObject },
    values: unknown = {},
    scope: TemplateScope,
    signal: AbortSignal,
  ): Promise<SqlResult<unknown>> {
    const { connection, query, write, maxRows } = given;
    if (typeof query !== "string" || !isObject(values))
      throw new TypeError('Write ctx.sql("DATABASE_URL", "select … where id = :id", { id }).');
    if (!Object.hasOwn(scope.env, connection))
      throw new TypeError("ctx.sql takes first the name of a variable that has a database's URL as its value.");
    if (maxRows !== undefined && !(Number.isSafeInteger(maxRows) && maxRows > 0))
      throw new TypeError("maxRows must be a whole number, from 1.");
    const settings = plainSession(given.session, scope);
    const [fault] = sqlFaults({ type: "sql", connection, query, session: Object.fromEntries(settings) });
    if (fault) throw new TypeError(fault.message);
    return this.run({ connection, query, write, maxRows }, { ...scope, args: values, signal, settings });
  }

  async close(): Promise<void> {
    const pools = [...this.#pools.values()];
    this.#pools.clear();
    await Promise.all(pools.map(async (pool) => (await pool).close()));
  }

  #pool(url: string, address: DatabaseAddress): Promise<ConnectionPool> {
    const load = this.#drivers[address.dialect];
    if (!load)
      throw new Error("This server was built without SQL drivers. Write ctx.sql in full, so that the build sees it.");
    const pool = this.#pools.get(url) ?? load().then((driver) => openPool(driver, address));
    this.#pools.set(url, pool);
    return pool;
  }
}

import { Buffer } from "node:buffer";
import { promisify } from "node:util";
import mysql, { type FieldPacket, type Pool, type PoolConnection, type ResultSetHeader } from "mysql2";
import type { DatabaseAddress } from "../definition/database-url";
import { parseKeepingDigits } from "../definition/exact-json";
import { limits } from "../definition/limits";
import { CONNECT_MS, type ConnectionPool, IDLE_MS, type Rows, type Statement, sizeGuard } from "../handlers/sql/driver";
import { socketOptions } from "./socket-options";

const { BIT, FLOAT, JSON: JSON_TYPE } = mysql.Types;

function toJson(value: unknown, { columnType, columnLength = 0, extendedFormat }: FieldPacket): unknown {
  if (value === null) return null;
  if (columnType === JSON_TYPE || extendedFormat === "json") return parseKeepingDigits(String(value));
  if (Buffer.isBuffer(value))
    return columnType === BIT && columnLength <= 48 ? value.readUIntBE(0, value.length) : value.toString("base64");
  // Widened to a double, 1.1 would read 1.100000023841858.
  if (columnType === FLOAT)
    return [6, 7, 8, 9]
      .map((digits) => Number((value as number).toPrecision(digits)))
      .find((short) => Math.fround(short) === value);
  return value;
}

/** Resolves with `unread` when it stops listening before the end, which leaves the connection of no further use. */
function execute(
  connection: PoolConnection,
  { text, values, write, maxRows }: Statement,
): Promise<Rows & { unread?: true }> {
  return new Promise((resolve, reject) => {
    let fields: FieldPacket[] = [];
    const result: Rows = { columns: [], rows: [] };
    let [returned, changed, resultSets] = [0, 0, 0];
    const tooLarge = sizeGuard();
    // The driver would send a whole number as a double, which MariaDB writes into a text as 1e15.
    const typed = values.map((value) =>
      Number.isSafeInteger(value) ? mysql.TypedParameter.BIGINT(value as number) : value,
    );
    const keep = (row: unknown[]): void => {
      const converted = row.map((value, index) => toJson(value, fields[index] as FieldPacket));
      const error = tooLarge(converted);
      if (error) reject(Object.assign(error, { unread: true }));
      else result.rows.push(converted);
    };
    // Without a callback, a lost connection is reported to the connection alone.
    connection.once("error", reject);
    connection
      .execute({ sql: text, rowsAsArray: true }, typed as never)
      .on("error", reject)
      .on("fields", (given: FieldPacket[] | undefined) => {
        // A procedure may send several sets of rows, of which the first is kept.
        if (!given || ++resultSets > 1) return;
        fields = given;
        result.columns = fields.map(({ name }) => name);
      })
      .on("result", (row: unknown[] | ResultSetHeader) => {
        if (!Array.isArray(row)) changed += row.affectedRows;
        else if (resultSets > 1) return;
        else if (++returned <= maxRows + 1) keep(row);
        else if (!write) resolve({ ...result, unread: true });
      })
      .on("end", () => {
        connection.off("error", reject);
        resolve({ ...result, ...(write && { affected: returned || changed }) });
      });
  });
}

async function run(pool: Pool, connection: PoolConnection, statement: Statement): Promise<Rows> {
  const { write, untrusted, maxRows, timeoutMs, signal } = statement;
  const query = promisify<string, unknown>(connection.query.bind(connection));
  // Closing a connection does not stop its statement.
  const stop = (): void => {
    connection.destroy();
    pool.query(`kill ${connection.threadId}`, () => {});
  };
  const aborted = new Promise<never>((_resolve, reject) =>
    signal.addEventListener("abort", () => reject(signal.reason)),
  );
  const end = async (how: "commit" | "rollback"): Promise<void> => {
    await query(how);
    if (!untrusted) return;
    await promisify(connection.reset.bind(connection))();
    await query("set names utf8mb4"); // A reset goes back to the server's own character set.
  };
  const work = async (): Promise<Rows> => {
    // For the session, since DDL would commit a read-only transaction and then run outside it.
    await query(`set session transaction ${write ? "read write" : "read only"}`);
    // MariaDB and MySQL each read only their own one of the two comments. MySQL would cut group_concat at 1,024 bytes, silently.
    await query(
      `set session group_concat_max_len = ${limits.resultBytes}, sql_select_limit = ${write ? "default" : maxRows + 1} /*M! , max_statement_time = ${timeoutMs / 1000} */ /*!50708 , max_execution_time = ${timeoutMs} */`,
    );
    await query("start transaction");
    signal.throwIfAborted();
    const { unread, ...rows } = await execute(connection, statement);
    if (unread) stop();
    else await end(write ? "commit" : "rollback");
    return rows;
  };
  try {
    return await Promise.race([work(), aborted]);
  } catch (error) {
    if (signal.aborted || (error as { unread?: true }).unread) stop();
    else await end("rollback").catch(() => connection.destroy());
    throw error;
  } finally {
    connection.release();
  }
}

export const lacksTls = ({ code }: NodeJS.ErrnoException): boolean => code === "HANDSHAKE_NO_SSL_SUPPORT";

export function openPool(address: DatabaseAddress): ConnectionPool {
  const { ssl, ...socket } = socketOptions(address);
  const pool = mysql.createPool({
    ...socket,
    ssl: ssl && { ...ssl, verifyIdentity: ssl.rejectUnauthorized },
    password: address.password,
    connectionLimit: limits.sqlConnections,
    // Idle connections are closed only when this is below the limit.
    maxIdle: limits.sqlConnections - 1,
    idleTimeout: IDLE_MS,
    connectTimeout: CONNECT_MS,
    // The server's limit on these is shared with every other program that uses it.
    maxPreparedStatements: 100,
    supportBigNumbers: true,
    dateStrings: true,
    jsonStrings: true,
    flags: ["-LOCAL_FILES"],
  });
  return {
    async connect() {
      const connection = await promisify(pool.getConnection.bind(pool))();
      return (statement) => run(pool, connection, statement);
    },
    close: promisify(pool.end.bind(pool)),
  };
}

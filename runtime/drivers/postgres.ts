import { Buffer } from "node:buffer";
import { connect } from "node:net";
import pg from "pg";
import Cursor from "pg-cursor";
import type { DatabaseAddress } from "../definition/database-url";
import { limits } from "../definition/limits";
import { CONNECT_MS, type ConnectionPool, IDLE_MS, type Rows, type Statement, sizeGuard } from "../handlers/sql/driver";
import { OtherLists, types } from "./postgres-values";
import { socketOptions } from "./socket-options";

const CANCEL_REQUEST = 80_877_102;
const ignore = (): void => {};

/** Closing a connection does not stop its statement. This is the protocol's own request, which poolers pass on. */
function cancel(client: pg.PoolClient): void {
  const { host, port, processID, secretKey } = client as unknown as pg.Client &
    Record<"processID" | "secretKey", number>;
  const request = Buffer.alloc(16);
  for (const [index, value] of [16, CANCEL_REQUEST, processID, secretKey].entries())
    request.writeInt32BE(value, index * 4);
  connect(port, host).on("error", ignore).end(request);
}

function read(cursor: Cursor<unknown[]>, count: number): Promise<[rows: unknown[][], pg.QueryResult]> {
  return new Promise((resolve, reject) =>
    cursor.read(count, (error, rows, result) => (error ? reject(error) : resolve([rows, result]))),
  );
}

/** A cursor reads no more than is asked for, and its protocol refuses a second statement. */
async function execute(
  client: pg.PoolClient,
  { text, values, write, maxRows }: Statement,
  lists: OtherLists,
): Promise<Rows> {
  const cursor = client.query(new Cursor<unknown[]>(text, values, { rowMode: "array", types }));
  const tooLarge = sizeGuard();
  const [rows, result] = await new Promise<Awaited<ReturnType<typeof read>>>((resolve, reject) => {
    cursor.on("row", (row: unknown[]) => {
      const error = tooLarge(row);
      if (!error) return;
      reject(error);
      cursor.removeAllListeners("row");
      (client as unknown as pg.Client).connection.stream.destroy();
    });
    read(cursor, Math.min(maxRows + 1, 2 ** 31 - 1)).then(resolve, reject);
  });
  cursor.removeAllListeners("row");
  const columns = result.fields.map(({ name }) => name);
  let returned = rows.length;
  // A write has happened in full by now. The rest of what it returns is only counted.
  for (let more = write && returned > maxRows; more; ) {
    const { length } = (await read(cursor, 10_000))[0];
    returned += length;
    more = length > 0;
  }
  await cursor.close();
  await lists.parse(client, result.fields, rows);
  return { columns, rows, ...(write && { affected: columns.length > 0 ? returned : (result.rowCount ?? 0) }) };
}

const EXEMPT_TABLE = `select c.relname from pg_catalog.pg_locks l join pg_catalog.pg_class c on c.oid = l.relation
  where l.pid = pg_backend_pid() and c.relrowsecurity and not row_security_active(c.oid) limit 1`;
const MOST_CHECKED = 1_000;

/** The transaction's locks name the tables that its statement used. `checked` holds the statements that have passed. */
async function refuseExemption(client: pg.PoolClient, { text }: Statement, checked: Set<string>): Promise<void> {
  if (checked.has(text)) return;
  const [table] = (await client.query(EXEMPT_TABLE)).rows;
  if (table)
    throw new Error(
      `Row-level security on ${table.relname} does not apply to this connection's user, so every caller would get every row. Connect as a user who is no superuser, and who does not own the table unless it has FORCE ROW LEVEL SECURITY.`,
    );
  if (checked.size >= MOST_CHECKED) checked.clear();
  checked.add(text);
}

async function run(
  client: pg.PoolClient,
  statement: Statement,
  lists: OtherLists,
  checked: Set<string>,
): Promise<Rows> {
  const { write, untrusted, timeoutMs, signal, settings = [] } = statement;
  const rollback = untrusted ? "rollback; select pg_advisory_unlock_all()" : "rollback";
  const stop = (): void => cancel(client);
  signal.addEventListener("abort", stop);
  client.on("error", ignore); // The query that is waiting hears of it.
  let reusable = true;
  try {
    // Local settings only, so that nothing stays on a connection that a pooler shares.
    await client.query(
      `begin ${write ? "" : "read only"}; set local statement_timeout = ${timeoutMs}; set local datestyle = iso; set local bytea_output = hex`,
    );
    const assignments = settings.map((_, index) => `set_config($${2 * index + 1}, $${2 * index + 2}, true)`);
    if (settings.length > 0) await client.query(`select ${assignments.join(", ")}`, settings.flat());
    signal.throwIfAborted();
    const rows = await execute(client, statement, lists);
    if (settings.length > 0) await refuseExemption(client, statement, checked);
    signal.throwIfAborted();
    await client.query(write ? "commit" : rollback);
    return rows;
  } catch (error) {
    reusable = await client.query(rollback).then(
      () => true,
      () => false,
    );
    throw error;
  } finally {
    signal.removeEventListener("abort", stop);
    if (reusable) client.off("error", ignore);
    // A request to cancel may still be on its way, and must not meet the next statement.
    client.release(!reusable || signal.aborted);
  }
}

// pg gives this error no code.
export const lacksTls = ({ message }: Error): boolean => message === "The server does not support SSL connections";

export function openPool(address: DatabaseAddress): ConnectionPool {
  const { ssl = false, ...socket } = socketOptions(address);
  const pool = new pg.Pool({
    ...socket,
    ssl,
    user: address.user || "postgres",
    // As a function, so that pg never looks for a password in a file or the environment.
    password: () => address.password || Promise.reject(new Error("It asks for a password, and the URL has none")),
    options: address.options,
    application_name: "mortise",
    max: limits.sqlConnections,
    idleTimeoutMillis: IDLE_MS,
    allowExitOnIdle: true,
    keepAlive: true,
    // On the client and not the pool, whose own limit would also count the wait for a free connection.
    Client: class extends pg.Client {
      constructor(config?: pg.ClientConfig) {
        super({ ...config, password: config?.password, connectionTimeoutMillis: CONNECT_MS });
      }
    },
  });
  pool.on("error", ignore); // An idle connection was dropped, and has left the pool.
  const [lists, checked] = [new OtherLists(), new Set<string>()];
  return {
    async connect() {
      const client = await pool.connect();
      return (statement) => run(client, statement, lists, checked);
    },
    close: () => pool.end(),
  };
}

import { PrismaPg } from "@prisma/adapter-pg";
import pg from "pg";
import { type Engine, TRANSACTION_OPTIONS } from "./engine";
import { PrismaClient } from "./generated/postgres/client";
import { Notices } from "./notices";
import { connectionConfig, inTransaction, SESSION_SETTINGS } from "./postgres-connection";
import { migratePostgres } from "./postgres-migrate";

/** Shorter than for other queries, since the whole log waits behind one write, and it can safely be sent again. */
const LOG_TIMEOUT_MS = 8_000;
const ADD_CALLS = `INSERT INTO "Call" SELECT * FROM json_populate_recordset(NULL::"Call", $1) ON CONFLICT DO NOTHING`;

export async function openPostgres(url: string): Promise<Engine> {
  const { schema, address } = await inTransaction(url, async (client) => {
    await migratePostgres(client, url);
    const { rows } = await client.query("SELECT current_schema");
    return { schema: rows[0].current_schema, address: { host: client.host, port: client.port } };
  });
  const pool = new pg.Pool({
    ...connectionConfig(url),
    max: 10,
    onConnect: (client) => client.query(SESSION_SETTINGS),
    // After a failover a connection can fall silent without closing. One that times out is replaced.
    query_timeout: TRANSACTION_OPTIONS.timeout,
    // A replica that freezes in a transaction must not keep the others waiting for its lock.
    idle_in_transaction_session_timeout: TRANSACTION_OPTIONS.timeout,
  });
  // An idle connection that breaks is replaced at the next query.
  pool.on("error", () => {});
  const prisma = new PrismaClient({ adapter: new PrismaPg(pool, { schema }), transactionOptions: TRANSACTION_OPTIONS });
  const notices = new Notices(url, pool);
  return {
    provider: "postgresql",
    // Both clients are generated from one schema.
    prisma: prisma as unknown as Engine["prisma"],
    lock: (transaction, scope) =>
      transaction.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(${`mortise/${scope}`}, 0))`,
    async addCalls(calls) {
      const query = { text: ADD_CALLS, values: [JSON.stringify(calls)], query_timeout: LOG_TIMEOUT_MS };
      await pool.query(query);
    },
    notices,
    address,
    async close() {
      await notices.close();
      await prisma.$disconnect();
      await pool.end();
    },
  };
}

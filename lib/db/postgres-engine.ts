import { PrismaPg } from "@prisma/adapter-pg";
import pg from "pg";
import { type Engine, TRANSACTION_OPTIONS } from "./engine";
import { PrismaClient } from "./generated/postgres/client";
import { Notices } from "./notices";
import { connectionConfig, inTransaction, SESSION_SETTINGS } from "./postgres-connection";
import { migratePostgres } from "./postgres-migrate";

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
      await pool.query(
        `INSERT INTO "Call" SELECT * FROM json_populate_recordset(NULL::"Call", $1) ON CONFLICT DO NOTHING`,
        [JSON.stringify(calls)],
      );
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

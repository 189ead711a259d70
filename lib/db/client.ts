import { TRANSACTION_OPTIONS } from "./engine";
import { type Prisma, PrismaClient } from "./generated/client";
import { SafeLibSql, sqliteConfig } from "./sqlite";

/** The client, or a transaction of it. */
export type Client = Prisma.TransactionClient;

/** One for each process. The driver is synchronous, so a second client waiting for a lock would block its holder. */
export function createPrisma(file: string, busyTimeoutMs?: number): PrismaClient {
  return new PrismaClient({
    adapter: new SafeLibSql(sqliteConfig(file, busyTimeoutMs)),
    transactionOptions: TRANSACTION_OPTIONS,
  });
}

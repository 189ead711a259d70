import { type Client, type Config, createClient, type InArgs, type InStatement } from "@libsql/client";
import { PrismaLibSql } from "@prisma/adapter-libsql";
import { BUSY_TIMEOUT_MS } from "./raw";

/** libsql percent-decodes the path and treats ? and # in it as URL syntax. */
export function sqliteConfig(file: string, timeout = BUSY_TIMEOUT_MS): Config {
  return { url: `file:${file.split("/").map(encodeURIComponent).join("/")}`, timeout };
}

/**
 * Prisma's libsql adapter, mended where it loses acknowledged writes. tests/lib/db has a test for each fault.
 * - It ships @libsql/client 0.17, which leaks a connection for each transaction, so this uses 0.18.
 * - It begins transactions "deferred", and one that reads before it writes then fails if anyone wrote in between.
 * - After SQLITE_BUSY a connection keeps a statement open, and its later writes return OK but never commit.
 */
export class SafeLibSql extends PrismaLibSql {
  override createClient(config: Config): ReturnType<PrismaLibSql["createClient"]> {
    const client = createClient(config);
    const [execute, transaction] = [client.execute.bind(client), client.transaction.bind(client)];
    const reconnectIfBusy = async (error: unknown): Promise<never> => {
      if (String((error as { code?: string }).code).startsWith("SQLITE_BUSY")) await client.reconnect();
      throw error;
    };
    const mended: Pick<Client, "execute" | "transaction"> = {
      execute: (statement: InStatement, args?: InArgs) => execute(statement as string, args).catch(reconnectIfBusy),
      transaction: () => transaction("write").catch(reconnectIfBusy),
    };
    return Object.assign(client, mended);
  }
}

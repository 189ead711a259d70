import { type Client, type Config, createClient, type InArgs, type InStatement } from "@libsql/client";
import { PrismaLibSql } from "@prisma/adapter-libsql";
import { HAS_NUL } from "./faults";
import { BUSY_TIMEOUT_MS } from "./raw";

/** libsql percent-decodes the path and treats ? and # in it as URL syntax. */
export function sqliteConfig(file: string, timeout = BUSY_TIMEOUT_MS): Config {
  return { url: `file:${file.split("/").map(encodeURIComponent).join("/")}`, timeout };
}

function withoutNul(statement: InStatement): InStatement {
  const values = typeof statement === "string" ? [] : Object.values(statement.args ?? []);
  if (values.some((value) => typeof value === "string" && value.includes("\0"))) throw new Error(HAS_NUL);
  return statement;
}

/**
 * Prisma's libsql adapter, mended where it loses acknowledged writes. tests/lib/db has a test for each fault.
 * - It ships @libsql/client 0.17, which leaks a connection for each transaction, so this uses 0.18.
 * - It begins transactions "deferred", and one that reads before it writes then fails if anyone wrote in between.
 * - After SQLITE_BUSY a connection keeps a statement open, and its later writes return OK but never commit.
 * - A text is read back only as far as its first NUL, so one that has any is refused, as PostgreSQL refuses it.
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
      execute: async (statement: InStatement, args?: InArgs) =>
        execute(withoutNul(statement) as string, args).catch(reconnectIfBusy),
      async transaction() {
        const begun = await transaction("write").catch(reconnectIfBusy);
        const within = begun.execute.bind(begun);
        return Object.assign(begun, { execute: async (statement: InStatement) => within(withoutNul(statement)) });
      },
    };
    return Object.assign(client, mended);
  }
}

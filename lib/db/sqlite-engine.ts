import { once } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { packageRoot } from "@/lib/base/package-root";
import { createPrisma } from "./client";
import type { Engine } from "./engine";
import { migrate } from "./migrate";

export async function openSqlite(file: string): Promise<Engine> {
  migrate(file);
  const prisma = createPrisma(file);
  await prisma.$connect();
  const inTurn = pLimit(1);
  let writer: Worker | undefined;
  return {
    provider: "sqlite",
    prisma,
    // Each transaction begins as the file's only writer.
    lock: async () => {},
    addCalls: (calls) =>
      inTurn(async () => {
        writer ??= new Worker(join(packageRoot, "dist/call-writer.js"), { workerData: file, execArgv: [] });
        writer.postMessage(JSON.stringify(calls));
        await once(writer, "message").catch((error) => {
          writer = undefined;
          throw error;
        });
      }),
    async close() {
      await inTurn(() => writer?.terminate());
      await prisma.$disconnect();
    },
  };
}

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { startWorker } from "@/lib/base/worker";
import type { WriterTask } from "./call-writer";
import { type Engine, STEP_PAUSE_MS } from "./engine";
import { migrate } from "./migrate";
import { CALL_COLUMNS } from "./raw";
import { RemotePrisma } from "./remote-prisma";
import { allowShrinking } from "./shrinking";

export async function openSqlite(file: string): Promise<Engine> {
  migrate(file);
  allowShrinking(file);
  const prisma = new RemotePrisma(file);
  const inTurn = pLimit(1);
  let writer: Worker | undefined;
  const write = (task: WriterTask): Promise<unknown> =>
    inTurn(async () => {
      writer ??= startWorker("call-writer", { workerData: file });
      writer.postMessage(task);
      const [answer] = await once(writer, "message").catch((error) => {
        writer = undefined;
        throw error;
      });
      return answer;
    });
  let closed = false;
  return {
    provider: "sqlite",
    prisma: prisma.client,
    // Each transaction begins as the file's only writer.
    lock: async () => {},
    async addCalls(calls) {
      await write({ calls: JSON.stringify(calls.map((call) => CALL_COLUMNS.map((name) => call[name]))) });
    },
    async shrink() {
      while (!closed && (await write("shrink"))) await sleep(STEP_PAUSE_MS);
    },
    async close() {
      closed = true;
      await inTurn(() => writer?.terminate());
      await prisma.close();
    },
  };
}

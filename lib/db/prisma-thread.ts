// A worker thread that runs Prisma on the SQLite file. The driver is synchronous, so a query stops the thread that makes it.

import { parentPort, workerData } from "node:worker_threads";
import { type Client, createPrisma } from "./client";

export type ThreadTask =
  | { type: "query"; transaction: number | undefined; model: string; method: string; args: unknown }
  /** The message's id becomes that of the transaction. */
  | { type: "begin" }
  | { type: "commit" | "rollback"; transaction: number };

/** `fault` has the members of an error that say what kind it is, which a thread's message would otherwise lose. */
export type ThreadReply = { id: number; value?: unknown; fault?: { message: string } };

interface OpenTransaction {
  client: Client;
  commit(): void;
  rollback(): void;
  ended: Promise<unknown>;
}

const prisma = createPrisma(workerData);
const transactions = new Map<number, OpenTransaction>();

function begin(id: number): Promise<void> {
  return new Promise((begun, failed) => {
    const ended: Promise<unknown> = prisma.$transaction(
      (client) =>
        new Promise<void>((commit, rollback) => {
          transactions.set(id, { client, commit, rollback, ended });
          begun();
        }),
    );
    ended.catch(failed);
  });
}

async function run(id: number, task: ThreadTask): Promise<unknown> {
  if (task.type === "begin") return begin(id);
  const open = task.transaction === undefined ? undefined : transactions.get(task.transaction);
  if (task.transaction !== undefined && !open) throw new Error("The transaction has ended.");
  if (task.type === "query") {
    const client = open?.client ?? prisma;
    const model = task.model ? Reflect.get(client, task.model) : client;
    return model[task.method](task.args);
  }
  transactions.delete(task.transaction);
  open?.[task.type]();
  return task.type === "commit" ? open?.ended : open?.ended.catch(() => {});
}

function faultOf(error: Error & { code?: string; meta?: object }): ThreadReply["fault"] {
  const { name, message, code, meta, cause } = error;
  return JSON.parse(JSON.stringify({ name, message, code, meta, cause }));
}

parentPort?.on("message", async ({ id, ...task }: ThreadTask & { id: number }) => {
  const reply: ThreadReply = await run(id, task).then(
    (value) => ({ id, value }),
    (error) => ({ id, fault: faultOf(error) }),
  );
  parentPort?.postMessage(reply);
});

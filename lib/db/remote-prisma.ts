import type { Worker } from "node:worker_threads";
import { startWorker } from "@/lib/base/worker";
import type { PrismaClient } from "./generated/client";
import type { ThreadReply, ThreadTask } from "./prisma-thread";

/** Stands in for a Prisma client that runs in prisma-thread.ts. It has the models' methods, `$queryRawUnsafe(sql)` and `$transaction(work)`. */
export class RemotePrisma {
  readonly client = this.#clientOf(undefined);
  readonly #file: string;
  readonly #waiting = new Map<number, (reply: ThreadReply) => void>();
  #lastId = 0;
  #thread: Worker | undefined;
  #closed = false;

  constructor(file: string) {
    this.#file = file;
    this.#thread = this.#start();
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#thread?.terminate();
  }

  #clientOf(transaction: number | undefined): PrismaClient {
    const modelOf = (model: string): object =>
      new Proxy(
        {},
        {
          get: (_, method: string) => (args: unknown) => this.#ask({ type: "query", transaction, model, method, args }),
        },
      );
    const get = (_: object, name: string | symbol): unknown => {
      if (name === "$transaction" && transaction === undefined) return this.#transaction.bind(this);
      if (name === "$queryRawUnsafe")
        return (args: string) => this.#ask({ type: "query", transaction, model: "", method: name, args });
      return typeof name === "string" && /^[a-z]/.test(name) && name !== "then" ? modelOf(name) : undefined;
    };
    return new Proxy({}, { get }) as PrismaClient;
  }

  async #transaction<T>(work: (client: PrismaClient) => Promise<T>): Promise<T> {
    const transaction = ++this.#lastId;
    await this.#ask({ type: "begin" }, transaction);
    let result: T;
    try {
      result = await work(this.#clientOf(transaction));
    } catch (error) {
      // The work's own error says more than one of the rollback would.
      await this.#ask({ type: "rollback", transaction }).catch(() => {});
      throw error;
    }
    await this.#ask({ type: "commit", transaction });
    return result;
  }

  async #ask(task: ThreadTask, id = ++this.#lastId): Promise<unknown> {
    if (this.#closed) throw new Error("The database has been closed.");
    this.#thread ??= this.#start();
    this.#thread.postMessage({ ...task, id });
    const { value, fault } = await new Promise<ThreadReply>((resolve) => this.#waiting.set(id, resolve));
    if (fault) throw Object.assign(new Error(), fault);
    return value;
  }

  /** A thread that ends fails what it had been asked, and the next query starts another. */
  #start(): Worker {
    const thread = startWorker("prisma-thread", { workerData: this.#file });
    const settle = (reply: ThreadReply): void => {
      this.#waiting.get(reply.id)?.(reply);
      this.#waiting.delete(reply.id);
    };
    let message = "The database's thread has ended.";
    thread.on("message", settle);
    thread.on("error", (error: Error) => {
      message = `The database's thread failed: ${error.message}`;
    });
    thread.on("exit", () => {
      this.#thread = undefined;
      for (const id of this.#waiting.keys()) settle({ id, fault: { message } });
    });
    return thread;
  }
}

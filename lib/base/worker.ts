import { once } from "node:events";
import { join } from "node:path";
import { Worker, type WorkerOptions } from "node:worker_threads";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { StudioError } from "./errors";
import { packageRoot } from "./package-root";

const [MOST_MS, MOST_MEGABYTES] = [60_000, 1024];
const inTurn = pLimit(2);
/** Starting a thread takes longer than most tasks do, so one of each program waits a few seconds for another. */
const idle = new LRUCache<string, Worker>({
  max: 10,
  ttl: 5_000,
  ttlAutopurge: true,
  dispose: (worker, _program, reason) => void (reason === "delete" || worker.terminate()),
});

/** `program` is the name of an entry point in scripts/bundles.ts. */
export function startWorker(program: string, options: WorkerOptions): Worker {
  return new Worker(join(packageRoot, `dist/${program}.js`), { execArgv: [], ...options });
}

function takeWorker(program: string): Worker {
  const kept = idle.get(program);
  idle.delete(program);
  kept?.ref();
  return kept ?? startWorker(program, { resourceLimits: { maxOldGenerationSizeMb: MOST_MEGABYTES } });
}

/**
 * Does long work off the gateway's thread, in a thread that answers each message with one. `failure` begins the error
 * for work that passes the limits, as in "The file cannot be read".
 */
export function inWorker<Answer>(program: string, task: unknown, failure: string): Promise<Answer> {
  return inTurn(async () => {
    const worker = takeWorker(program);
    try {
      worker.postMessage(task);
      const [answer] = await once(worker, "message", { signal: AbortSignal.timeout(MOST_MS) });
      worker.unref();
      idle.set(program, worker);
      return answer;
    } catch (error) {
      void worker.terminate();
      const { code = "" } = error as NodeJS.ErrnoException;
      if (!["ABORT_ERR", "ERR_WORKER_OUT_OF_MEMORY"].includes(code)) throw error;
      throw new StudioError("too_large", `${failure} within the limits of ${MOST_MS / 1000} s and 1 GB.`);
    }
  });
}

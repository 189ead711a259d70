import { once } from "node:events";
import { join } from "node:path";
import { Worker, type WorkerOptions } from "node:worker_threads";
import pLimit from "p-limit";
import { StudioError } from "./errors";
import { packageRoot } from "./package-root";

const [MOST_MS, MOST_MEGABYTES] = [60_000, 1024];
const inTurn = pLimit(2);

/** `program` is the name of an entry point in scripts/bundles.ts. */
export function startWorker(program: string, options: WorkerOptions): Worker {
  return new Worker(join(packageRoot, `dist/${program}.js`), { execArgv: [], ...options });
}

/**
 * Does long work off the gateway's thread, in a thread of its own, and returns the one message that it posts. `failure`
 * begins the error for work that passes the limits, as in "The file cannot be read".
 */
export function inWorker<Answer>(program: string, task: unknown, failure: string): Promise<Answer> {
  return inTurn(async () => {
    const worker = startWorker(program, {
      workerData: task,
      resourceLimits: { maxOldGenerationSizeMb: MOST_MEGABYTES },
    });
    try {
      return (await once(worker, "message", { signal: AbortSignal.timeout(MOST_MS) }))[0];
    } catch (error) {
      const { code = "" } = error as NodeJS.ErrnoException;
      if (!["ABORT_ERR", "ERR_WORKER_OUT_OF_MEMORY"].includes(code)) throw error;
      throw new StudioError("too_large", `${failure} within the limits of ${MOST_MS / 1000} s and 1 GB.`);
    } finally {
      void worker.terminate();
    }
  });
}

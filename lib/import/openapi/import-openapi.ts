import { once } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { issuesError, StudioError } from "@/lib/errors";
import { packageRoot } from "@/lib/studio/package-root";
import type { WorkerAnswer } from "./worker";

const MOST_MS = 60_000;
const oneAtATime = pLimit(1);

async function convertInWorker(bytes: Uint8Array): Promise<WorkerAnswer> {
  const worker = new Worker(join(packageRoot, "dist/openapi-worker.js"), {
    workerData: bytes,
    resourceLimits: { maxOldGenerationSizeMb: 1024 },
  });
  try {
    return (await once(worker, "message", { signal: AbortSignal.timeout(MOST_MS) }))[0];
  } catch (error) {
    if (!["ABORT_ERR", "ERR_WORKER_OUT_OF_MEMORY"].includes(String((error as NodeJS.ErrnoException).code))) throw error;
    throw new StudioError("too_large", `The file cannot be read within the limits of ${MOST_MS / 1000} s and 1 GB.`);
  } finally {
    void worker.terminate();
  }
}

/** Returns an OpenApiImport as JSON. A large file takes seconds, so it is read off the gateway's thread. */
export async function importOpenApi(bytes: Uint8Array): Promise<string> {
  const answer = await oneAtATime(() => convertInWorker(bytes));
  if ("issues" in answer) throw issuesError("invalid", "It cannot be imported.", answer.issues);
  return answer.json;
}

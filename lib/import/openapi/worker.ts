import { parentPort, workerData } from "node:worker_threads";
import type { Issue } from "@/runtime/definition/json";
import { InputError } from "@/runtime/definition/text";
import { convertOpenApi } from "./convert";

/** The answer is JSON text, so the studio's own thread need not build or write it. */
export type WorkerAnswer = { json: string } | { issues: Issue[] };

function answer(): WorkerAnswer {
  try {
    return { json: JSON.stringify(convertOpenApi(workerData)) };
  } catch (error) {
    return {
      issues:
        error instanceof InputError
          ? error.issues
          : [{ path: "", message: `The description is malformed: ${(error as Error).message}` }],
    };
  }
}

parentPort?.postMessage(answer());

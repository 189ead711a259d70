import { parentPort } from "node:worker_threads";
import type { Issue } from "@/runtime/definition/json";
import { InputError } from "@/runtime/definition/text";
import { convertOpenApi, type OpenApiOptions } from "./convert";
import { type ComparedDraft, findUpdate } from "./update";

/** The answer is JSON text, so the studio's own thread need not build or write it. */
export type WorkerAnswer = { json: string } | { issues: Issue[] };

export interface WorkerTask extends OpenApiOptions {
  bytes: Uint8Array;
  /** The draft that it may be a newer description for. */
  draft?: ComparedDraft;
}

function answer({ bytes, draft, ...options }: WorkerTask): WorkerAnswer {
  try {
    const imported = convertOpenApi(bytes, options);
    return { json: JSON.stringify({ ...imported, update: draft && findUpdate(draft, imported) }) };
  } catch (error) {
    return {
      issues:
        error instanceof InputError
          ? error.issues
          : [{ path: "", message: `The description is malformed: ${(error as Error).message}` }],
    };
  }
}

parentPort?.on("message", (task: WorkerTask) => parentPort?.postMessage(answer(task)));

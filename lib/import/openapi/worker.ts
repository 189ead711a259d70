import { parentPort } from "node:worker_threads";
import type { Issue } from "@/runtime/definition/json";
import { InputError } from "@/runtime/definition/text";
import type { Definition } from "@/runtime/definition/types";
import { convertOpenApi } from "./convert";
import { findUpdate } from "./update";

/** The answer is JSON text, so the studio's own thread need not build or write it. */
export type WorkerAnswer = { json: string } | { issues: Issue[] };

export interface WorkerTask {
  bytes: Uint8Array;
  address?: string;
  /** The draft that it may be a newer description for. */
  draft?: Pick<Definition, "apis" | "allowedHosts" | "tools" | "files">;
}

function answer({ bytes, address, draft }: WorkerTask): WorkerAnswer {
  try {
    const imported = convertOpenApi(bytes, address);
    return { json: JSON.stringify({ ...imported, update: draft && findUpdate(draft, imported.definition) }) };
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

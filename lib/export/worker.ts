// A worker thread that writes archives, which takes too long for the gateway's thread.

import { parentPort } from "node:worker_threads";
import type { PackageIdentity } from "@/runtime/definition/package-identity";
import { jsonFile } from "@/runtime/definition/text";
import type { Definition } from "@/runtime/definition/types";
import { toTarball, toZip } from "./archives";
import { packageFiles, projectFiles, reviewFiles } from "./contents";
import { bundleManifest } from "./manifests";

export type ArchiveTask = { definition: Definition; identity: PackageIdentity } & (
  | { format: "zip"; lockfile: string | undefined }
  | { format: "folder"; lockfile: string | undefined }
  | { format: "npm" | "mcpb"; bundle: Parameters<typeof packageFiles>[2] }
);

async function archive(task: ArchiveTask): Promise<Uint8Array> {
  const { definition, identity } = task;
  if (task.format === "zip") return toZip(projectFiles(definition, identity, task.lockfile));
  if (task.format === "folder") return toZip(await reviewFiles(definition, identity, task.lockfile));
  const files = packageFiles(definition, identity, task.bundle);
  if (task.format === "npm") return toTarball(files);
  return toZip({ "manifest.json": jsonFile(bundleManifest(definition, identity)), ...files });
}

parentPort?.on("message", async (task: ArchiveTask) => parentPort?.postMessage(await archive(task)));

import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import * as z from "zod";
import { refusingBadInput, StudioError } from "@/lib/errors";
import { SYNC_FILE, type SyncState } from "@/lib/export/sync-state";
import { parseJson } from "@/runtime/definition/text";
import { readFolder } from "@/runtime/project/disk";
import { MANIFEST, type ReadProject, readProject } from "@/runtime/project/layout";

// The file may come from someone else's repository, and `pull` removes files that it names.
const hashes = z.record(
  z.string().refine((path) => !/^\/|\\|(^|\/)\.\.(\/|$)/.test(path)),
  z.string(),
);
const syncState = z.object({ parts: hashes, generated: hashes });

export const isProject = (dir: string): boolean => existsSync(join(dir, MANIFEST));

export function readLocal(dir: string): ReadProject {
  if (!isProject(dir)) throw new StudioError("not_found", `There is no ${MANIFEST} in ${resolve(dir)}.`);
  return refusingBadInput(`The project in ${resolve(dir)} cannot be read.`, () => readProject(readFolder(dir)));
}

/** The server that was named, or else the one whose folder we are in. */
export function chosenName(name: string | undefined): string {
  if (name === undefined && !isProject("."))
    throw new StudioError("invalid", "Name a server, or run this in its folder.");
  return name ?? readLocal(".").definition.name;
}

/** Without a readable record nothing counts as seen, so nothing is overwritten. */
export function readSyncState(dir: string): SyncState {
  try {
    return syncState.parse(parseJson(readFileSync(join(dir, SYNC_FILE)), SYNC_FILE));
  } catch {
    return { parts: {}, generated: {} };
  }
}

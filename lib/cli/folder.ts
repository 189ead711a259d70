import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import * as z from "zod";
import { refusingBadInput, StudioError } from "@/lib/base/errors";
import {
  differingPaths,
  type Hashes,
  OTHERS_FILE,
  partHashes,
  SYNC_FILE,
  type SyncState,
} from "@/lib/export/sync-state";
import { serverNameFault } from "@/runtime/definition/names";
import { parseJson } from "@/runtime/definition/text";
import { readFolder } from "@/runtime/project/disk";
import { hasReviewLayout, MANIFEST, type ReadProject, readProject } from "@/runtime/project/layout";

// The file may come from someone else's repository, and `pull` removes files that it names.
const hashes = z.record(
  z.string().refine((path) => !/^\/|\\|(^|\/)\.\.(\/|$)/.test(path)),
  z.string(),
);
const syncState = z.object({
  server: z.string().optional(),
  parts: z.record(z.string(), z.string()),
  generated: hashes,
});

export const isProject = (dir: string): boolean => existsSync(join(dir, MANIFEST));

export function readLocal(dir: string): ReadProject {
  if (!isProject(dir)) throw new StudioError("not_found", `There is no ${MANIFEST} in ${resolve(dir)}.`);
  return refusingBadInput(`The project in ${resolve(dir)} cannot be read.`, () => readProject(readFolder(dir)));
}

/** The server that was named, or else the one whose folder we are in. */
export function chosenName(name: string | undefined): string {
  if (name === undefined && !isProject("."))
    throw new StudioError("invalid", "Name a server, or run this in its folder.");
  if (name !== undefined) return name;
  // Only this file is read, so that `pull --force` can repair the others.
  const written = Object(
    refusingBadInput(`The project in ${resolve(".")} cannot be read.`, () =>
      parseJson(readFileSync(MANIFEST), MANIFEST),
    ),
  ).name;
  return typeof written === "string" ? written : readLocal(".").definition.name;
}

/** Without a readable record of this very server nothing counts as seen, so nothing is overwritten or removed. */
export function readSyncState(dir: string, server?: string): SyncState {
  try {
    const state = syncState.parse(parseJson(readFileSync(join(dir, SYNC_FILE)), SYNC_FILE));
    return !server || !state.server || state.server === server ? state : { ...state, parts: {} };
  } catch {
    return { parts: {}, generated: {} };
  }
}

/** What `push --to` last wrote to each other server, by its id. It is no part of the project, or branches would conflict in it. */
export function readOthers(dir: string): Record<string, Hashes> {
  try {
    return z
      .record(z.string(), syncState.shape.parts)
      .parse(parseJson(readFileSync(join(dir, OTHERS_FILE)), OTHERS_FILE));
  } catch {
    return {};
  }
}

export function hasUnpushedEdits(dir: string): boolean {
  return differingPaths(partHashes(readLocal(dir).definition), readSyncState(dir).parts).length > 0;
}

export const isForReview = (dir: string): boolean => isProject(dir) && hasReviewLayout(readFolder(dir));

/** A part's name for people. In the layout for review, an item is not in mortise.json. */
export const shownPart = (part: string, forReview: boolean): string =>
  forReview ? part.replace(/^mortise\.json \((?!details)(.*)\)$/s, "$1") : part;

/** The folder's server under another name, as for staging. */
export function readLocalAs(dir: string, name: string | undefined): ReadProject {
  const project = readLocal(dir);
  const fault = name === undefined ? undefined : serverNameFault(name);
  if (fault) throw new StudioError("invalid", `"${name}" is not a server's name. ${fault}`);
  return { ...project, definition: { ...project.definition, name: name ?? project.definition.name } };
}

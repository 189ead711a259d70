import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { refusingBadInput, StudioError } from "@/lib/base/errors";
import type { Files } from "@/lib/export/archives";
import { isPackedRuntime } from "@/lib/export/packed-runtime";
import { fileHashes, type Hashes } from "@/lib/export/sync-state";
import type { JsonObject } from "@/runtime/definition/json";
import { parseJson } from "@/runtime/definition/text";
import type { Definition } from "@/runtime/definition/types";
import { itemFilesIn, writeFiles } from "@/runtime/project/disk";
import { definitionFiles, TYPES } from "@/runtime/project/layout";
import { BOOKKEEPING } from "@/runtime/project/review-layout";

// How `pull` and `convert` write a folder that is someone's own.

export function readPackage(dir: string): JsonObject | undefined {
  const file = join(dir, "package.json");
  if (!existsSync(file)) return undefined;
  return refusingBadInput(`${file} cannot be read.`, () => parseJson(readFileSync(file), "package.json") as JsonObject);
}

/** The generated files to write or remove. One that was edited, deleted or already there is not ours to touch. */
export function generatedToTake(dir: string, before: Hashes, after: Hashes, force: boolean): string[] {
  return Object.keys({ ...before, ...after }).filter((path) => {
    if (!existsSync(join(dir, path))) return path in after && (force || !(path in before));
    const now = fileHashes([[path, readFileSync(join(dir, path), "utf8")]])[path];
    return now !== after[path] && (path === TYPES || now === before[path]);
  });
}

/** Writes those of `paths` that `files` has, and removes the others. */
export function takeFiles(dir: string, paths: string[], files: ReadonlyMap<string, Files[string]>): void {
  // Removals first, since a file may give way to a folder or to its own name in another case.
  for (const path of paths) if (!files.has(path)) rmSync(join(dir, path), { force: true });
  writeFiles(
    dir,
    [...files].filter(([path]) => paths.includes(path)),
  );
}

/** A folder that is about to get the layout for review may have JSON files of its own where the items go. */
export function checkRoomForItems(dir: string): void {
  const [stranger] = refusingBadInput(`The files in ${dir} cannot be read.`, () => itemFilesIn(dir));
  if (stranger)
    throw new StudioError(
      "conflict",
      `${stranger} would be taken for a part of the server. Move it to a subfolder first.`,
    );
}

/** A file that means the same is left as its author has formatted it. If the folder could not be read, no item is removed. */
export function writeItems(dir: string, definition: Definition, keepsOthers = false): void {
  const files = new Map(Object.entries(definitionFiles(definition, true)));
  const isSame = (path: string): boolean => {
    try {
      return (
        JSON.stringify(parseJson(readFileSync(join(dir, path)), path)) ===
        JSON.stringify(JSON.parse(files.get(path) as string))
      );
    } catch {
      return false;
    }
  };
  takeFiles(
    dir,
    [...(keepsOthers ? [] : itemFilesIn(dir)), ...files.keys()].filter((path) => !isSame(path)),
    files,
  );
}

/** Puts the packed runtime of `files` in place of any other. It gives whether that was a change. */
export function takeRuntime(dir: string, files: ReadonlyMap<string, Files[string]>): boolean {
  const folder = join(dir, BOOKKEEPING);
  const present = existsSync(folder) ? readdirSync(folder).map((name) => BOOKKEEPING + name) : [];
  const paths = [...present, ...files.keys()].filter(
    (path) => isPackedRuntime(path) && present.includes(path) !== files.has(path),
  );
  takeFiles(dir, paths, files);
  return paths.length > 0;
}

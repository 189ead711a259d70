import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { InputError } from "../definition/text";
import { hasReviewLayout, isLitter, LOCKFILE, MANIFEST, SOURCES } from "./layout";
import { IMPORTS_FILE, isItemFile, LIST_FOLDERS, ORDER_FILE } from "./review-layout";

function* sourcePaths(dir: string, folder: string): Generator<string> {
  for (const entry of readdirSync(join(dir, folder), { withFileTypes: true })) {
    const path = folder + entry.name;
    if (isLitter(path)) continue;
    if (entry.isDirectory()) yield* sourcePaths(dir, `${path}/`);
    else if (entry.isFile()) yield path;
    else throw new InputError(`${path} is a link, which could bring in a file from elsewhere. Copy the file instead.`);
  }
}

/** The files on disk that make up a project's definition. */
export function readFolder(dir: string): Map<string, Uint8Array> {
  const sources = existsSync(join(dir, SOURCES)) ? [...sourcePaths(dir, SOURCES)].sort() : [];
  const read = (paths: string[]): [string, Uint8Array][] =>
    paths.filter((path) => existsSync(join(dir, path))).map((path) => [path, readFileSync(join(dir, path))]);
  const folder = new Map(read([MANIFEST, "package.json", LOCKFILE, ...sources]));
  return hasReviewLayout(folder)
    ? new Map([...folder, ...read([ORDER_FILE, IMPORTS_FILE, ...itemFilesIn(dir)])])
    : folder;
}

export function itemFilesIn(dir: string): string[] {
  const lists = LIST_FOLDERS.filter((list) => existsSync(join(dir, `${list}/`)));
  return lists.flatMap((list) => [...sourcePaths(dir, `${list}/`)]).filter(isItemFile);
}

export function writeFiles(dir: string, files: Iterable<[path: string, content: string | Uint8Array]>): void {
  for (const [path, content] of files) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
}

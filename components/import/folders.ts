// A folder is zipped in the browser, so that the studio reads it as it reads any archive.

import { limits, mebibytes } from "@/runtime/definition/limits";

type Placed = [path: string, file: File];

const MOST_FILES = 2 * limits.files;
const isSkipped = (path: string): boolean => /(^|\/)(node_modules|\.git|\.venv)(\/|$)/.test(path);

async function* walk(entry: FileSystemEntry): AsyncGenerator<Placed> {
  if (isSkipped(entry.fullPath)) return;
  if (entry.isFile)
    return yield [
      entry.fullPath.slice(1),
      await new Promise<File>((...settle) => (entry as FileSystemFileEntry).file(...settle)),
    ];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  // A reader gives a hundred entries at a time.
  const next = (): Promise<FileSystemEntry[]> => new Promise((...settle) => reader.readEntries(...settle));
  for (let entries = await next(); entries.length > 0; entries = await next())
    for (const each of entries) yield* walk(each);
}

async function zipped(files: Iterable<Placed> | AsyncIterable<Placed>, name: string): Promise<File> {
  const entries: [string, Uint8Array][] = [];
  let bytes = 0;
  for await (const [path, file] of files) {
    bytes += file.size;
    if (bytes > limits.definitionBytes || entries.length >= MOST_FILES)
      throw new Error(
        `The folder is larger than the limit of ${mebibytes(limits.definitionBytes)} or ${MOST_FILES.toLocaleString("en")} files.`,
      );
    entries.push([path, new Uint8Array(await file.arrayBuffer())]);
  }
  const { zipSync } = await import("fflate");
  return new File([zipSync(Object.fromEntries(entries), { level: 0 }) as Uint8Array<ArrayBuffer>], name);
}

export const zipDropped = (folder: FileSystemEntry): Promise<File> => zipped(walk(folder), folder.name);

export const zipPicked = (files: File[]): Promise<File> =>
  zipped(
    files.flatMap((file): Placed[] => (isSkipped(file.webkitRelativePath) ? [] : [[file.webkitRelativePath, file]])),
    "folder",
  );

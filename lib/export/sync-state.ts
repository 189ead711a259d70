import { createHash } from "node:crypto";
import type { Definition } from "@/runtime/definition/types";
import { MANIFEST, SOURCES } from "@/runtime/project/layout";

export const SYNC_FILE = ".mortise-sync.json";

export type Hashes = Record<string, string>;

/** What a project folder last had in common with the studio. `push` and `pull` tell whose edit is whose by it. */
export interface SyncState {
  /** Of the definition, by the file that holds each part. */
  parts: Hashes;
  /** Of the other files, as the studio wrote them. */
  generated: Hashes;
}

const hash = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 20);

/** Line ends are left out, because git changes them. */
export function fileHashes(files: [path: string, text: string][]): Hashes {
  return Object.fromEntries(files.map(([path, text]) => [path, hash(text.replaceAll("\r\n", "\n"))]));
}

/** By meaning: the layout of the JSON, and the order of files and of dependencies, change nothing. */
export function partHashes({ files = {}, dependencies = {}, ...rest }: Definition): Hashes {
  return {
    [MANIFEST]: hash(JSON.stringify(rest)),
    "package.json": hash(JSON.stringify(Object.entries(dependencies).sort())),
    ...Object.fromEntries(
      Object.keys(files)
        .sort()
        .map((path) => [SOURCES + path, hash(files[path] as string)]),
    ),
  };
}

export function differingPaths(a: Hashes, b: Hashes): string[] {
  return Object.keys({ ...a, ...b }).filter((path) => a[path] !== b[path]);
}

import { createHash } from "node:crypto";
import { type Part, partName, splitDefinition } from "@/runtime/definition/rows";
import type { Definition } from "@/runtime/definition/types";
import { MANIFEST, SOURCES } from "@/runtime/project/layout";

export const SYNC_FILE = ".mortise-sync.json";
export const OTHERS_FILE = ".mortise-sync.local.json";

export type Hashes = Record<string, string>;

/** What a project folder last had in common with the studio. `push` and `pull` tell whose edit is whose by it. */
export interface SyncState {
  /** Which server that was. An export leaves it out, since its bytes must not depend on the studio. */
  server?: string;
  /** Of the definition, part by part. */
  parts: Hashes;
  /** Of the other files, as the studio wrote them. */
  generated: Hashes;
}

const hash = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 20);

/** Line ends are left out, because git changes them. */
export function fileHashes(files: [path: string, text: string][]): Hashes {
  return Object.fromEntries(files.map(([path, text]) => [path, hash(text.replaceAll("\r\n", "\n"))]));
}

export const ORDER = `${MANIFEST} (order)`;

/** A definition's parts, each named by the file that holds it. Tests and evals need not have names, so they go with the details. */
export function definitionParts({ tests, evals, ...definition }: Definition): Map<string, Part> {
  return new Map(
    splitDefinition(definition).map((part): [string, Part] => {
      if (part.kind === "files") return [SOURCES + part.body.path, part];
      if (part.kind === "head")
        return [`${MANIFEST} (details)`, { kind: "head", body: { ...part.body, tests, evals } }];
      return [`${MANIFEST} (${part.kind.slice(0, -1)} ${partName(part)})`, part];
    }),
  );
}

function meaningOf(part: Part): string {
  if (part.kind === "files") return part.body.source;
  if (part.kind !== "head") return JSON.stringify(part.body);
  const { dependencies: _d, files: _f, tools: _t, resources: _r, prompts: _p, ...details } = part.body;
  return JSON.stringify(details);
}

/** By meaning: the layout of the JSON, and the order of files and of dependencies, change nothing. */
export function partHashes(definition: Definition): Hashes {
  const parts = [...definitionParts(definition)];
  return {
    ...Object.fromEntries(parts.map(([name, part]) => [name, hash(meaningOf(part))])),
    [ORDER]: hash(JSON.stringify(parts.map(([name]) => name).filter((name) => name.startsWith(MANIFEST)))),
    "package.json": hash(JSON.stringify(Object.entries(definition.dependencies ?? {}).sort())),
  };
}

export function differingPaths(a: Hashes, b: Hashes): string[] {
  return Object.keys({ ...a, ...b }).filter((path) => a[path] !== b[path]);
}

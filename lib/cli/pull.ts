import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { refusingBadInput, StudioError } from "@/lib/errors";
import {
  differingPaths,
  fileHashes,
  type Hashes,
  partHashes,
  SYNC_FILE,
  type SyncState,
} from "@/lib/export/sync-state";
import { readArchive } from "@/lib/import/archive";
import type { JsonObject } from "@/runtime/definition/json";
import { jsonFile, parseJson } from "@/runtime/definition/text";
import type { Definition } from "@/runtime/definition/types";
import { readFolder, writeFiles } from "@/runtime/project/disk";
import { MANIFEST, packageFields, readProject, SOURCES, TYPES } from "@/runtime/project/layout";
import { Connection, type ConnectionFlags, serverPath } from "./connection";
import { chosenName, isProject, readLocal, readSyncState } from "./folder";

/** What the folder holds now. One that is not a project yet may still have a src/ or a package.json of its own. */
function localDefinition(dir: string, name: string, force: boolean): Definition {
  if (isProject(dir) && !force) return readLocal(dir).definition;
  const blank = Buffer.from(JSON.stringify({ format: 1, name }));
  const read = (): Definition => readProject(new Map([...readFolder(dir), [MANIFEST, blank]])).definition;
  return refusingBadInput(`The files in ${dir} cannot be read.`, read);
}

/** The parts to take from the studio: those that only it has changed, or when forced all that it has or had. */
function partsToTake(base: Hashes, local: Hashes, remote: Hashes, force: boolean): string[] {
  const differing = differingPaths(local, remote);
  if (force) return differing.filter((path) => path in remote || path in base);
  const changedThere = differing.filter((path) => remote[path] !== base[path]);
  const conflicts = changedThere.filter((path) => local[path] !== base[path]);
  if (conflicts.length === 0) return changedThere;
  throw new StudioError(
    "conflict",
    `Nothing was pulled, because the studio's version would replace edits here, in ${conflicts.join(", ")}. Keep a copy and pass --force, or keep yours with \`mortise push --force\`.`,
  );
}

/** The generated files to write or remove. One that was edited, deleted or already there is not ours to touch. */
function generatedToTake(dir: string, before: Hashes, after: Hashes): string[] {
  return differingPaths(before, after).filter((path) => {
    if (!existsSync(join(dir, path))) return !(path in before);
    return path === TYPES || fileHashes([[path, readFileSync(join(dir, path), "utf8")]])[path] === before[path];
  });
}

/** package.json is the author's too, so only the definition's fields in it are changed. */
function updatePackageFields(dir: string, definition: Definition): void {
  const file = join(dir, "package.json");
  const manifest = existsSync(file) ? (parseJson(readFileSync(file), "package.json") as JsonObject) : {};
  const updated = { ...manifest, ...packageFields(definition) };
  if (JSON.stringify(updated) !== JSON.stringify(manifest)) writeFiles(dir, [["package.json", jsonFile(updated)]]);
}

export async function pull(
  given: string | undefined,
  folder: string | undefined,
  flags: ConnectionFlags & { force?: boolean },
): Promise<void> {
  const studio = new Connection(flags);
  const name = chosenName(given);
  const dir = folder ?? (isProject(".") && chosenName(undefined) === name ? "." : name);
  const response = await studio.request("GET", `${serverPath(name)}/export?format=zip`);
  const files = (await readArchive(Buffer.from(await response.arrayBuffer()))) ?? new Map<string, Buffer>();
  const { definition: remote } = refusingBadInput("The studio's answer cannot be read.", () => readProject(files));
  const next: SyncState = JSON.parse(String(files.get(SYNC_FILE)));

  const force = flags.force === true;
  const local = localDefinition(dir, name, force);
  if (local.name !== name) throw new StudioError("conflict", `${dir} holds the server ${local.name}, not ${name}.`);
  const base = readSyncState(dir);
  const localParts = partHashes(local);
  if (force || !isProject(dir)) delete localParts[MANIFEST];
  if (!isProject(dir)) delete base.parts[MANIFEST];
  const baseParts = { "package.json": partHashes({ format: 1, name })["package.json"] as string, ...base.parts };
  const parts = partsToTake(baseParts, localParts, next.parts, force);
  const generated = generatedToTake(dir, base.generated, next.generated);

  const paths = [...parts.filter((path) => path !== "package.json"), ...generated];
  // Removals first, since a file may give way to a folder or to its own name in another case.
  for (const path of paths) if (!files.has(path)) rmSync(join(dir, path), { force: true });
  writeFiles(
    dir,
    [...files].filter(([path]) => paths.includes(path) || path === SYNC_FILE),
  );
  const merged = { ...local.files };
  for (const path of parts.filter((each) => each.startsWith(SOURCES))) {
    merged[path.slice(SOURCES.length)] = remote.files?.[path.slice(SOURCES.length)] ?? "";
  }
  const { dependencies } = parts.includes("package.json") ? remote : local;
  updatePackageFields(dir, { ...remote, dependencies, files: merged });
  console.log(
    parts.length > 0 ? `Pulled ${parts.join(", ")} into ${dir}` : "The folder already has all of the studio's edits.",
  );
}

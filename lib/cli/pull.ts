import { existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isStudioError, refusingBadInput, StudioError } from "@/lib/base/errors";
import { fileHashes, type Hashes, partHashes, SYNC_FILE, type SyncState } from "@/lib/export/sync-state";
import { readArchive } from "@/lib/import/archive";
import type { JsonObject } from "@/runtime/definition/json";
import { serverNameFault } from "@/runtime/definition/names";
import { packageNameFault, packageVersionFault } from "@/runtime/definition/package-identity";
import { jsonFile, parseJson } from "@/runtime/definition/text";
import { type Definition, FORMAT } from "@/runtime/definition/types";
import { readFolder, writeFiles } from "@/runtime/project/disk";
import { MANIFEST, manifestText, packageFields, readProject, SOURCES, TYPES } from "@/runtime/project/layout";
import { Connection, type ConnectionFlags, serverIdOf, serverPath } from "./connection";
import { chosenName, isProject, readLocal, readSyncState } from "./folder";
import { merge } from "./merge";

/** What the folder holds, and the base to compare it with. One that is no project yet may still have a src/ of its own. */
function localSide(dir: string, name: string, seen: Hashes, force: boolean): { local: Definition; base: Hashes } {
  const blank: Definition = { format: FORMAT, name };
  try {
    if (isProject(dir)) return { local: readLocal(dir).definition, base: seen };
  } catch (error) {
    if (!force || !isStudioError(error)) throw error;
  }
  const files = (): Map<string, Uint8Array> =>
    new Map([...readFolder(dir), [MANIFEST, Buffer.from(JSON.stringify(blank))]]);
  const { definition } = refusingBadInput(`The files in ${dir} cannot be read.`, () => readProject(files()));
  return { local: definition, base: partHashes(blank) };
}

function readPackage(dir: string): JsonObject | undefined {
  const file = join(dir, "package.json");
  if (!existsSync(file)) return undefined;
  return refusingBadInput(`${file} cannot be read.`, () => parseJson(readFileSync(file), "package.json") as JsonObject);
}

/** The package's name and version are the folder's own, so the generated files are asked for under them. */
function exportQuery({ name, version }: JsonObject = {}): URLSearchParams {
  return new URLSearchParams({
    format: "zip",
    ...(typeof name === "string" && !packageNameFault(name) && { packageName: name }),
    ...(typeof version === "string" && !packageVersionFault(version) && { packageVersion: version }),
  });
}

/** The generated files to write or remove. One that was edited, deleted or already there is not ours to touch. */
function generatedToTake(dir: string, before: Hashes, after: Hashes, force: boolean): string[] {
  return Object.keys({ ...before, ...after }).filter((path) => {
    if (!existsSync(join(dir, path))) return path in after && (force || !(path in before));
    const now = fileHashes([[path, readFileSync(join(dir, path), "utf8")]])[path];
    return now !== after[path] && (path === TYPES || now === before[path]);
  });
}

function chooseFolder(name: string): string {
  if (isProject(".") && chosenName(undefined) === name) return ".";
  for (let dir = resolve("."); dir !== dirname(dir); dir = dirname(dir)) {
    if (isProject(dir))
      throw new StudioError("invalid", `This is inside the project in ${dir}. Run it there, or name a folder.`);
  }
  return name;
}

export async function pull(
  given: string | undefined,
  folder: string | undefined,
  flags: ConnectionFlags & { force?: boolean; keep?: boolean },
): Promise<void> {
  const { force = false, keep = false } = flags;
  const studio = new Connection(flags);
  const name = chosenName(given);
  if (serverNameFault(name))
    throw new StudioError(
      "invalid",
      `"${name}" is not a server's name. The folder comes second: mortise pull NAME FOLDER`,
    );
  const dir = folder ?? chooseFolder(name);
  const server = serverIdOf(await studio.request("GET", serverPath(name)));
  const response = await studio.request("GET", `${serverPath(name)}/export?${exportQuery(readPackage(dir))}`);
  const files = (await readArchive(Buffer.from(await response.arrayBuffer()))) ?? new Map<string, Buffer>();
  const { definition: remote } = refusingBadInput("The studio's answer cannot be read.", () => readProject(files));
  const next: SyncState = { ...JSON.parse(String(files.get(SYNC_FILE))), server };

  const [state, isNew] = [readSyncState(dir, server), !isProject(dir)];
  const { local, base } = localSide(dir, name, state.parts, force);
  if (local.name !== name) throw new StudioError("conflict", `${dir} holds the server ${local.name}, not ${name}.`);
  const { definition, taken } = merge(base, local, remote, force ? "remote" : keep ? "local" : undefined);

  const sources = taken.filter((part) => part.startsWith(SOURCES));
  const paths = [...sources, ...generatedToTake(dir, state.generated, next.generated, force)];
  // Removals first, since a file may give way to a folder or to its own name in another case.
  for (const path of paths) if (!files.has(path)) rmSync(join(dir, path), { force: true });
  writeFiles(
    dir,
    [...files].filter(([path]) => paths.includes(path)),
  );
  if (isNew || force || taken.some((part) => part.startsWith(MANIFEST)))
    writeFiles(dir, [[MANIFEST, manifestText(definition)]]);
  // package.json is the author's too, so only what it lacks and the definition's own fields are written.
  const current = readPackage(dir) ?? {};
  const wanted = JSON.parse(String(files.get("package.json")));
  const scaffold = isNew && {
    ...wanted,
    ...current,
    type: wanted.type,
    scripts: { ...(current.scripts as object), ...wanted.scripts },
  };
  const updated = { ...(scaffold || current), ...packageFields(definition) };
  if (JSON.stringify(updated) !== JSON.stringify(current)) writeFiles(dir, [["package.json", jsonFile(updated)]]);
  writeFiles(dir, [[SYNC_FILE, jsonFile(next)]]);

  if (isNew) return console.log(`Pulled ${name} into ${dir}`);
  for (const part of taken) console.log(`${part in next.parts ? "Updated" : "Removed"} ${part}`);
  if (taken.length === 0) console.log("The folder already has all of the studio's edits.");
}

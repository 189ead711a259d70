import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isStudioError, refusingBadInput, StudioError } from "@/lib/base/errors";
import { type Hashes, partHashes, SYNC_FILE, type SyncState } from "@/lib/export/sync-state";
import { readArchive } from "@/lib/import/archive";
import type { JsonObject } from "@/runtime/definition/json";
import { serverNameFault } from "@/runtime/definition/names";
import { packageNameFault, packageVersionFault } from "@/runtime/definition/package-identity";
import { jsonFile } from "@/runtime/definition/text";
import { type Definition, FORMAT } from "@/runtime/definition/types";
import { readFolder, writeFiles } from "@/runtime/project/disk";
import { MANIFEST, manifestText, packageFields, readProject, SOURCES } from "@/runtime/project/layout";
import { ORDER_FILE } from "@/runtime/project/review-layout";
import { Connection, type ConnectionFlags, serverIdOf, serverPath } from "./connection";
import { chosenName, isForReview, isProject, readLocal, readSyncState, shownPart } from "./folder";
import { merge } from "./merge";
import { checkRoomForItems, generatedToTake, readPackage, takeFiles, takeRuntime, writeItems } from "./project-files";
import { pullSettings } from "./settings-file";

/** What the folder holds, and the base to compare it with. One that is no project yet may still have a src/ of its own. */
function localSide(
  dir: string,
  name: string,
  seen: Hashes,
  force: boolean,
): { local: Definition; base: Hashes; isPartial?: true } {
  const blank: Definition = { format: FORMAT, name };
  try {
    if (isProject(dir)) return { local: readLocal(dir).definition, base: seen };
  } catch (error) {
    if (!force || !isStudioError(error)) throw error;
  }
  const files = (): Map<string, Uint8Array> =>
    new Map([...readFolder(dir), [MANIFEST, Buffer.from(JSON.stringify(blank))]]);
  const { definition } = refusingBadInput(`The files in ${dir} cannot be read.`, () => readProject(files()));
  return { local: definition, base: partHashes(blank), isPartial: true };
}

/** The package's name and version are the folder's own, so the generated files are asked for under them. */
function exportQuery(forReview: boolean, { name, version }: JsonObject = {}): URLSearchParams {
  return new URLSearchParams({
    format: forReview ? "folder" : "zip",
    ...(typeof name === "string" && !packageNameFault(name) && { packageName: name }),
    ...(typeof version === "string" && !packageVersionFault(version) && { packageVersion: version }),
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
  flags: ConnectionFlags & { force?: boolean; keep?: boolean; layout?: string; settings?: boolean },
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
  const [isNew, hasLayout, hasOrder] = [!isProject(dir), isForReview(dir), existsSync(join(dir, ORDER_FILE))];
  const forReview = hasLayout || flags.layout === "review" || (force && hasOrder);
  if (forReview && isNew) checkRoomForItems(dir);
  else if (forReview && !hasLayout && !hasOrder)
    throw new StudioError("conflict", `${dir} has the first layout. Run \`mortise convert\` there first.`);
  const server = serverIdOf(await studio.request("GET", serverPath(name)));
  const response = await studio.request(
    "GET",
    `${serverPath(name)}/export?${exportQuery(forReview, readPackage(dir))}`,
  );
  const files = (await readArchive(Buffer.from(await response.arrayBuffer()))) ?? new Map<string, Buffer>();
  const { definition: remote } = refusingBadInput("The studio's answer cannot be read.", () => readProject(files));
  const state = readSyncState(dir, server);
  const next: SyncState = { ...JSON.parse(String(files.get(SYNC_FILE))), server };

  const { local, base, isPartial } = localSide(dir, name, state.parts, force);
  // After a rename, the folder and the command may each have either name.
  if (local.name !== name && local.name !== remote.name && state.server !== server)
    throw new StudioError("conflict", `${dir} holds the server ${local.name}, not ${name}.`);
  const { definition, taken } = merge(base, local, remote, force ? "remote" : keep ? "local" : undefined, forReview);

  const sources = taken.filter((part) => part.startsWith(SOURCES));
  takeFiles(dir, [...sources, ...generatedToTake(dir, state.generated, next.generated, force)], files);
  if (isNew || force || taken.some((part) => part.startsWith(MANIFEST))) {
    if (forReview) writeItems(dir, definition, isPartial);
    else writeFiles(dir, [[MANIFEST, manifestText(definition)]]);
  }
  const hasNewRuntime = forReview && takeRuntime(dir, files);
  // package.json is the author's too, so only what it lacks and the definition's own fields are written.
  const current = readPackage(dir) ?? {};
  const wanted = JSON.parse(String(files.get("package.json")));
  const scaffold = isNew && {
    ...wanted,
    ...current,
    type: wanted.type,
    scripts: { ...(current.scripts as object), ...wanted.scripts },
  };
  const runtime = forReview && {
    devDependencies: { ...(current.devDependencies as object), ...wanted.devDependencies },
  };
  const updated = { ...(scaffold || current), ...packageFields(definition), ...runtime };
  if (JSON.stringify(updated) !== JSON.stringify(current)) writeFiles(dir, [["package.json", jsonFile(updated)]]);
  writeFiles(dir, [[SYNC_FILE, jsonFile(next)]]);
  if (flags.settings) await pullSettings(studio, name, dir, force);

  if (isNew) return console.log(`Pulled ${name} into ${dir}`);
  for (const part of taken) console.log(`${part in next.parts ? "Updated" : "Removed"} ${shownPart(part, forReview)}`);
  if (hasNewRuntime) console.log("Updated the runtime. Run `npm install`.");
  else if (taken.length === 0) console.log("The folder already has all of the studio's edits.");
}

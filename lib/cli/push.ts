import { isStudioError, StudioError } from "@/lib/base/errors";
import { differingPaths, partHashes, SYNC_FILE } from "@/lib/export/sync-state";
import { jsonFile } from "@/runtime/definition/text";
import { writeFiles } from "@/runtime/project/disk";
import { withLockfile } from "@/runtime/project/lockfile";
import { Connection, type ConnectionFlags, serverIdOf, serverPath } from "./connection";
import { readLocal, readSyncState } from "./folder";

export async function push(dir: string | undefined = ".", flags: ConnectionFlags & { force?: boolean }): Promise<void> {
  const studio = new Connection(flags);
  const { definition, warnings, lockfile } = readLocal(dir);
  for (const warning of warnings) console.error(warning);
  const [local, path] = [partHashes(definition), serverPath(definition.name)];

  const current = await studio.request("GET", path).catch((error) => {
    if (!isStudioError(error) || error.code !== "not_found") throw error;
  });
  const state = readSyncState(dir, current ? serverIdOf(current) : undefined);
  const remote = current ? partHashes(await current.json()) : {};
  const changed = differingPaths(local, remote);
  const unseen = current ? changed.filter((part) => remote[part] !== state.parts[part]) : [];
  if (unseen.length > 0 && !flags.force) {
    throw new StudioError(
      "conflict",
      `The studio has edits that this folder has not seen, in ${unseen.join(", ")}. Run \`mortise pull\` first, or pass --force to throw them away.`,
    );
  }
  // The condition covers an edit that is saved between the read above and this write.
  const condition: Record<string, string> = current
    ? { "if-match": current.headers.get("etag") ?? "" }
    : { "if-none-match": "*" };
  // The folder's lockfile may be older than the studio's, so it counts only where the folder changes the packages.
  const sent = changed.includes("package.json") ? withLockfile(definition, lockfile) : definition;
  const saved = current && changed.length === 0 ? current : await studio.request("PUT", path, sent, condition);
  writeFiles(dir, [[SYNC_FILE, jsonFile({ ...state, server: serverIdOf(saved), parts: local })]]);
  if (!current) console.log(`Created ${definition.name}.`);
  else
    console.log(
      changed.length > 0
        ? `Pushed ${changed.join(", ")} to the draft of ${definition.name}.`
        : "The studio already has all of this.",
    );
}

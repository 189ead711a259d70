import { StudioError } from "@/lib/base/errors";
import { differingPaths, OTHERS_FILE, partHashes, SYNC_FILE } from "@/lib/export/sync-state";
import { jsonFile } from "@/runtime/definition/text";
import { writeFiles } from "@/runtime/project/disk";
import { withLockfile } from "@/runtime/project/lockfile";
import { Connection, type ConnectionFlags, serverIdOf, serverPath } from "./connection";
import { isForReview, readLocal, readLocalAs, readOthers, readSyncState, shownPart } from "./folder";
import { readSettings, settingsToChange } from "./settings-file";

type PushFlags = ConnectionFlags & { force?: boolean; to?: string; dryRun?: boolean; settings?: boolean };

export async function push(dir: string | undefined = ".", flags: PushFlags): Promise<void> {
  const [studio, { to, force, dryRun }] = [new Connection(flags), flags];
  const { definition, warnings, lockfile } = readLocalAs(dir, to);
  for (const warning of warnings) console.error(warning);
  const { name } = definition;
  const [isOther, forReview] = [to !== undefined && to !== readLocal(dir).definition.name, isForReview(dir)];
  const settings = flags.settings ? readSettings(dir, name, isOther) : undefined;
  const listed = (parts: string[]): string => parts.map((part) => shownPart(part, forReview)).join(", ");

  const current = await studio.find(serverPath(name));
  const [id, draft] = [current && serverIdOf(current), await current?.json()];
  if (draft && draft.name !== name)
    console.error(`${name} is called ${draft.name} now.${isOther ? "" : " `mortise pull` takes the new name."}`);
  const state = readSyncState(dir, isOther ? undefined : id);
  const [local, remote] = [partHashes(definition), draft ? partHashes({ ...draft, name }) : {}];
  const changed = differingPaths(local, remote);
  const seen = isOther ? (readOthers(dir)[id ?? ""] ?? {}) : state.parts;
  const unseen = current ? changed.filter((part) => remote[part] !== seen[part]) : [];
  if (unseen.length > 0 && !force) {
    throw new StudioError(
      "conflict",
      `The studio has edits that this folder has not seen, in ${listed(unseen)}. Run \`mortise ${isOther ? `diff --to ${name}` : "pull"}\` first, or pass --force to throw them away.`,
    );
  }
  if (!dryRun) {
    // The condition covers an edit that is saved between the read above and this write.
    const condition: Record<string, string> = current
      ? { "if-match": current.headers.get("etag") ?? "" }
      : { "if-none-match": "*" };
    // The folder's lockfile may be older than the studio's, so it counts only where the folder changes the packages.
    const sent = changed.includes("package.json") ? withLockfile(definition, lockfile) : definition;
    const saved =
      current && changed.length === 0 ? current : await studio.request("PUT", serverPath(name), sent, condition);
    const server = serverIdOf(saved);
    if (isOther) writeFiles(dir, [[OTHERS_FILE, jsonFile({ ...readOthers(dir), [server ?? ""]: local })]]);
    else writeFiles(dir, [[SYNC_FILE, jsonFile({ ...state, server, parts: local })]]);
  }
  if (!current) console.log(`${dryRun ? "Would create" : "Created"} ${name}.`);
  else if (changed.length === 0) console.log("The studio already has all of this.");
  else console.log(`${dryRun ? "Would push" : "Pushed"} ${listed(changed)} to the draft of ${name}.`);

  if (!settings) return;
  const patch = dryRun && !current ? settings : await settingsToChange(studio, name, settings);
  if (!dryRun && Object.keys(patch).length > 0) await studio.request("PATCH", `${serverPath(name)}/settings`, patch);
  for (const [key, value] of Object.entries(patch))
    console.log(`${dryRun ? "Would set" : "Set"} ${key} to ${JSON.stringify(value)}.`);
}

import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { reviewFiles } from "@/lib/export/contents";
import { SYNC_FILE, type SyncState } from "@/lib/export/sync-state";
import { defaultIdentity, type PackageIdentity } from "@/runtime/definition/package-identity";
import { jsonFile } from "@/runtime/definition/text";
import { writeFiles } from "@/runtime/project/disk";
import { isLitter, LOCKFILE } from "@/runtime/project/layout";
import { isForReview, readLocal, readSyncState } from "./folder";
import { checkRoomForItems, generatedToTake, readPackage, takeFiles, takeRuntime, writeItems } from "./project-files";

/** Removes runtime/ if it has no file left, and otherwise gives one that it has. */
function removeRuntime(dir: string): string | undefined {
  const folder = join(dir, "runtime");
  if (!existsSync(folder)) return undefined;
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  const kept = entries.find(
    (entry) =>
      !entry.isDirectory() && !isLitter(join(entry.parentPath.slice(folder.length), entry.name).replaceAll("\\", "/")),
  );
  if (!kept) rmSync(folder, { recursive: true });
  return kept && join(kept.parentPath, kept.name);
}

/** It needs no studio, and keeps edits that were not pushed. */
export async function convert(dir: string | undefined = "."): Promise<void> {
  const [{ definition, lockfile }, state] = [readLocal(dir), readSyncState(dir)];
  if (isForReview(dir)) return console.log("This folder has the layout for review already.");
  checkRoomForItems(dir);
  const { workspaces, scripts, devDependencies, ...own } = readPackage(dir) ?? {};
  const { name, version } = { ...defaultIdentity(definition), ...own } as PackageIdentity;
  const files = new Map(
    Object.entries(await reviewFiles(definition, { name, version }, lockfile && jsonFile(lockfile))),
  );
  const { generated }: SyncState = JSON.parse(String(files.get(SYNC_FILE)));
  const wanted = JSON.parse(String(files.get("package.json")));

  writeItems(dir, definition);
  takeRuntime(dir, files);
  takeFiles(dir, generatedToTake(dir, state.generated, generated, false), files);
  const others = Array.isArray(workspaces) ? workspaces.filter((each) => each !== "runtime") : [];
  const converted = Object.entries({ ...wanted.scripts, ...(scripts as object) }).map(([key, script]) => [
    key,
    String(script)
      .replace("tsx runtime/project/build.ts", wanted.scripts.build)
      .replace(
        /tsx --test runtime\/project\/smoke\.ts( runtime\/project\/saved-tests\.ts)?/,
        wanted.scripts.test.replace("npm run build && ", ""),
      ),
  ]);
  const manifest = {
    ...own,
    scripts: Object.fromEntries(converted),
    ...(others.length > 0 && { workspaces: others }),
    devDependencies: { ...(devDependencies as object), ...wanted.devDependencies },
  };
  writeFiles(dir, [
    ["package.json", jsonFile(manifest)],
    [SYNC_FILE, jsonFile({ ...state, generated })],
  ]);
  const edited = removeRuntime(dir);
  console.log(`Converted ${definition.name}. Run \`npm install\`, which also updates ${LOCKFILE}.`);
  if (edited) console.error(`runtime/ is no longer used. It was kept, since ${edited} is not as the studio wrote it.`);
  if (existsSync(join(dir, ".gitignore")) && /^\*\.tgz\r?$/m.test(readFileSync(join(dir, ".gitignore"), "utf8")))
    console.error("In .gitignore, change *.tgz to /*.tgz, or git will leave out the runtime.");
}

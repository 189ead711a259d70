import { findTooDeep, isObject, type JsonObject, own } from "../definition/json";
import { packageVersionFault } from "../definition/package-identity";
import { type Definition, LOCKFILE_KEY } from "../definition/types";

const NAME = String.raw`(@[\w~-][\w.~-]*/)?[\w~-][\w.~-]*`;
const FOLDER = new RegExp(`^node_modules/${NAME}(/node_modules/${NAME})*$`);
/** npm's own entries are shallower than this. */
const MOST_NESTED = 6;
const EDGES = ["dependencies", "optionalDependencies", "peerDependencies"];

const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {});

/** The folder in which a package at `from` finds `name`, looking upwards as Node does. */
function folderOf(packages: JsonObject, from: string, name: string): string | undefined {
  const folder = `${from && `${from}/`}node_modules/${name}`;
  if (own(packages, folder) !== undefined) return folder;
  return from ? folderOf(packages, from.slice(0, Math.max(0, from.lastIndexOf("/node_modules/"))), name) : undefined;
}

/** Only the project itself may ask for a package under another name. In a package's entry, that could put any code in any place. */
function isFaithful(entry: JsonObject, name: string, range: string): boolean {
  const isAliased = EDGES.some((edge) =>
    Object.values(objectOf(entry[edge])).some((each) => /^npm:/i.test(String(each))),
  );
  const isNamed = entry.name === undefined || `${range}@`.startsWith(`npm:${entry.name}@`) || entry.name === name;
  return isNamed && !isAliased && !entry.link && !packageVersionFault(String(entry.version));
}

/**
 * What a package-lock.json pins for its project's own dependencies, or undefined if that is nothing. The file may come from
 * anyone, so it keeps no address and no link: every package is then fetched by its name and version from the registry.
 */
export function portableLockfile(lockfile: unknown): JsonObject | undefined {
  const packages = objectOf(objectOf(lockfile).packages);
  if (findTooDeep(packages, MOST_NESTED)) return undefined;
  const root = { name: "server", dependencies: objectOf(objectOf(packages[""]).dependencies) };
  const kept = new Map<string, JsonObject>([["", root]]);
  for (const [from, entry] of kept) {
    for (const [name, range] of EDGES.flatMap((edge) => Object.entries(objectOf(entry[edge])))) {
      const folder = folderOf(packages, from, name);
      if (folder === undefined || kept.has(folder) || !FOLDER.test(folder)) continue;
      const { resolved: _resolved, ...pinned } = objectOf(packages[folder]);
      if (isFaithful(pinned, name, String(range))) kept.set(folder, pinned);
    }
  }
  if (kept.size === 1) return undefined;
  const inOrder = Object.keys(packages).filter((folder) => kept.has(folder));
  return {
    name: "server",
    lockfileVersion: 3,
    requires: true,
    packages: Object.fromEntries(inOrder.map((folder) => [folder, kept.get(folder)])),
  };
}

export function withLockfile(definition: Definition, lockfile: unknown): Definition {
  const pinned = Object.keys(definition.dependencies ?? {}).length > 0 && portableLockfile(lockfile);
  return pinned ? Object.assign({ ...definition }, { [LOCKFILE_KEY]: pinned }) : definition;
}

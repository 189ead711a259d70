import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { NATIVE_REASON } from "@/runtime/bundle/packages";
import { dependencyNameFault } from "@/runtime/definition/package-identity";

export interface LockedPackage {
  version?: string;
  optional?: boolean;
  cpu?: string[];
  dependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
}

/** package-lock.json. A key is a package's folder, and "" is the project itself. */
export interface Lockfile {
  packages: Record<string, LockedPackage>;
}

/** A range, a tag, or either under an alias. npm would read anything else as a repository, a path or a URL. */
export function dependencyFault(name: string, range: string): string | undefined {
  const wanted = range.replace(/^npm:(@[\w.~-]+\/)?[\w.~-]+(@|$)/, "");
  if (/^(?!\.)[\w .^~<>=|*+-]{0,200}$/.test(wanted) && !/\.(tgz|tar|gz)$/i.test(wanted))
    return dependencyNameFault(name);
  return `${name} has the range "${range}". Packages come only from the registry, so give a version such as ^1.2.0.`;
}

async function hasMachineCode(dir: string, folder: string, { packages }: Lockfile): Promise<boolean> {
  // The usual way to ship machine code is an optional package for each processor.
  const companions = Object.keys(packages[folder]?.optionalDependencies ?? {});
  if (companions.some((name) => (packages[`${folder}/node_modules/${name}`] ?? packages[`node_modules/${name}`])?.cpu))
    return true;
  const files = await readdir(join(dir, folder), { recursive: true });
  return files.some((file) => file === "binding.gyp" || (file.endsWith(".node") && !file.includes("node_modules/")));
}

/** Why an installed tree cannot run, if it needs machine code. An optional accelerator is no obstacle. */
export async function nativeFault(dir: string, lockfile: Lockfile): Promise<string | undefined> {
  for (const [folder, { optional }] of Object.entries(lockfile.packages)) {
    if (folder === "" || optional || !(await hasMachineCode(dir, folder, lockfile))) continue;
    const name = folder.replace(/^.*node_modules\//, "");
    const subject = Object.hasOwn(lockfile.packages[""]?.dependencies ?? {}, name)
      ? name
      : `${name}, which another package needs,`;
    return `${subject} is a native module, so it cannot be used. ${NATIVE_REASON} Choose a package in JavaScript or WebAssembly.`;
  }
  return undefined;
}

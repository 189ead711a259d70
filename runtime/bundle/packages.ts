import { readFile, realpath } from "node:fs/promises";
import { extname, isAbsolute, join, resolve, sep } from "node:path";
import type { Loader, OnLoadResult, OnResolveArgs, OnResolveResult, PluginBuild } from "esbuild";
import { loadable } from "./source-text";

/** Where a definition's dependencies are installed. */
export interface Installed {
  /** The real path of the folder that holds node_modules. */
  dir: string;
  /** In a studio, nothing outside node_modules may be read. An exported project is built on its owner's own machine. */
  confined: boolean;
}

export const NATIVE_REASON = "Machine code could leave the sandbox, and would tie an export to one platform.";

export const NOT_ITS_OWN = "It imports a file that it does not have.";

/** Marks a look-up of our own, which the plugin must let through. */
export const OWN_LOOKUP = Symbol("own look-up");

/** One answer for a file that is missing and for one that is the host's, so that neither can be told from the other. */
const missing = (specifier: string): OnResolveResult => ({
  errors: [{ text: `Cannot import "${specifier}": no installed package provides it.` }],
});

export function isReadable({ dir, confined }: Installed, path: string): boolean {
  return !confined || path.startsWith(join(dir, "node_modules") + sep);
}

/** An import of a package, or one that a package makes. */
export async function resolveInPackages(
  build: PluginBuild,
  installed: Installed,
  { path, kind, namespace, resolveDir }: OnResolveArgs,
): Promise<OnResolveResult | undefined> {
  const byPackage = namespace === "file";
  if (path.startsWith(".") || isAbsolute(path))
    return isReadable(installed, resolve(resolveDir, path)) ? undefined : missing(path);
  const options = {
    kind,
    namespace: "file",
    resolveDir: byPackage ? resolveDir : installed.dir,
    pluginData: OWN_LOOKUP,
  };
  const found = await build.resolve(path, options);
  if (found.namespace === "file" && isReadable(installed, found.path))
    return { path: found.path, sideEffects: found.sideEffects };
  // Packages ask for optional companions in code that seldom runs. It fails then, as it would on Node.
  return byPackage && kind !== "import-statement" ? { path, external: true } : missing(path);
}

export async function loadFromPackage(
  installed: Installed | undefined,
  path: string,
  loader?: Loader,
): Promise<OnLoadResult> {
  // esbuild follows links before it asks, except in a glob import.
  if (!installed || !isReadable(installed, await realpath(path).catch(() => "")))
    return { errors: [{ text: NOT_ITS_OWN }] };
  if (path.endsWith(".node")) return { errors: [{ text: `This loads a native module. ${NATIVE_REASON}` }] };
  // An import whose path is put together at run time takes in a whole folder.
  if (/\.d\.[cm]?ts$|\.map$/.test(path)) return { contents: "", loader: "empty" };
  return loadable(path, await readFile(path, "utf8"), loader ?? (extname(path) === "" ? "js" : "text"));
}

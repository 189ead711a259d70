import { isBuiltin } from "node:module";
import type { OnResolveResult, Plugin } from "esbuild";
import { importedFile } from "../definition/imports";
import { own } from "../definition/json";
import { dependencyNameFault, packageOf } from "../definition/package-identity";
import { BUNDLE_INTERFACE, type BuildError, describeBuildError } from "./interface";
import { type Installed, loadFromPackage, OWN_LOOKUP, resolveInPackages } from "./packages";
import { loadable } from "./source-text";

/** esbuild namespaces: the author's files, and one generated module for each handler that takes its default export. */
export const SOURCE = "src";
export const HANDLER = "handler";
export const ENTRY = "entry";

export interface Sources {
  files: Readonly<Record<string, string>>;
  handlers: readonly string[];
  /** Files that failed to build. Each is replaced by a module that throws its error. */
  broken: ReadonlyMap<string, BuildError>;
  /** The npm packages that the definition declares. */
  dependencies: readonly string[];
  /** Where those are installed, or why they could not be. */
  installed: Installed | string | undefined;
}

/**
 * The modules that list the handlers, by path. esbuild resolves one module's imports in turn, each with a trip to this
 * process, so the list is split into groups that it can work on side by side.
 */
function entryModules(handlers: readonly string[]): Map<string, string> {
  const loaders = handlers.map(
    (file) => `[${JSON.stringify(file)}, () => import(${JSON.stringify(`${HANDLER}:${file}`)})]`,
  );
  const size = Math.ceil(Math.sqrt(loaders.length));
  const groups = new Map<string, string>();
  while (loaders.length > 0)
    groups.set(`handlers${groups.size}`, `export default [${loaders.splice(0, size).join(",\n")}];`);
  const names = [...groups.keys()];
  const root = [
    ...names.map((name) => `import ${name} from "${name}";`),
    `export const bundleInterface = ${BUNDLE_INTERFACE};`,
    `export const handlers = new Map([${names.join(", ")}].flat());`,
  ];
  return groups.set("bundle", root.join("\n"));
}

/** A statement that throws the error, with its place. */
export function throwing(error: BuildError): string {
  const { file, line, column } = error;
  const details = JSON.stringify({ name: "BuildError", location: { file, line, column } });
  return `throw Object.assign(new Error(${JSON.stringify(describeBuildError(error))}), ${details});`;
}

export const isDeclared = ({ dependencies }: Sources, specifier: string): boolean =>
  dependencies.includes(packageOf(specifier)) && !dependencyNameFault(packageOf(specifier));

export function resolveImport(
  { files, dependencies, installed }: Sources,
  specifier: string,
  importer: string,
): OnResolveResult {
  if (isBuiltin(specifier)) return { path: `node:${specifier.replace(/^node:/, "")}`, external: true };
  if (/^\.\.?(\/|$)/.test(specifier)) {
    const path = importedFile(importer, specifier, (file) => own(files, file) !== undefined);
    if (path) return { path, namespace: SOURCE };
    return { errors: [{ text: `Cannot import "${specifier}": this server has no such file.` }] };
  }
  const refuse = (reason: string): OnResolveResult => ({
    errors: [{ text: `Cannot import "${specifier}": ${reason}.` }],
  });
  if (specifier === "mortise") return refuse("it holds only types, so write: import type { … }");
  if (typeof installed === "string" && dependencies.includes(packageOf(specifier)))
    return refuse(installed.replace(/\.$/, ""));
  if (dependencyNameFault(packageOf(specifier)))
    return refuse("a handler can import this server's files by a relative path, its packages, and node: modules");
  const { errors } = refuse(`${packageOf(specifier)} is not among this server's dependencies`);
  return { errors: errors?.map((error) => ({ ...error, detail: packageOf(specifier) })) };
}

/** Serves the definition's files to esbuild from memory and its packages from disk, and refuses everything else. */
export function sourcesPlugin(sources: Sources): Plugin {
  const { files, handlers, broken } = sources;
  const installed = typeof sources.installed === "object" ? sources.installed : undefined;
  const entries = entryModules(handlers);
  return {
    name: "mortise",
    setup(build) {
      build.onResolve({ filter: /.*/ }, (args) => {
        const { kind, namespace, path, importer, pluginData } = args;
        if (pluginData === OWN_LOOKUP) return undefined;
        if (kind === "entry-point") return { path: "bundle", namespace: ENTRY };
        if (namespace === ENTRY) {
          if (entries.has(path)) return { path, namespace };
          const file = path.slice(HANDLER.length + 1);
          // Each module costs two trips to esbuild, so a file that plainly has a default export goes without the check.
          return { path: file, namespace: /^export default /m.test(own(files, file) ?? "") ? SOURCE : HANDLER };
        }
        if (namespace === HANDLER) return { path: importer, namespace: SOURCE };
        if (installed && !isBuiltin(path) && (namespace === "file" || isDeclared(sources, path)))
          return resolveInPackages(build, installed, args);
        return resolveImport(sources, path, importer);
      });
      // With no namespace given this sees every load, also those of a glob import, which skips onResolve.
      build.onLoad({ filter: /.*/ }, ({ namespace, path }) => {
        if (namespace === ENTRY) return { contents: entries.get(path) };
        const error = broken.get(`${namespace}:${path}`);
        // As CommonJS it satisfies any named import.
        if (error) return { contents: `module.exports = {};\n${throwing(error)}` };
        if (namespace === HANDLER) return { contents: 'export { default } from "./file";' };
        if (namespace !== SOURCE) return loadFromPackage(namespace === "file" ? installed : undefined, path);
        const source = own(files, path);
        if (source === undefined) return { errors: [{ text: `The handler's file ${path} does not exist.` }] };
        return loadable(path, source);
      });
    },
  };
}

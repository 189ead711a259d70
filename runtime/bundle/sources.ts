import { isBuiltin } from "node:module";
import { posix } from "node:path";
import type { Loader, OnResolveResult, Plugin } from "esbuild";
import { own } from "../definition/json";
import { BUNDLE_INTERFACE, type BuildError, describeBuildError } from "./interface";

/** esbuild namespaces: the author's files, and one generated module for each handler that takes its default export. */
export const SOURCE = "src";
export const HANDLER = "handler";
export const ENTRY = "entry";

const LOADERS: Record<string, Loader> = {
  ".ts": "ts",
  ".mts": "ts",
  ".cts": "ts",
  ".js": "js",
  ".mjs": "js",
  ".cjs": "js",
  ".json": "json",
};

export interface Sources {
  files: Readonly<Record<string, string>>;
  handlers: readonly string[];
  /** Files that failed to build. Each is replaced by a module that throws its error. */
  broken: ReadonlyMap<string, BuildError>;
  /** The npm packages that the definition declares. */
  dependencies: readonly string[];
  /** Where those are installed. Only an exported project gives one: it is built on its owner's own machine. */
  projectDir: string | undefined;
}

function entryModule(handlers: readonly string[]): string {
  const loaders = handlers.map(
    (file) => `[${JSON.stringify(file)}, () => import(${JSON.stringify(`${HANDLER}:${file}`)})]`,
  );
  return `export const bundleInterface = ${BUNDLE_INTERFACE};\nexport const handlers = new Map([${loaders.join(",\n")}]);`;
}

function throwingModule(error: BuildError): string {
  const { file, line, column } = error;
  const details = JSON.stringify({ name: "BuildError", location: { file, line, column } });
  // As CommonJS it satisfies any named import.
  return `module.exports = {};\nthrow Object.assign(new Error(${JSON.stringify(describeBuildError(error))}), ${details});`;
}

/**
 * esbuild reads the file that a sourceMappingURL comment names, and the files that an inline map lists, with no
 * plugin asked. The escape means the same in a string or a name, and nothing in a comment.
 */
function withoutSourceMaps(source: string): string {
  return source.replaceAll("sourceMappingURL", "sourceMappingUR\\u004c");
}

function packageOf(specifier: string): string {
  return /^(@[^/]+\/)?[^/]*/.exec(specifier)?.[0] ?? specifier;
}

function resolveImport(
  { files, dependencies, projectDir }: Sources,
  specifier: string,
  importer: string,
): OnResolveResult {
  if (isBuiltin(specifier)) return { path: `node:${specifier.replace(/^node:/, "")}`, external: true };
  if (/^\.\.?(\/|$)/.test(specifier)) {
    const base = posix.join(posix.dirname(importer), specifier).replace(/\/$/, "");
    const index = posix.join(base, "index");
    const candidates = [base, base.replace(/js$/, "ts"), `${base}.ts`, `${base}.js`, `${base}.json`];
    const path = [...candidates, `${index}.ts`, `${index}.js`].find((file) => own(files, file) !== undefined);
    if (path) return { path, namespace: SOURCE };
    return { errors: [{ text: `Cannot import "${specifier}": this server has no such file.` }] };
  }
  const refuse = (reason: string): OnResolveResult => ({
    errors: [{ text: `Cannot import "${specifier}": ${reason}.` }],
  });
  if (specifier === "mortise") return refuse("it holds only types, so write: import type { … }");
  if (projectDir) return refuse("it is not among the dependencies in package.json");
  return refuse(
    dependencies.includes(packageOf(specifier))
      ? "this studio does not install npm packages, though an exported project does"
      : "a handler can import this server's files by a relative path, and node: modules",
  );
}

/** Serves the definition's files to esbuild from memory, and refuses everything else. */
export function sourcesPlugin(sources: Sources): Plugin {
  const { files, handlers, broken, dependencies, projectDir } = sources;
  return {
    name: "mortise",
    setup(build) {
      build.onResolve({ filter: /.*/ }, ({ kind, namespace, path, importer }) => {
        if (kind === "entry-point") return { path: "bundle", namespace: ENTRY };
        if (namespace === ENTRY) return { path: path.slice(HANDLER.length + 1), namespace: HANDLER };
        if (namespace === HANDLER) return { path: importer, namespace: SOURCE };
        if (projectDir && !isBuiltin(path)) {
          if (namespace === "file") return undefined;
          if (dependencies.includes(packageOf(path)))
            return build.resolve(path, { kind, namespace: "file", resolveDir: projectDir });
        }
        return resolveImport(sources, path, importer);
      });
      // With no namespace given this sees every load, also those of a glob import, which skips onResolve.
      build.onLoad({ filter: /.*/ }, ({ namespace, path }) => {
        if (namespace === ENTRY) return { contents: entryModule(handlers) };
        if (projectDir && namespace === "file") return undefined;
        if (namespace !== SOURCE && namespace !== HANDLER) return { errors: [{ text: "Host files are refused." }] };
        const error = broken.get(`${namespace}:${path}`);
        if (error) return { contents: throwingModule(error) };
        if (namespace === HANDLER) return { contents: 'export { default } from "./file";' };
        const source = own(files, path);
        if (source === undefined) return { errors: [{ text: `The handler's file ${path} does not exist.` }] };
        const loader = LOADERS[posix.extname(path)] ?? "text";
        return { contents: loader === "text" ? source : withoutSourceMaps(source), loader };
      });
    },
  };
}

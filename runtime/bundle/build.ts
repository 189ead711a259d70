import { realpathSync } from "node:fs";
import { join } from "node:path";
import { type BuildFailure, context, type Message } from "esbuild";
import { limits } from "../definition/limits";
import { type Definition, handlerFiles } from "../definition/types";
import type { BuildError } from "./interface";
import { isReadable, NOT_ITS_OWN } from "./packages";
import { COMMONJS_SUPPORT } from "./portable";
import { HANDLER, SOURCE, type Sources, sourcesPlugin } from "./sources";

export interface Bundle {
  code: string;
  sourceMap: string;
  /** The files of npm packages that went in, relative to the project. */
  packageFiles: string[];
  /** A handler that needs a file named here throws that error when it is called. The others run. */
  errors: BuildError[];
}

async function compile(sources: Sources, deadline: AbortSignal): Promise<Omit<Bundle, "errors">> {
  const mayRequire =
    sources.dependencies.length > 0 || Object.values(sources.files).some((source) => /\brequire\b/.test(source));
  const dir = typeof sources.installed === "object" ? sources.installed.dir : undefined;
  const builder = await context({
    entryPoints: ["bundle"],
    outfile: "bundle.js",
    absWorkingDir: dir ?? "/",
    metafile: dir !== undefined,
    write: false,
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    charset: "utf8",
    sourcemap: "external",
    sourcesContent: false,
    tsconfigRaw: {},
    logLevel: "silent",
    plugins: [sourcesPlugin(sources)],
    // Loading node:module slows a sandbox's start, so only bundles that may need it pay.
    ...(mayRequire && COMMONJS_SUPPORT),
  });
  const cancel = (): void => void builder.cancel();
  deadline.addEventListener("abort", cancel);
  try {
    // Cancelling does nothing before a build has begun.
    deadline.throwIfAborted();
    const { outputFiles, metafile } = await builder.rebuild();
    deadline.throwIfAborted();
    const text = (suffix: string): string => outputFiles.find(({ path }) => path.endsWith(suffix))?.text ?? "";
    const packageFiles = Object.keys(metafile?.inputs ?? {}).filter((path) => path.includes("node_modules/"));
    return { code: text(".js"), sourceMap: text(".map"), packageFiles };
  } finally {
    deadline.removeEventListener("abort", cancel);
    await builder.dispose();
  }
}

/** Returns the module to replace, and the error as the author should read it. */
function locate(
  { text, location, detail }: Message,
  { installed }: Sources,
): [module: string, error: BuildError] | undefined {
  if (typeof installed === "object" && location?.file.startsWith("node_modules/")) {
    const { file, line, column } = location;
    // esbuild's own words may say what lies outside, or quote a file there that a link led it to.
    if (!isReadable(installed, realpathSync(join(installed.dir, file)))) return undefined;
    const message = text.startsWith("Could not resolve") ? NOT_ITS_OWN : text;
    return [`file:${join(installed.dir, file)}`, { file, line, column: column + 1, message }];
  }
  const [, namespace, file] = /^(\w+):(.*?)(?: with \{.*\})?$/s.exec(location?.file ?? "") ?? [];
  if (!location || file === undefined || (namespace !== SOURCE && namespace !== HANDLER)) return undefined;
  if (namespace === HANDLER) {
    const message = text.startsWith("No matching export")
      ? "A handler's file needs a default export: export default (args, ctx) => …"
      : text;
    return [`${HANDLER}:${file}`, { file, line: 1, column: 1, message }];
  }
  const message = /^Could not resolve (import|require)\(/.test(text)
    ? "An import needs a fixed path. One that is put together at run time cannot be bundled."
    : text.replaceAll(`"${SOURCE}:`, '"');
  // esbuild counts columns in bytes.
  const column = Buffer.from(location.lineText).subarray(0, location.column).toString().length + 1;
  return [
    `${SOURCE}:${file}`,
    { file, line: location.line, column, message, ...(typeof detail === "string" && { missingPackage: detail }) },
  ];
}

/** Bundles the author's code. None of it runs here, and no file of this machine is read but the installed packages. */
export async function buildBundle(definition: Definition, installed?: Sources["installed"]): Promise<Bundle> {
  const broken = new Map<string, BuildError>();
  const sources: Sources = {
    files: definition.files ?? {},
    handlers: handlerFiles(definition),
    broken,
    dependencies: Object.keys(definition.dependencies ?? {}),
    installed,
  };
  const errors: BuildError[] = [];
  const deadline = AbortSignal.timeout(limits.buildMs);
  // esbuild gives no output once anything fails, so each round replaces the files that failed and tries again.
  for (;;) {
    try {
      return { ...(await compile(sources, deadline)), errors };
    } catch (failure) {
      if (deadline.aborted) throw new Error(`The build took longer than the limit of ${limits.buildMs / 1000} s.`);
      const located = ((failure as BuildFailure).errors ?? [])
        .map((error) => locate(error, sources))
        .filter((found) => found !== undefined);
      const fresh = located.filter(([module]) => !broken.has(module));
      // esbuild's message could quote a file of the host, such as a package.json in a folder above.
      if (fresh.length === 0)
        throw typeof installed === "object" && installed.confined ? new Error("A package cannot be bundled.") : failure;
      for (const [module, error] of fresh) {
        // Once for a package's file, since a glob import fails once for every file that it finds.
        if (!(module.startsWith("file:") && broken.has(module))) errors.push(error);
        if (!broken.has(module)) broken.set(module, error);
      }
    }
  }
}

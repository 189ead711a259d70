import { type BuildFailure, context } from "esbuild";
import { limits } from "../definition/limits";
import { type Definition, handlerFiles } from "../definition/types";
import { buildViews } from "../views/build-views";
import { toolsWithViews } from "../views/served-views";
import type { ViewKit } from "../views/view-kit";
import type { BuildError } from "./interface";
import { locate } from "./locate";
import { COMMONJS_SUPPORT } from "./portable";
import { type Sources, sourcesPlugin } from "./sources";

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

/** Bundles the author's code. None of it runs here, and no file of this machine is read but the installed packages. */
export async function buildBundle(
  definition: Definition,
  installed?: Sources["installed"],
  viewKit?: () => Promise<ViewKit>,
): Promise<Bundle> {
  const broken = new Map<string, BuildError>();
  const own: Sources = {
    files: definition.files ?? {},
    handlers: handlerFiles(definition),
    broken,
    dependencies: Object.keys(definition.dependencies ?? {}),
    installed,
  };
  const deadline = AbortSignal.timeout(limits.buildMs);
  const views =
    viewKit && toolsWithViews(definition).length > 0 ? await buildViews(definition, own, await viewKit()) : undefined;
  const { modules = {}, errors = [], packageFiles = [] } = views ?? {};
  const sources = views
    ? { ...own, files: { ...own.files, ...modules }, handlers: [...own.handlers, ...Object.keys(modules)] }
    : own;
  // esbuild gives no output once anything fails, so each round replaces the files that failed and tries again.
  for (;;) {
    try {
      const bundle = await compile(sources, deadline);
      return { ...bundle, packageFiles: [...bundle.packageFiles, ...packageFiles], errors };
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

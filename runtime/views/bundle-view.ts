import { readFile, realpath } from "node:fs/promises";
import { type BuildFailure, build, type Plugin } from "esbuild";
import type { BuildError } from "../bundle/interface";
import { locate } from "../bundle/locate";
import { isReadable, loadFromPackage, OWN_LOOKUP, resolveInPackages } from "../bundle/packages";
import { loadable } from "../bundle/source-text";
import { ENTRY, isDeclared, resolveImport, SOURCE, type Sources } from "../bundle/sources";
import { own } from "../definition/json";

const BROWSER_LOADERS = { ".tsx": "tsx", ".jsx": "jsx", ".css": "css" } as const;
const ASSET = /\.(png|jpe?g|gif|webp|svg|woff2?|ttf)$/i;
const REACT_PACKAGES = ["react", "react-dom"];

const MOUNT = `import { createElement } from "react";
import { createRoot } from "react-dom/client";
import View from "view";
const root = createRoot(document.getElementById("root"), { onUncaughtError: mortise.showError });
mortise.onResult((props) => root.render(createElement(View, props)));`;

/** As for handlers, it reads the definition's files and its installed packages, and nothing else. */
function viewPlugin(sources: Sources, file: string, entry: string): Plugin {
  const installed = typeof sources.installed === "object" ? sources.installed : undefined;
  return {
    name: "mortise-view",
    setup(builder) {
      builder.onResolve({ filter: /.*/ }, (args) => {
        const { kind, namespace, path, importer, pluginData } = args;
        if (pluginData === OWN_LOOKUP) return undefined;
        if (kind === "entry-point") return { path: "view", namespace: ENTRY };
        if (namespace === ENTRY && path === "view") return { path: file, namespace: SOURCE };
        if ((kind === "url-token" || kind === "import-rule") && /^(https?:|data:|#)/.test(path))
          return { path, external: true };
        if (installed && (namespace === "file" || isDeclared(sources, path)))
          return resolveInPackages(builder, installed, args);
        const found = resolveImport(sources, path, importer);
        return found.external ? { errors: [{ text: `Cannot import "${path}": a view runs in a browser.` }] } : found;
      });
      builder.onLoad({ filter: /.*/ }, async ({ namespace, path }) => {
        if (namespace === ENTRY) return { contents: entry };
        const loader = own(BROWSER_LOADERS, /\.\w+$/.exec(path)?.[0] ?? "");
        if (namespace === SOURCE)
          return loadable(path, own(sources.files, path) ?? "", ASSET.test(path) ? "dataurl" : loader);
        const isOwn = namespace === "file" && installed && isReadable(installed, await realpath(path).catch(() => ""));
        if (isOwn && ASSET.test(path)) return { contents: await readFile(path), loader: "dataurl" };
        return loadFromPackage(isOwn ? installed : undefined, path, loader);
      });
    },
  };
}

export interface BundledView {
  js: string;
  css: string;
  packageFiles: string[];
}

/** A file that has a default export is a React component, which is drawn with each result. Any other is a plain script. */
export async function bundleView(sources: Sources, file: string): Promise<BundledView | BuildError[]> {
  const isComponent = /^\s*export\s+(default\b|\{[^}]*\bas\s+default\b)/m.test(own(sources.files, file) ?? "");
  const at = { file, line: 1, column: 1 };
  const lacking = isComponent ? REACT_PACKAGES.filter((name) => !sources.dependencies.includes(name)) : [];
  if (lacking.length > 0)
    return lacking.map((name) => ({
      ...at,
      message: `This view needs ${name} among the server's packages.`,
      missingPackage: name,
    }));
  const dir = typeof sources.installed === "object" ? sources.installed.dir : undefined;
  try {
    const { outputFiles, metafile } = await build({
      entryPoints: ["view"],
      outfile: "view.js",
      absWorkingDir: dir ?? "/",
      write: false,
      metafile: true,
      bundle: true,
      minify: true,
      platform: "browser",
      target: "es2022",
      format: "esm",
      jsx: "automatic",
      define: { "process.env.NODE_ENV": '"production"' },
      tsconfigRaw: {},
      logLevel: "silent",
      plugins: [viewPlugin(sources, file, isComponent ? MOUNT : 'import "view";')],
    });
    const text = (suffix: string): string => outputFiles.find(({ path }) => path.endsWith(suffix))?.text ?? "";
    const packageFiles = Object.keys(metafile.inputs).filter((path) => path.includes("node_modules/"));
    // The wrapper lets the code await at its top level.
    return {
      js: `(async()=>{"use strict";${text(".js")}\n})().catch(mortise.showError)`,
      css: text(".css"),
      packageFiles,
    };
  } catch (failure) {
    const errors = ((failure as BuildFailure).errors ?? []).flatMap((error) => locate(error, sources)?.[1] ?? []);
    // esbuild's own message could quote a file of the host.
    const reason = typeof sources.installed === "string" ? `: ${sources.installed}` : ".";
    return errors.length > 0 ? errors : [{ ...at, message: `This view cannot be bundled${reason}` }];
  }
}

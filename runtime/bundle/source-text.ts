import { extname } from "node:path";
import type { Loader, OnLoadResult } from "esbuild";

const LOADERS: Record<string, Loader> = {
  ".ts": "ts",
  ".mts": "ts",
  ".cts": "ts",
  ".js": "js",
  ".mjs": "js",
  ".cjs": "js",
  ".json": "json",
};

/**
 * A file as esbuild may be given it. esbuild reads the file that a sourceMappingURL comment names, and the files that an
 * inline map lists, with no plugin asked. The escape means the same in a string or a name, and nothing in a comment.
 */
export function loadable(path: string, source: string, fallback: Loader = "text"): OnLoadResult {
  const loader = LOADERS[extname(path)] ?? fallback;
  return {
    loader,
    contents: loader === "text" ? source : source.replaceAll("sourceMappingURL", "sourceMappingUR\\u004c"),
  };
}

import { copyFileSync, rmSync } from "node:fs";
import { type BuildOptions, build } from "esbuild";
import { run } from "./ensure.mjs";

/** The `mortise` command and the studio's server. */
export const serverBundle: BuildOptions = {
  entryPoints: { cli: "lib/cli/main.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  packages: "external",
  banner: { js: "#!/usr/bin/env node" },
  logLevel: "warning",
};

export const sandboxBundle: BuildOptions = {
  entryPoints: { sandbox: "runtime/entries/sandbox/main.ts" },
  outdir: "dist",
  bundle: true,
  format: "esm",
  // The SDK's browser build leaves out Ajv, which the runtime does not use.
  platform: "browser",
  external: ["node:*"],
  minifySyntax: true,
  minifyWhitespace: true,
  logLevel: "warning",
};

export function generatePrismaClient(): void {
  // Naming any executable stops Prisma from downloading a schema engine that `generate` never runs.
  Object.assign(process.env, { PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: "1" });
  run(process.execPath, ["node_modules/prisma/build/index.js", "generate", "--no-hints"]);
}

/** Served from public/. Next's own bundler is many times slower at Monaco, and breaks one of its workers. */
export async function buildMonaco(): Promise<void> {
  rmSync("public/monaco", { recursive: true, force: true });
  const shared: BuildOptions = { outdir: "public/monaco", bundle: true, minify: true, logLevel: "error" };
  await build({
    ...shared,
    entryPoints: { editor: "monaco-editor" },
    format: "esm",
    splitting: true,
    loader: { ".ttf": "file" },
  });
  await build({
    ...shared,
    entryPoints: {
      "editor.worker": "monaco-editor/editor/editor.worker.js",
      "ts.worker": "monaco-editor/languages/features/typescript/ts.worker.js",
      "json.worker": "monaco-editor/languages/features/json/json.worker.js",
    },
  });
  copyFileSync("runtime/definition/authoring.ts", "public/monaco/authoring.txt");
}

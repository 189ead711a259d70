import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type BuildOptions, build } from "esbuild";
import type { ExportKit } from "@/lib/export/kit";
import packageJson from "@/package.json" with { type: "json" };
import { bundleDrivers } from "@/runtime/project/bundle-drivers";
import { bundleMcpDriver, bundleRuntime } from "@/runtime/project/bundle-runtime";
import { noticesFile, packageNotices, runtimeNotice } from "@/runtime/project/notices";
import { bundleViewKit } from "@/runtime/views/view-kit";
import { run } from "./ensure.mjs";
import { schemaFor } from "./schema";

/** Bundled CommonJS code expects it. */
const REQUIRE =
  'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);';

/** The `mortise` command and the studio's server. */
const server: BuildOptions = {
  entryPoints: {
    cli: "lib/cli/main.ts",
    "openapi-worker": "lib/import/openapi/worker.ts",
    "export-worker": "lib/export/worker.ts",
    "prisma-thread": "lib/db/prisma-thread.ts",
    "call-writer": "lib/db/call-writer.ts",
  },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  // The rest are bundled, since loading their thousands of files one by one would be a third of the studio's start.
  external: Object.keys(packageJson.dependencies),
  // The database is always a file, so the clients for HTTP and WebSockets are left out.
  alias: { "@libsql/client": "@libsql/client/sqlite3" },
  banner: { js: `#!/usr/bin/env node\n${REQUIRE}` },
  minifyWhitespace: true,
  lineLimit: 200,
  metafile: true,
  logLevel: "warning",
};

const sandboxBoot: BuildOptions = {
  entryPoints: { sandbox: "runtime/entries/sandbox/boot.ts" },
  outdir: "dist",
  format: "esm",
  logLevel: "warning",
};

/** A script whose value is a function from `require` to the module's exports. */
const sandboxRuntime: BuildOptions = {
  entryPoints: { "sandbox-runtime": "runtime/entries/sandbox/main.ts" },
  outdir: "dist",
  bundle: true,
  format: "cjs",
  banner: { js: '(function (require) { "use strict"; const module = {};' },
  footer: { js: "return module.exports; })" },
  // The SDK's browser build leaves out Ajv, which the runtime does not use.
  platform: "browser",
  external: ["node:*"],
  minifySyntax: true,
  minifyWhitespace: true,
  metafile: true,
  logLevel: "warning",
};

export const programs: BuildOptions[] = [sandboxBoot, sandboxRuntime, server];

export async function buildPrograms(): Promise<void> {
  const results = await Promise.all(programs.map((options) => build(options)));
  const bundled = results.flatMap(({ metafile }) => Object.keys(metafile?.inputs ?? {}));
  writeFileSync("dist/NOTICES.md", noticesFile(packageNotices(process.cwd(), bundled)));
}

/** What every export is made from: the runtime as one bundle and as source, and the drivers, which sandboxes use too. */
export async function buildExportKit(): Promise<void> {
  const { code, packageFiles } = await bundleRuntime(process.cwd(), false);
  const drivers = await bundleDrivers(process.cwd());
  const mcp = await bundleMcpDriver(process.cwd());
  const withExtras = await bundleRuntime(process.cwd(), true);
  const paths = readdirSync("runtime", { recursive: true, encoding: "utf8" }).filter(
    (path) => path.endsWith(".ts") && !path.startsWith("entries/sandbox"),
  );
  const sources = Object.fromEntries(
    paths.sort().map((path) => [`runtime/${path}`, readFileSync(`runtime/${path}`, "utf8")]),
  );
  const kit: ExportKit = {
    code,
    codeWithExtras: withExtras.code,
    extraNotices: packageNotices(process.cwd(), withExtras.packageFiles),
    notices: [runtimeNotice(process.cwd()), ...packageNotices(process.cwd(), packageFiles)],
    driverNotices: packageNotices(process.cwd(), drivers.packageFiles),
    mcpNotices: packageNotices(process.cwd(), mcp.packageFiles),
    sources: { ...sources, "runtime/LICENSE": readFileSync("runtime/LICENSE", "utf8") },
  };
  mkdirSync("dist", { recursive: true });
  writeFileSync("dist/export-kit.json", JSON.stringify(kit));
  writeFileSync("dist/view-kit.json", JSON.stringify(await bundleViewKit(process.cwd())));
  for (const [name, source] of Object.entries({ ...drivers.code, mcp: mcp.code }))
    writeFileSync(`dist/${name}-driver.js`, source);
}

export function generatePrismaClient(): void {
  // Naming any executable stops Prisma from downloading a schema engine that `generate` never runs.
  Object.assign(process.env, { PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: "1" });
  const generate = ["node_modules/prisma/build/index.js", "generate", "--no-hints"];
  rmSync("lib/db/generated", { recursive: true, force: true });
  run(process.execPath, generate);
  const derived = "lib/db/generated/postgres.prisma";
  writeFileSync(derived, schemaFor("postgresql").replace("../lib/db/generated", "./postgres"));
  run(process.execPath, [...generate, "--schema", derived]);
}

/** Served from public/. Next's own bundler is many times slower at Monaco, and breaks one of its workers. */
export async function buildMonaco(): Promise<void> {
  rmSync("public/monaco", { recursive: true, force: true });
  const shared: BuildOptions = { outdir: "public/monaco", bundle: true, minify: true, logLevel: "error" };
  await build({
    ...shared,
    // In one piece, since a language that failed to load during a lost connection would stay broken.
    entryPoints: { editor: "monaco-editor" },
    format: "esm",
    loader: { ".ttf": "file" },
  });
  await build({
    ...shared,
    // A browser tells of a worker that failed to load, but not of one that loaded.
    footer: { js: 'postMessage("loaded");' },
    entryPoints: {
      "editor.worker": "monaco-editor/editor/editor.worker.js",
      "ts.worker": "components/editor/typescript-worker.ts",
      "json.worker": "monaco-editor/languages/features/json/json.worker.js",
    },
  });
  copyFileSync("runtime/definition/authoring.ts", "public/monaco/authoring.txt");
}

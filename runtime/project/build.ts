// `npm run build` in an exported project.

import { chmodSync, readFileSync, rmSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { analyse } from "../check/analyse";
import { declarations } from "../definition/declarations";
import type { PackageIdentity } from "../definition/package-identity";
import { InputError, parseJson } from "../definition/text";
import { needsExtras, needsSqlDrivers, wrapsMcp } from "../definition/types";
import { bundleViewKit } from "../views/view-kit";
import { bundleDrivers } from "./bundle-drivers";
import { bundleMcpDriver, bundleRuntime } from "./bundle-runtime";
import { readFolder, writeFiles } from "./disk";
import { distFiles } from "./dist-files";
import { authoringPath, hasReviewLayout, MANIFEST, readProject, SOURCES, TYPES } from "./layout";
import { noticesFile, packageNotices, runtimeNotice } from "./notices";
import { itemPaths } from "./review-layout";

/** The folder that holds runtime/. It is the project's own, or one among its packages. */
const root = fileURLToPath(new URL("../..", import.meta.url));
const DRIVERS = ["mysql2", "pg", "pg-cursor"];

function checkDrivers(): void {
  try {
    for (const name of DRIVERS) import.meta.resolve(name);
  } catch {
    throw new InputError(`This server now uses SQL. Add the drivers with: npm install --save-dev ${DRIVERS.join(" ")}`);
  }
}

async function build(dir: string): Promise<void> {
  const folder = readFolder(dir);
  const [{ definition, warnings, lockfile }, isForReview] = [readProject(folder), hasReviewLayout(folder)];
  writeFiles(dir, [[TYPES, declarations(definition, authoringPath(isForReview))]]);
  const { code, packageFiles, problems } = await analyse(definition, { dir, confined: false }, undefined, () =>
    bundleViewKit(root),
  );
  const placeOf = (path: string): string => {
    const [, list, index, rest] = /^\/(\w+)\/(\d+)(.*)/.exec(path) ?? [];
    const file = isForReview && itemPaths(folder).filter((each) => each.startsWith(`${list}/`))[Number(index)];
    return file ? `${file} ${rest}`.trim() : `${MANIFEST} ${path}`;
  };
  for (const warning of warnings) console.error(`warning: ${warning}`);
  for (const { severity, path, message, location } of problems) {
    console.error(`${severity}: ${location ? SOURCES : `${placeOf(path)}: `}${message}`);
  }
  if (problems.some(({ severity }) => severity === "error")) throw new InputError("Nothing was built.");

  if (needsSqlDrivers(definition)) checkDrivers();
  const runtime = await bundleRuntime(root, needsExtras(definition));
  // Both, since only the URL that the package is given will tell which database it is.
  const drivers = needsSqlDrivers(definition) ? await bundleDrivers(root) : { code: {}, packageFiles: [] };
  const mcp = wrapsMcp(definition) ? await bundleMcpDriver(root) : undefined;
  const ofRuntime = [...runtime.packageFiles, ...drivers.packageFiles, ...(mcp?.packageFiles ?? [])]
    .filter((file) => !file.startsWith("runtime/"))
    .map((file) => relative(dir, join(root, file)).replaceAll(sep, "/"));
  const identity = parseJson(readFileSync("package.json"), "package.json") as PackageIdentity;
  rmSync("dist", { recursive: true, force: true });
  writeFiles(
    dir,
    Object.entries(
      distFiles(
        definition,
        identity,
        { runtime: runtime.code, handlers: code, drivers: { ...drivers.code, ...(mcp && { mcp: mcp.code }) } },
        lockfile,
      ),
    ),
  );
  writeFiles(dir, [
    ["NOTICES.md", noticesFile([runtimeNotice(root), ...packageNotices(dir, [...ofRuntime, ...packageFiles])])],
  ]);
  chmodSync("dist/cli.js", 0o755);
}

try {
  await build(process.cwd());
} catch (error) {
  console.error(error instanceof InputError ? error.message : error);
  process.exitCode = 1;
}

// `npm run build` in an exported project.

import { chmodSync, readFileSync, rmSync } from "node:fs";
import { analyse } from "../check/analyse";
import { declarations } from "../definition/declarations";
import type { PackageIdentity } from "../definition/package-identity";
import { InputError, parseJson } from "../definition/text";
import { hasTasks, needsSqlDrivers } from "../definition/types";
import { bundleViewKit } from "../views/view-kit";
import { bundleDrivers } from "./bundle-drivers";
import { bundleRuntime } from "./bundle-runtime";
import { readFolder, writeFiles } from "./disk";
import { distFiles } from "./dist-files";
import { AUTHORING, MANIFEST, readProject, SOURCES, TYPES } from "./layout";
import { noticesFile, packageNotices, runtimeNotice } from "./notices";

async function build(dir: string): Promise<void> {
  const { definition, warnings, lockfile } = readProject(readFolder(dir));
  writeFiles(dir, [[TYPES, declarations(definition, AUTHORING)]]);
  const { code, packageFiles, problems } = await analyse(definition, { dir, confined: false }, undefined, () =>
    bundleViewKit(dir),
  );
  for (const warning of warnings) console.error(`warning: ${warning}`);
  for (const { severity, path, message, location } of problems) {
    console.error(`${severity}: ${location ? SOURCES : `${MANIFEST} ${path}: `}${message}`);
  }
  if (problems.some(({ severity }) => severity === "error")) throw new InputError("Nothing was built.");

  const runtime = await bundleRuntime(dir, hasTasks(definition));
  // Both, since only the URL that the package is given will tell which database it is.
  const drivers = needsSqlDrivers(definition) ? await bundleDrivers(dir) : { code: {}, packageFiles: [] };
  const identity = parseJson(readFileSync("package.json"), "package.json") as PackageIdentity;
  rmSync("dist", { recursive: true, force: true });
  writeFiles(
    dir,
    Object.entries(
      distFiles(definition, identity, { runtime: runtime.code, handlers: code, drivers: drivers.code }, lockfile),
    ),
  );
  writeFiles(dir, [
    [
      "NOTICES.md",
      noticesFile([
        runtimeNotice(dir),
        ...packageNotices(dir, [...runtime.packageFiles, ...drivers.packageFiles, ...packageFiles]),
      ]),
    ],
  ]);
  chmodSync("dist/cli.js", 0o755);
}

try {
  await build(process.cwd());
} catch (error) {
  console.error(error instanceof InputError ? error.message : error);
  process.exitCode = 1;
}

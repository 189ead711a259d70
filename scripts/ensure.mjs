// Installs and builds whatever is missing or stale, so that `npm start` and `npm test` work in a fresh clone.
// It runs before anything is installed, so it is JavaScript and uses only Node's own modules.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

const SOURCES = ["app", "components", "lib", "prisma", "runtime", "scripts", "next.config.mjs", "postcss.config.mjs"];

/** @param {string[]} paths @returns {string} */
function fingerprint(paths) {
  const hash = createHash("sha256");
  /** @param {string} path @returns {void} */
  const add = (path) => {
    const full = join(root, path);
    if (path === "lib/db/generated") return;
    if (statSync(full).isDirectory()) for (const name of readdirSync(full).sort()) add(`${path}/${name}`);
    else hash.update(path).update(readFileSync(full));
  };
  for (const path of paths) add(path);
  return hash.digest("hex");
}

/** Output goes to standard error, which leaves `npm pack --json` its own. @param {string} command @param {string[]} args @returns {void} */
export function run(command, args) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2] });
  if (status === 0) return;
  console.error(`\`${[command, ...args].join(" ")}\` failed${error ? `: ${error.message}` : ""}.`);
  process.exit(status ?? 1);
}

/** @param {string} stamp @param {string[]} inputs @param {string[]} outputs @param {() => void} make @returns {void} */
function whenStale(stamp, inputs, outputs, make) {
  const [file, wanted] = [join(root, stamp), fingerprint(inputs)];
  const complete = [stamp, ...outputs].every((path) => existsSync(join(root, path)));
  if (complete && readFileSync(file, "utf8") === wanted) return;
  make();
  writeFileSync(file, wanted);
}

/** @param {boolean} [justInstalled] @returns {void} */
export function ensureInstalled(justInstalled = false) {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major < 20 || (major === 20 && minor < 19)) {
    console.error(`Mortise needs Node 20.19 or later, and this is ${process.version}.`);
    process.exit(1);
  }
  whenStale("node_modules/.mortise-installed", ["package-lock.json"], [], () => {
    if (justInstalled) return;
    console.error("Installing dependencies…");
    // No dependency needs its install script, and Prisma's would try to download an engine.
    run("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]);
  });
}

/** @returns {void} */
export function ensureBuilt() {
  const outputs = [".next/BUILD_ID", "public/monaco/editor.js", "lib/db/generated"];
  whenStale("dist/.built", [...SOURCES, "package.json", "package-lock.json"], outputs, () => {
    console.error("Building Mortise…");
    run(process.execPath, ["--import", "tsx", "scripts/build.ts"]);
  });
}

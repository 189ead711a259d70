// Installs the hosts, and then runs them where they can reach nothing but loopback.

import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/studio";
import { PYTHON, TOOLS } from "./person";

execFileSync("npm", ["ci", "--no-audit", "--no-fund", "--loglevel=error"], { cwd: TOOLS, stdio: "inherit" });
if (!existsSync(PYTHON))
  execFileSync("micromamba", ["create", "--quiet", "--yes", "--prefix", PYTHON, "--channel", "conda-forge", "mcp=1"]);

const table = [process.execPath, "--import", "tsx", join(ROOT, "tests/hosts/table.ts")];
// With processes of its own too, whatever a host leaves running ends with the table.
const namespaces = ["--map-root-user", "--net", "--pid", "--fork", "--mount-proc"];
const isolated = [...namespaces, "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...table];
process.exitCode = spawnSync("unshare", isolated, { stdio: "inherit" }).status ?? 1;

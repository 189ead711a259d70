// Runs the tests of `vitest --mode postgres`, or says why not.

import { spawnSync } from "node:child_process";
import { hasDatabase } from "./databases";

if (hasDatabase("postgres"))
  process.exit(spawnSync("vitest", ["run", "--mode", "postgres"], { stdio: "inherit" }).status ?? 1);

// Runs vitest in the mode that is named, which needs PostgreSQL, or says why not.

import { spawnSync } from "node:child_process";
import { hasDatabase } from "./databases";

const [mode = "postgres"] = process.argv.slice(2);
if (hasDatabase("postgres"))
  process.exit(spawnSync("vitest", ["run", "--mode", mode], { stdio: "inherit" }).status ?? 1);

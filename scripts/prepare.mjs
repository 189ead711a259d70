// Runs before `npm test` and `npm pack`, after `npm install` here, and when Mortise is installed from a git URL.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ensureBuilt, ensureInstalled, root } from "./ensure.mjs";

const installing = ["install", "ci"].includes(process.env.npm_command ?? "");
ensureInstalled(installing && existsSync(join(root, "node_modules/tsx")));
ensureBuilt();

import { ensureBuilt, ensureInstalled } from "./ensure.mjs";

ensureInstalled();
ensureBuilt();
// npm runs a script in the clone's root, and a path in the arguments starts from where it was typed.
process.chdir(process.env.INIT_CWD ?? ".");
// In this process, so that signals reach the studio.
await import(new URL("../dist/cli.js", import.meta.url).href);

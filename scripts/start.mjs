import { ensureBuilt, ensureInstalled } from "./ensure.mjs";

ensureInstalled();
ensureBuilt();
// In this process, so that signals reach the studio.
await import(new URL("../dist/cli.js", import.meta.url).href);

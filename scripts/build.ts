import { rmSync } from "node:fs";
import { build } from "esbuild";
import { buildExportKit, buildMonaco, generatePrismaClient, programs } from "./bundles";
import { run } from "./ensure.mjs";

rmSync("dist", { recursive: true, force: true });
generatePrismaClient();
await Promise.all([...programs.map(build), buildExportKit(), buildMonaco()]);
Object.assign(process.env, { NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" });
run(process.execPath, ["node_modules/next/dist/bin/next", "build"]);

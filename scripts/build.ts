import { rmSync } from "node:fs";
import { saveCache } from "@/lib/sandbox/runtime-image";
import { buildExportKit, buildMonaco, buildPrograms, generatePrismaClient } from "./bundles";
import { run } from "./ensure.mjs";

rmSync("dist", { recursive: true, force: true });
generatePrismaClient();
await Promise.all([buildPrograms(), buildExportKit(), buildMonaco()]);
await saveCache();
Object.assign(process.env, { NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" });
run(process.execPath, ["node_modules/next/dist/bin/next", "build"]);

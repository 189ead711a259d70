// Next reloads pages and routes in place. A change to the server or the runtime restarts the studio.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { context, type Plugin } from "esbuild";
import { buildExportKit, buildMonaco, generatePrismaClient, programs } from "./bundles";

let studio: ChildProcess | undefined;
let timer: NodeJS.Timeout | undefined;
/** One at a time, or two studios would want the port. */
let restarting = Promise.resolve();

async function stop(): Promise<void> {
  if (studio?.kill()) await once(studio, "exit");
}

async function restart(): Promise<void> {
  await Promise.all([stop(), buildExportKit()]);
  const env = { ...process.env, MORTISE_DEV: "1" };
  studio = spawn(process.execPath, ["dist/cli.js", ...process.argv.slice(2)], { env, stdio: "inherit" });
}

const restartAfterBuild: Plugin = {
  name: "restart",
  setup: (build) =>
    build.onEnd(({ errors }) => {
      clearTimeout(timer);
      if (errors.length > 0) return;
      timer = setTimeout(() => {
        restarting = restarting.then(restart);
      }, 600);
    }),
};

rmSync("dist/.built", { force: true });
generatePrismaClient();
if (!existsSync("public/monaco/editor.js")) await buildMonaco();
for (const options of programs) {
  await (await context({ ...options, plugins: [restartAfterBuild] })).watch();
}
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => stop().then(() => process.exit(0)));

import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { type Flags, readConfig } from "@/lib/base/config";
import { KEY_FILE } from "@/lib/base/data-dir";
import { shownLocation } from "@/lib/base/database-location";

export async function start(flags: Flags): Promise<void> {
  const config = readConfig(flags, process.env);
  const dev = process.env.MORTISE_DEV === "1";
  // If the log's reader has gone, a write fails. Next would report that with another write, and so on without end.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  // Next and React read these as they load, so the server is imported afterwards.
  Object.assign(process.env, { NODE_ENV: dev ? "development" : "production", NEXT_TELEMETRY_DISABLED: "1" });
  const { startStudio } = await import("@/lib/studio/http-server");
  // Once a flag has changed, Node compiles its own modules afresh, so each is set as late as it can be.
  // Prisma's query compiler is WebAssembly. Optimising it after a few queries would cost 65 MB and a third of a start's work.
  setFlagsFromString("--wasm-tiering-budget=100000000");
  const { studio, stop } = await startStudio(config, dev);
  // Left alone, the heap reaches four times what is in use before it is collected, and sandboxes need that memory more.
  setFlagsFromString("--heap-growing-percent=30");

  let stopping = false;
  for (const signal of ["SIGINT", "SIGTERM"]) {
    // A terminal sends Ctrl+C to npm and to us, and npm sends it on, so a second signal is not a wish to hurry.
    process.on(signal, () => {
      if (stopping) return;
      stopping = true;
      stop().finally(() => process.exit(0));
    });
  }

  const link = await studio.links.setupLink();
  const lines = [`Mortise is running at ${studio.address.url}`, `Data folder: ${config.dataDir}`];
  if (config.databaseUrl) lines.push(`Database: ${shownLocation(config.databaseUrl)}`);
  if (config.databaseUrl && !config.secretKey)
    lines.push(
      `It opens only with ${join(config.dataDir, KEY_FILE)}. Keep that, and give it to replicas as MORTISE_SECRET_KEY.`,
    );
  if (link) lines.push("", "Create the first admin with this one-time link:", `  ${link}`);
  console.log(`${lines.join("\n")}\n`);
}

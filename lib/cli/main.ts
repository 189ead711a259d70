import { Command } from "commander";
import { isStudioError } from "@/lib/errors";
import packageJson from "@/package.json" with { type: "json" };
import { start } from "./start";

const program = new Command("mortise")
  .description("A self-hosted web studio for MCP servers.")
  .version(packageJson.version);

program
  .command("start", { isDefault: true })
  .description("run the studio")
  .option("--port <number>", "the port to listen on (PORT; default 3000)")
  .option("--host <address>", "the address to listen on (MORTISE_HOST; default 127.0.0.1)")
  .option("--url <url>", "the address that people and clients use (MORTISE_URL)")
  .option("--trust-proxy <addresses>", "proxies whose X-Forwarded-For is believed (MORTISE_TRUST_PROXY)")
  .option("--data-dir <folder>", "where the database and key are kept (MORTISE_DATA_DIR; default ~/.mortise)")
  .action(start);

try {
  await program.parseAsync();
} catch (error) {
  console.error(isStudioError(error) ? error.message : error);
  process.exit(1);
}

import process from "node:process";
import { parseArgs } from "node:util";
import { limits } from "../../definition/limits";
import { InputError } from "../../definition/text";
import { TOKEN_VARIABLE } from "./endpoint";
import { listen } from "./listen";
import { OPTION_HELP } from "./options";
import { type PackagedServer, report, STORE_VARIABLE } from "./server";
import { serveOverStdio } from "./stdio";

function help({ definition, command }: PackagedServer): string {
  const variables = (definition.env ?? []).map(({ name, description = "", optional, default: fallback }) => {
    const note = fallback === undefined ? (optional ? "optional" : "required") : `default: ${fallback}`;
    return [name, `${description} (${note})`.trim()];
  });
  const columns = (rows: string[][]): string =>
    rows.map(([term = "", text]) => `  ${term.padEnd(24)} ${text}`).join("\n");
  return `Usage: ${command} [options]

${definition.description ?? "An MCP server."}
It talks over standard input and output, unless you pass --http.

Options:
${columns(OPTION_HELP)}

Environment:
${columns([...variables, [TOKEN_VARIABLE, "With --http, the token that callers must send"], [STORE_VARIABLE, `Where handlers keep data (default: ~/.local/share/${command}/store.json)`]])}`;
}

function wholeNumber(flag: string, text: string, least: number, most: number): number {
  if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InputError(`${flag} takes a whole number from ${least} to ${most}, not "${text}".`);
}

async function run(packaged: PackagedServer): Promise<void> {
  const { values } = parseArgs({
    options: {
      http: { type: "boolean" },
      port: { type: "string", default: process.env.PORT || "3000" },
      host: { type: "string", default: "127.0.0.1" },
      "allow-anonymous": { type: "boolean", default: false },
      "allow-host": { type: "string", multiple: true, default: [] },
      "allow-origin": { type: "string", multiple: true, default: [] },
      "timeout-ms": { type: "string", default: String(limits.defaultTimeoutMs) },
      help: { type: "boolean", short: "h" },
      version: { type: "boolean", short: "v" },
    },
  });
  if (values.help || values.version) return console.log(values.help ? help(packaged) : packaged.version);
  const timeoutMs = wholeNumber("--timeout-ms", values["timeout-ms"], 1, limits.maxTimeoutMs);
  if (!values.http) return serveOverStdio(packaged, timeoutMs);
  return listen(packaged, {
    host: values.host,
    port: wholeNumber("--port", values.port, 0, 65_535),
    allowAnonymous: values["allow-anonymous"],
    allowedHosts: values["allow-host"],
    allowedOrigins: values["allow-origin"],
    timeoutMs,
  });
}

/** The package's command. */
export async function runCli(packaged: PackagedServer): Promise<void> {
  try {
    await run(packaged);
  } catch (error) {
    const isUsage = String((error as NodeJS.ErrnoException).code).startsWith("ERR_PARSE_ARGS");
    if (!isUsage && !(error instanceof InputError)) throw error;
    report(`${packaged.command}: ${(error as Error).message}${isUsage ? ". See --help." : ""}`);
    process.exitCode = 1;
  }
}

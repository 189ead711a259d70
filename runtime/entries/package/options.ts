/** The command's options, as --help and the package's README both list them. */
export const OPTION_HELP = [
  ["--http", "Serve Streamable HTTP at /mcp"],
  ["--port <number>", "The port (default: PORT, or 3000)"],
  ["--host <address>", "The address (default: 127.0.0.1). Any but loopback needs a token."],
  ["--allow-anonymous", "Serve another address with no token"],
  ["--allow-host <name>", "Also answer to this Host, as behind a proxy. Repeatable."],
  ["--allow-origin <origin>", "Also accept this Origin. Repeatable."],
  ["--timeout-ms <number>", "The time limit of one call (default: 30000)"],
  ["--help, --version", "Print this help, or the version"],
];

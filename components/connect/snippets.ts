export interface Snippet {
  host: string;
  /** Where it goes. */
  where: string;
  text: string;
}

/** Indented, with each list of strings on one line. */
const json = (value: unknown): string =>
  JSON.stringify(value, null, 2).replace(/\[(\n\s+".*",?)+\n\s+\]/g, (list) =>
    list.replace(/\n\s+/g, "").replaceAll('","', '", "'),
  );

export function isLoopback(url: string): boolean {
  return ["localhost", "127.0.0.1", "[::1]"].includes(new URL(url).hostname);
}

/** `key` is undefined for a public server. Names and keys hold nothing that a shell would interpret. */
export function snippets(name: string, url: string, key: string | undefined): Snippet[] {
  const bearer = key && `Bearer ${key}`;
  const plainHttp = url.startsWith("http:") && !/^(localhost|127\.0\.0\.1)$/.test(new URL(url).hostname);
  const bridge = {
    command: "npx",
    // The header's value goes through a variable, because some hosts split an argument at its spaces.
    args: [
      "-y",
      "mcp-remote",
      url,
      ...(plainHttp ? ["--allow-http"] : []),
      ...(key ? ["--header", `Authorization:\${AUTH}`] : []),
    ],
    env: key && { AUTH: bearer },
  };
  const input = `${name}-key`;
  return [
    {
      host: "Claude Code",
      where: "Run this in a terminal.",
      text: `claude mcp add --transport http ${name} ${url.includes("[") ? `"${url}"` : url}${key ? ` --header "Authorization: ${bearer}"` : ""}`,
    },
    {
      host: "Claude Desktop",
      where:
        "Add this to claude_desktop_config.json (Settings → Developer → Edit Config), then restart. It needs Node.js.",
      text: json({ mcpServers: { [name]: bridge } }),
    },
    {
      host: "Cursor",
      where: "Add this to ~/.cursor/mcp.json.",
      text: json({ mcpServers: { [name]: { url, headers: key && { Authorization: bearer } } } }),
    },
    {
      host: "VS Code",
      where: `Add this to .vscode/mcp.json.${key ? " VS Code asks for the key once, so the file is safe to commit." : ""}`,
      text: json({
        inputs: key && [{ type: "promptString", id: input, description: `Key for ${name}`, password: true }],
        servers: { [name]: { type: "http", url, headers: key && { Authorization: `Bearer \${input:${input}}` } } },
      }),
    },
  ];
}

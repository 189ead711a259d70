export interface Snippet {
  host: string;
  /** Where it goes. */
  where: string;
  text: string;
  /** Opens the host, which then asks to add the server. */
  link?: string;
  /** It calls from its own cloud, and cannot send a key. */
  cloud?: boolean;
}

/** Indented, with each list of strings on one line. */
const json = (value: unknown): string =>
  JSON.stringify(value, null, 2).replace(/\[(\n\s+".*",?)+\n\s+\]/g, (list) =>
    list.replace(/\n\s+/g, "").replaceAll('","', '", "'),
  );

export function isLoopback(url: string): boolean {
  return ["localhost", "127.0.0.1", "[::1]"].includes(new URL(url).hostname);
}

/** Why a host's own cloud cannot reach this address, as far as its spelling tells. */
export function cloudObstacle(url: string): string | undefined {
  const { protocol, hostname } = new URL(url);
  const isPrivate =
    /^(10|127|192\.168|172\.(1[6-9]|2\d|3[01])|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\.[\d.]+$|^\[(::1|f[cd].*)\]$|^[^.:]+$|\.(local|localhost|internal|lan|home\.arpa)$/.test(
      hostname,
    );
  if (isPrivate) return `${hostname} is not on the public internet`;
  return protocol === "https:" ? undefined : "this address is not HTTPS";
}

function sdkSnippets(url: string, bearer: string | undefined): Snippet[] {
  const headers = bearer && `{ "Authorization": "${bearer}" }`;
  return [
    {
      host: "TypeScript",
      where: "With @modelcontextprotocol/client.",
      text: `import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const client = new Client({ name: "my-app", version: "1.0.0" });
await client.connect(new StreamableHTTPClientTransport(new URL("${url}")${headers ? `, {\n  requestInit: { headers: ${headers} },\n}` : ""}));
console.log(await client.listTools());
await client.close();`,
    },
    {
      host: "Python",
      where: "With the mcp package, version 2.",
      text: `import asyncio
import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

async def main():
    async with (
        httpx2.AsyncClient(${headers ? `headers=${headers}, ` : ""}timeout=60) as http,
        Client(streamable_http_client("${url}", http_client=http)) as client,
    ):
        print(await client.list_tools())

asyncio.run(main())`,
    },
    {
      host: "Python, mcp 1",
      where: "With the mcp package, version 1.",
      text: `import asyncio
import httpx
from mcp import ClientSession
from mcp.client.streamable_http import streamable_http_client

async def main():
    async with (
        httpx.AsyncClient(${headers ? `headers=${headers}, ` : ""}timeout=60) as http,
        streamable_http_client("${url}", http_client=http) as streams,
        ClientSession(streams[0], streams[1]) as session,
    ):
        await session.initialize()
        print(await session.list_tools())

asyncio.run(main())`,
    },
  ];
}

/** `key` is undefined for a server that needs none. A program cannot sign in by itself, so under OAuth it still gets one.
 * Names and keys hold nothing that a shell would interpret. */
export function snippets(name: string, url: string, key: string | undefined, programKey = key): Snippet[] {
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
  const remote = { url, headers: key && { Authorization: bearer } };
  const shellUrl = url.includes("[") ? `"${url}"` : url;
  const header = key ? ` --header "Authorization: ${bearer}"` : "";
  const variable = `${name.replace(/^\d/, "MCP_$&").replaceAll("-", "_").toUpperCase()}_KEY`;
  return [
    {
      host: "Claude Code",
      where: "Run this in a terminal.",
      text: `claude mcp add --scope user --transport http ${name} ${shellUrl}${header}`,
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
      text: json({ mcpServers: { [name]: remote } }),
      link: `cursor://anysphere.cursor-deeplink/mcp/install?name=${name}&config=${encodeURIComponent(btoa(JSON.stringify(remote)))}`,
    },
    {
      host: "VS Code",
      where: `Add this to .vscode/mcp.json.${key ? " VS Code asks for the key once, so the file is safe to commit." : ""}`,
      text: json({
        inputs: key && [{ type: "promptString", id: input, description: `Key for ${name}`, password: true }],
        servers: { [name]: { type: "http", url, headers: key && { Authorization: `Bearer \${input:${input}}` } } },
      }),
      link: `vscode:mcp/install?${encodeURIComponent(JSON.stringify({ name, type: "http", ...remote }))}`,
    },
    {
      host: "Codex",
      where: `Add this to ~/.codex/config.toml${key ? `, and set ${variable} to the key` : ""}.`,
      text: `[mcp_servers.${name}]\nurl = "${url}"${key ? `\nbearer_token_env_var = "${variable}"` : ""}`,
    },
    {
      host: "Gemini CLI",
      where: "Run this in a terminal.",
      text: `gemini mcp add --scope user --transport http${header} ${name} ${shellUrl}`,
    },
    {
      host: "claude.ai",
      where: "Add a custom connector with this URL, in claude.ai's settings. It then works in Claude Desktop too.",
      text: url,
      cloud: true,
    },
    { host: "ChatGPT", where: "Add a connector with this URL, in ChatGPT's settings.", text: url, cloud: true },
    ...sdkSnippets(url, programKey && `Bearer ${programKey}`),
  ];
}

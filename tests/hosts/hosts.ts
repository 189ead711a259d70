// How each host takes its snippet. `use` gives what the host printed, which matches `works` if all went well.
// Claude Code and Gemini CLI call a tool only for a model, so they are asked for their connection, from another folder.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/studio";
import { TOOLS } from "./person";

const { dependencies } = JSON.parse(readFileSync(join(TOOLS, "package.json"), "utf8"));
const clientInfo = { name: "check", version: "1" };
const second = /"id":\s?2\b.*\n/;

export const HOSTS = [
  {
    snippet: "Claude Code",
    version: dependencies["@anthropic-ai/claude-code"],
    works: /✔ Connected/,
    async use({ run }, { text, name, signsIn }) {
      await run(text);
      // It signs in only from a terminal, which `script` gives it.
      if (signsIn) await run(["script", "-qc", `stty cols 2000; claude mcp login ${name}`, "/dev/null"]);
      return run("claude mcp list", { folder: "another" });
    },
  },
  {
    snippet: "Codex",
    version: dependencies["@openai/codex"],
    works: /"greet":\{/,
    async use({ run, write }, { text, where, name, key, signsIn }) {
      write(".codex/config.toml", text);
      if (signsIn) await run(`codex mcp login ${name}`);
      const env = key && { [/set (\w+) to the key/.exec(where)[1]]: key };
      const input = [
        { id: 1, method: "initialize", params: { clientInfo } },
        { method: "initialized" },
        { id: 2, method: "mcpServerStatus/list", params: {} },
      ];
      return run("codex app-server", { env, input, until: second });
    },
  },
  {
    snippet: "Gemini CLI",
    version: dependencies["@google/gemini-cli"],
    works: /✓ .* Connected/,
    // It signs in only from a chat.
    takesOnlyKeys: true,
    async use({ run }, { text }) {
      await run(text);
      return run("gemini --debug mcp list", { folder: "another", env: { GEMINI_CLI_TRUST_WORKSPACE: "true" } });
    },
  },
  {
    snippet: "Claude Desktop",
    version: `mcp-remote ${dependencies["mcp-remote"]}`,
    works: /"text":"Hello"/,
    use({ run }, { text, name }) {
      const { command, args, env } = JSON.parse(text).mcpServers[name];
      const input = [
        { id: 1, method: "initialize", params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo } },
        { method: "notifications/initialized" },
        { id: 2, method: "tools/call", params: { name: "greet" } },
      ].map((message) => ({ jsonrpc: "2.0", ...message }));
      return run([command, ...args], { env, input, until: /"text":"Hello"/ });
    },
  },
  {
    snippet: "TypeScript",
    works: /name: 'greet'/,
    takesOnlyKeys: true,
    use: ({ run }, { text }) => run(["env", "-C", ROOT, "node", "--input-type=module", "--eval", text]),
  },
  {
    snippet: "Python, mcp 1",
    works: /name='greet'/,
    takesOnlyKeys: true,
    use: ({ run, write }, { text }) => run(["python", write("client.py", text)]),
  },
];

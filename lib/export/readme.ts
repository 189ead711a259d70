import { archiveName, commandName, type PackageIdentity } from "@/runtime/definition/package-identity";
import type { Definition } from "@/runtime/definition/types";
import { isSecret, onlyListed } from "@/runtime/definition/types";
import { OPTION_HELP } from "@/runtime/entries/package/options";
import { exportedEnv } from "./exported-env";

/** The author's text, on one line, with nothing in it that Markdown would act on. */
const plain = (text = ""): string =>
  text
    .replace(/\s+/g, " ")
    .trim()
    .replace(/[\\`*_[\]<>|&~#]|^[-+=]|(?<=^\d+)[.)]/g, "\\$&");

const code = (text: string): string => (/[`|\\\s]/.test(text) ? plain(text) : `\`${text}\``);

const fenced = (language: string, text: string): string => `\`\`\`${language}\n${text}\n\`\`\``;

function table(title: string, headings: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const lines = [headings, headings.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  return [`## ${title}`, lines.join("\n")];
}

function hostSnippets({ name, env: variables = [] }: Definition, command: string): string[] {
  const required = variables.filter((each) => !each.optional && each.default === undefined).map((each) => each.name);
  const env = required.length > 0 ? Object.fromEntries(required.map((each) => [each, "VALUE"])) : undefined;
  const flags = required.map((each) => ` --env ${each}=VALUE`).join("");
  const json = (value: object): string => fenced("json", JSON.stringify(value, null, 2));
  return [
    "## Connect a host",
    "**Claude Code** and **Codex**",
    fenced("sh", `claude mcp add ${name}${flags} -- ${command}\ncodex mcp add ${name}${flags} -- ${command}`),
    "**Claude Desktop** (`claude_desktop_config.json`), **Cursor** (`~/.cursor/mcp.json`) and **Gemini CLI** (`settings.json`)",
    json({ mcpServers: { [name]: { command, args: [], env } } }),
    "**VS Code** (`.vscode/mcp.json`)",
    json({ servers: { [name]: { type: "stdio", command, args: [], env } } }),
    `If a host cannot find the command, give it the full path that \`which ${command}\` prints.`,
  ];
}

const FIRST_PATHS = `| \`mortise.json\` | The tools, resources, prompts and settings |`;
const REVIEW_PATHS = `| \`tools/\`, \`resources/\`, \`prompts/\`, \`tests/\`, \`evals/\` | One JSON file for each |
| \`mortise.json\` | The server's name, variables and APIs |`;

const projectNotes = (isForReview: boolean): string[] => [
  "## Change it",
  `| Path | Holds |
| --- | --- |
${isForReview ? REVIEW_PATHS : FIRST_PATHS}
| \`src/\` | The handlers. Each is a module whose default export is \`(args, ctx) => result\`. |
| \`package.json\` | The packages that handlers import. Add one with \`npm install\`. |
| \`mortise.d.ts\`, \`NOTICES.md\` | The handlers' types and the bundled licences, which each build writes |
${isForReview ? "| `.mortise/` | The items' order, where imported ones came from, and the packed runtime. Commit it. |" : "| `runtime/` | The code that builds and serves all this |"}
| \`server.json\` | The entry for the MCP registry. Put your GitHub name in its \`name\`, and in \`mcpName\` in package.json. |`,
  "`npm run build` writes `dist/`. `npm test` builds, checks that every handler loads and that clients see every item, and replays the saved tests; `LIVE_TESTS=1` adds those that run for real. `npm pack` makes a tarball. A Mortise studio can import the tarball, or a zip of this folder.",
  "`mortise pull` and `mortise push` keep this folder in step with a studio. They note what they last saw in `.mortise-sync.json`, so commit that too.",
];

export function readme(
  definition: Definition,
  identity: PackageIdentity,
  kind: "package" | "project" | "review",
): string {
  const { name, title, description, tools = [], resources = [], prompts = [] } = onlyListed(definition);
  const [command, env] = [commandName(identity), exportedEnv(definition)];
  const install = `npm install --global ./${archiveName(identity)}.tgz`;
  const settings = env.map((variable) => [
    code(variable.name),
    [plain(variable.description), isSecret(variable) && "(secret)"].filter(Boolean).join(" "),
    variable.default === undefined ? (variable.optional ? "optional" : "required") : code(variable.default),
  ]);
  const docker = fenced(
    "sh",
    `docker build -t ${name} .\ndocker run -p 3000:3000 --env MCP_BEARER_TOKEN${env.map((each) => ` --env ${each.name}`).join("")} ${name}`,
  );
  const sections = [
    `# ${plain(title) || name}`,
    plain(description),
    "An [MCP](https://modelcontextprotocol.io) server for Node 20.19 or later.",
    fenced("sh", [...(kind !== "package" ? ["npm install", "npm pack"] : []), install, `${command} --help`].join("\n")),
    "It runs **without the sandbox** of the studio that it was made in. Its handlers can read files, start programs and reach any host, as the user who runs it can. `allowedHosts` is not enforced.",
    ...table(
      "Tools",
      ["Name", "Description"],
      tools.map((tool) => [code(tool.name), plain(tool.description)]),
    ),
    ...table(
      "Resources",
      ["URI", "Description"],
      resources.map((each) => [code(each.uri ?? each.uriTemplate ?? ""), plain(each.description ?? each.name)]),
    ),
    ...table(
      "Prompts",
      ["Name", "Description"],
      prompts.map((prompt) => [code(prompt.name), plain(prompt.description)]),
    ),
    ...table("Settings", ["Environment variable", "Meaning", "Default"], settings),
    `What handlers put in \`ctx.store\` is kept in \`~/.local/share/${command}/store.json\`, or in the file that \`MCP_STORE_FILE\` names.`,
    ...hostSnippets(definition, command),
    ...table(
      "Serve it over HTTP",
      ["Option", "Meaning"],
      OPTION_HELP.map(([flag, meaning = ""]) => [`\`${flag}\``, meaning]),
    ),
    "With `MCP_BEARER_TOKEN` set, callers must send it as `Authorization: Bearer <token>`.",
    fenced("sh", `MCP_BEARER_TOKEN=VALUE ${command} --http --port 3000`),
    ...(kind !== "package" ? ["In a container:", docker] : []),
    "The package also exports a web-standard handler. `createHandler(options)` makes one with other settings.",
    fenced("js", `import server from "${identity.name}";\n\nDeno.serve({ hostname: "127.0.0.1" }, server.fetch);`),
    ...(kind !== "package" ? projectNotes(kind === "review") : []),
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}

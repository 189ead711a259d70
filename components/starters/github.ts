import { type Definition, FORMAT } from "@/runtime/definition/types";

export const github: Definition = {
  format: FORMAT,
  name: "github",
  version: "1.0.0",
  title: "GitHub",
  description: "Read the issues of a GitHub repository.",
  env: [
    { name: "BASE_URL", description: "Change it for GitHub Enterprise", default: "https://api.github.com" },
    { name: "GITHUB_TOKEN", description: "Needed for private repositories", secret: true, optional: true },
  ],
  allowedHosts: ["api.github.com"],
  tools: [
    {
      name: "list_issues",
      description: "List the newest issues of a repository.",
      inputSchema: {
        type: "object",
        properties: {
          owner: { type: "string", description: "A user or an organisation" },
          repo: { type: "string", description: "The repository's name" },
          state: { type: "string", enum: ["open", "closed", "all"], default: "open" },
        },
        required: ["owner", "repo"],
      },
      annotations: { readOnlyHint: true },
      handler: { type: "code", file: "tools/list_issues.ts" },
    },
  ],
  files: {
    "tools/list_issues.ts": `import type { Tool } from "mortise";
import { get } from "../github";

interface Issue {
  number: number;
  title: string;
  html_url: string;
  pull_request?: object;
}

const handler: Tool<"list_issues"> = async (args, ctx) => {
  const path = ["repos", args.owner, args.repo, "issues"];
  const found = await get<Issue[]>(ctx, path, { state: args.state });

  // Return only what the model needs. Every field costs tokens.
  const issues = found
    .filter((issue) => !issue.pull_request)
    .map(({ number, title, html_url }) => ({ number, title, url: html_url }));
  return { issues };
};

export default handler;
`,
    "github.ts": `import type { Context } from "mortise";

export async function get<T>(ctx: Context, path: string[], query = {}): Promise<T> {
  if (path.some((part) => /^\\.*$/.test(part))) {
    throw new Error("A name cannot be empty or only dots.");
  }
  const url = new URL(ctx.env.BASE_URL + "/" + path.map(encodeURIComponent).join("/"));
  url.search = new URLSearchParams(query).toString();

  const headers = new Headers({ accept: "application/vnd.github+json" });
  if (ctx.env.GITHUB_TOKEN) headers.set("authorization", "Bearer " + ctx.env.GITHUB_TOKEN);

  const response = await fetch(url, { headers, signal: ctx.signal });
  if (!response.ok) {
    throw new Error("GitHub answered " + response.status + ": " + (await response.text()));
  }
  return (await response.json()) as T;
}
`,
  },
};

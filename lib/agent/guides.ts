import { readFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { packageRoot } from "@/lib/base/package-root";
import { agentTool } from "./tool";

/** Pages of the manual, by their files' names. */
export const GUIDES = {
  definition: "The JSON of a server, its items and its handlers",
  authoring: "Writing handlers in TypeScript, and ctx",
  http: "Calling an API with no code",
  sql: "Querying a database with no code",
  "mcp-servers": "Using the tools of another MCP server",
  testing: "Saved tests",
  questions: "Asking the person in the middle of a call",
  callers: "Acting as the caller",
  models: "Good descriptions, evals and tool search",
};

export const readGuide = (page: string): Promise<string> => readFile(join(packageRoot, "docs", `${page}.md`), "utf8");

export const guideTool = agentTool({
  name: "read_guide",
  description: `Gives a page of the manual. Read "definition" before your first edit. ${Object.entries(GUIDES)
    .map(([page, about]) => `${page}: ${about}.`)
    .join(" ")}`,
  effect: "reads",
  inputs: { page: z.enum(Object.keys(GUIDES)) },
  run: (_agent, { page }) => readGuide(page),
});

import { createMcpHandler, isInputRequiredResult, McpServer } from "@modelcontextprotocol/server";
import * as z from "zod";
import type { Person } from "@/lib/auth/roles";
import { isStudioError } from "@/lib/base/errors";
import { log } from "@/lib/base/log";
import { explained } from "@/lib/db/faults";
import packageJson from "@/package.json" with { type: "json" };
import { draftTools } from "./draft-tools";
import { GUIDES, guideTool, readGuide } from "./guides";
import { publishTool } from "./publish-tool";
import { runTools } from "./run-tools";
import type { Agent, Services } from "./services";

const INSTRUCTIONS =
  "This studio builds and hosts MCP servers. To make one: read_guide, then create_server or import_api, edit_draft until it has no errors, run_item to try it, and publish. People may be editing the same draft. Only a person can set a variable's value, approve a private host or make a key.";
const TOOLS = [guideTool, ...draftTools, ...runTools, publishTool];
const MOST_ISSUES = 20;
const ANNOTATIONS = {
  reads: { readOnlyHint: true, openWorldHint: false },
  // The draft's earlier states can take any edit back.
  writes: { destructiveHint: false },
  acts: { destructiveHint: true },
};

function inWords(error: unknown): string {
  if (!isStudioError(error)) log.error({ err: error }, "An agent's request failed");
  const { message, issues = [] } = explained(error);
  const listed = issues.slice(1, MOST_ISSUES);
  return [message, ...listed.map((issue) => `${issue.path} ${issue.message}`)].join("\n");
}

function serverOf(agent: Agent): McpServer {
  const server = new McpServer({ name: "mortise", version: packageJson.version }, { instructions: INSTRUCTIONS });
  for (const { name, description, effect, inputs, run } of TOOLS)
    server.registerTool(
      name,
      { description, annotations: ANNOTATIONS[effect], inputSchema: z.strictObject(inputs) },
      async (args, context) => {
        try {
          const value = await run(agent, args, context);
          if (isInputRequiredResult(value)) return value;
          return { content: [{ type: "text", text: typeof value === "string" ? value : JSON.stringify(value) }] };
        } catch (error) {
          return { content: [{ type: "text", text: inWords(error) }], isError: true };
        }
      },
    );
  for (const [page, description] of Object.entries(GUIDES))
    server.registerResource(
      page,
      `mortise://guide/${page}`,
      { description, mimeType: "text/markdown" },
      async ({ href }) => ({
        contents: [{ uri: href, mimeType: "text/markdown", text: await readGuide(page) }],
      }),
    );
  return server;
}

export interface AgentRequest {
  request: Request;
  body: unknown;
  person: Person;
  label: string;
}

/** Serves one request, in either era. It keeps no session, so any replica can serve the next. */
export function serveAgent(services: Services, { request, body, person, label }: AgentRequest): Promise<Response> {
  const agent = {
    ...services,
    label,
    person: person.role === "admin" ? { ...person, role: "editor" as const } : person,
  };
  return createMcpHandler(() => serverOf(agent)).fetch(request, { parsedBody: body });
}

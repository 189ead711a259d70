import * as z from "zod";
import { demand } from "@/lib/auth/can";
import { StudioError } from "@/lib/base/errors";
import type { Draft } from "@/lib/drafts/drafts";
import { importCurl } from "@/lib/import/curl/import-curl";
import type { OpenApiImport } from "@/lib/import/openapi/convert";
import { type Definition, FORMAT } from "@/runtime/definition/types";
import { editTool } from "./edit-tool";
import { contentOf, MOST_NAMES, MOST_PROBLEMS, outline, part, problemsOf, rowOf } from "./parts";
import { type Agent, serverFor } from "./services";
import { agentTool, server } from "./tool";

function create({ drafts, person }: Agent, name: string, definition: Omit<Definition, "name">): Promise<Draft> {
  demand(person, "edit");
  return drafts.replace(name, person, { ...definition, name }, { ifNoneMatch: "*" });
}

export const draftTools = [
  agentTool({
    name: "list_servers",
    description: "Lists the MCP servers in this studio, with their URLs, live versions and any tools that are failing.",
    effect: "reads",
    inputs: {},
    async run({ servers, person }) {
      demand(person, "read");
      return { servers: (await servers.list(person)).map(({ hourly: _, ...summary }) => summary) };
    },
  }),
  agentTool({
    name: "create_server",
    description:
      "Makes an empty server. Add its tools with edit_draft. To start from an existing API, use import_api instead.",
    effect: "writes",
    inputs: {
      server: z.string().describe("Lowercase letters, digits and hyphens"),
      description: z.string().optional(),
    },
    run: async (agent, { server: name, description }) =>
      outline(await create(agent, name, { format: FORMAT, description })),
  }),
  agentTool({
    name: "import_api",
    description:
      "Turns an OpenAPI description or a curl command into tools. Give exactly one of openapiUrl, openapi and curl. Without server, it only shows what it would make. With it, it makes that new server. A credential in a command is not kept.",
    effect: "writes",
    inputs: {
      server: z.string().optional().describe("A name that no server has"),
      openapiUrl: z.string().optional(),
      openapi: z.string().optional().describe("The description's JSON or YAML text"),
      curl: z.string().optional(),
      only: z.array(z.string()).optional().describe("The names of the tools to keep"),
    },
    async run(agent, { server: name, openapiUrl, openapi, curl, only }) {
      demand(agent.person, "edit");
      if ([openapiUrl, openapi, curl].filter(Boolean).length !== 1)
        throw new StudioError("invalid", "Give exactly one of openapiUrl, openapi and curl.");
      const { definition, warnings }: Pick<OpenApiImport, "definition" | "warnings"> = curl
        ? importCurl(Buffer.from(curl), {})
        : JSON.parse(
            await (openapiUrl
              ? agent.openApi.fromUrl(openapiUrl, undefined, undefined, undefined)
              : agent.openApi.fromBytes(Buffer.from(openapi as string), undefined, {})),
          );
      const unknown = only?.find((each) => !definition.tools?.some((tool) => tool.name === each));
      if (unknown !== undefined)
        throw new StudioError(
          "not_found",
          `It has no tool named ${unknown}. Leave out only and server to see its tools.`,
        );
      const tools = (definition.tools ?? []).filter((tool) => only?.includes(tool.name) ?? true);
      const notes = warnings.slice(0, MOST_PROBLEMS);
      if (name === undefined)
        return {
          ...definition,
          tools: tools.length > 5 ? tools.slice(0, MOST_NAMES).map((tool) => tool.name) : tools,
          toolCount: tools.length,
          warnings: notes,
        };
      const draft = await create(agent, name, { ...definition, tools });
      return { ...outline(draft), warnings: notes, problems: await problemsOf(agent, draft) };
    },
  }),
  agentTool({
    name: "read_draft",
    description:
      "Reads a server's draft, which is what edits change and what callers do not get until it is published. Without parts, it gives the details and the names of all other parts. With parts, it gives each one's content and revision.",
    effect: "reads",
    inputs: { server, parts: z.array(z.strictObject(part)).max(50).optional() },
    async run(agent, { server: name, parts }) {
      const draft = await agent.drafts.read(await serverFor(agent, name, "read"));
      if (!parts) return outline(draft);
      const read = parts.map((wanted) => {
        const row = rowOf(draft.rows, wanted);
        return {
          ...wanted,
          ...(row ? { revision: row.revision, content: contentOf(row) } : { error: "There is no such part." }),
        };
      });
      return { parts: read };
    },
  }),
  editTool,
  agentTool({
    name: "list_problems",
    description:
      "Builds the draft and lists its errors and then its warnings. An error stops a publish, and so does a variable with no value.",
    effect: "reads",
    inputs: { server },
    run: async (agent, { server: name }) => ({
      problems: await problemsOf(agent, await agent.drafts.read(await serverFor(agent, name, "read"))),
    }),
  }),
];

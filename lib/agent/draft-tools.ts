import { randomUUID } from "node:crypto";
import * as z from "zod";
import { demand } from "@/lib/auth/can";
import { StudioError } from "@/lib/base/errors";
import { applyChanges, type RowChange } from "@/lib/drafts/draft-edits";
import type { Draft } from "@/lib/drafts/drafts";
import { importCurl } from "@/lib/import/curl/import-curl";
import type { OpenApiImport } from "@/lib/import/openapi/convert";
import { type Part, partName, type Row, type RowKind } from "@/runtime/definition/rows";
import { type Definition, FORMAT } from "@/runtime/definition/types";
import { checkProtections } from "./guards";
import { type Agent, serverFor } from "./services";
import { agentTool, server } from "./tool";

const KINDS = {
  details: "head",
  tool: "tools",
  resource: "resources",
  prompt: "prompts",
  test: "tests",
  file: "files",
} as const;
type Kind = keyof typeof KINDS;
const [MOST_PROBLEMS, MOST_NAMES] = [30, 500];

const part = {
  kind: z
    .enum(Object.keys(KINDS) as Kind[])
    .describe('"details" is the server itself: its instructions, env, apis, allowedHosts and dependencies'),
  name: z.string().optional().describe("The part's name, or a file's path. Details have none."),
};

const rowOf = (rows: readonly Row[], { kind, name = "" }: { kind: Kind; name?: string }): Row | undefined =>
  rows.find((row) => row.kind === KINDS[kind] && (kind === "details" || partName(row) === name));

function contentOf(row: Part): unknown {
  if (row.kind === "files") return row.body.source;
  if (row.kind !== "head") return row.body;
  const { format: _v, name: _n, tools: _t, resources: _r, prompts: _p, tests: _s, files: _f, ...details } = row.body;
  return details;
}

/** A part's own revision is given only with its content, so nothing can be replaced unread. */
function outline({ rows }: Draft): object {
  const names = (kind: RowKind): string[] => rows.filter((row) => row.kind === kind).map(partName);
  const head = rowOf(rows, { kind: "details" }) as Row;
  const lists = Object.values(KINDS).filter((kind) => kind !== "head");
  return {
    details: { revision: head.revision, content: contentOf(head) },
    ...Object.fromEntries(lists.map((kind) => [kind, names(kind)])),
  };
}

async function problemsOf({ problems }: Agent, { server: record }: Pick<Draft, "server">): Promise<string[]> {
  const all = (await problems.list(record)).map(({ severity, path, message }) => `${severity} at ${path}: ${message}`);
  return all.length > MOST_PROBLEMS ? [...all.slice(0, MOST_PROBLEMS), `And ${all.length - MOST_PROBLEMS} more.`] : all;
}

function create({ drafts, person }: Agent, name: string, definition: Omit<Definition, "name">): Promise<Draft> {
  demand(person, "edit");
  return drafts.replace(name, person, { ...definition, name }, { ifNoneMatch: "*" });
}

const change = z.strictObject({
  ...part,
  revision: z
    .int()
    .optional()
    .describe("What read_draft or your last edit gave for this part. Leave it out for a new part."),
  content: z
    .union([z.looseObject({}), z.string(), z.null()])
    .describe("The whole part: an object, or a file's text. null deletes it."),
});

function rowChange(rows: readonly Row[], { kind, name, revision = 0, content }: z.infer<typeof change>): RowChange {
  const given = typeof content === "object" ? content?.name : undefined;
  const [row, label] = [rowOf(rows, { kind, name: name ?? String(given) }), `${kind} ${name ?? given ?? ""}`.trim()];
  if (content !== null && (kind === "file") !== (typeof content === "string"))
    throw new StudioError(
      "invalid",
      `The content of ${label} must be ${kind === "file" ? "its text" : "an object, and not text"}.`,
    );
  if (!row && (content === null || revision !== 0))
    throw new StudioError("not_found", `Nothing was saved. There is no ${label}.`);
  if (row && row.revision !== revision)
    throw new StudioError(
      "conflict",
      `Nothing was saved. You have not seen ${label} as it is now. Read it with read_draft, and send the revision that it gives.`,
    );
  let body: unknown = content;
  if (kind === "file") body = content === null ? null : { path: name, source: content };
  else if (row?.kind === "head") body = content && { format: FORMAT, name: row.body.name, ...(content as object) };
  else body = content && { name, ...(content as object) };
  return { id: row?.id ?? randomUUID(), kind: KINDS[kind], baseRevision: revision, body };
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
  agentTool({
    name: "edit_draft",
    description: `Adds, replaces or deletes parts of a draft, all or none, and gives their new revisions and the draft's problems. A tool in code is two parts: ${JSON.stringify(
      [
        {
          kind: "tool",
          name: "greet",
          content: {
            description: "Greets someone",
            inputSchema: {
              type: "object",
              properties: { who: { type: "string", description: "Their name" } },
              required: ["who"],
            },
            handler: { type: "code", file: "tools/greet.ts" },
          },
        },
        { kind: "file", name: "tools/greet.ts", content: "export default async (args, ctx) => 'Hello, ' + args.who;" },
      ],
    )}. Handlers reach only the hosts in the details' allowedHosts. Declare a secret in the details' env; a person sets its value in the studio.`,
    effect: "writes",
    inputs: { server, changes: z.array(change).min(1).max(200) },
    async run(agent, { server: name, changes }) {
      let ids: string[] = [];
      const draft = await agent.drafts.edit(
        await serverFor(agent, name, "edit"),
        (rows) => {
          const wanted = changes.map((each) => rowChange(rows, each));
          const next = applyChanges(wanted)(rows);
          checkProtections(rows, next);
          ids = wanted.map(({ id }) => id);
          return next;
        },
        { agent: agent.label },
      );
      const saved = changes.map(({ kind, name: before }, index) => {
        const row = draft.rows.find(({ id }) => id === ids[index]);
        return row
          ? { kind, name: partName(row) || undefined, revision: row.revision }
          : { kind, name: before, deleted: true };
      });
      return { saved, problems: await problemsOf(agent, draft) };
    },
  }),
  agentTool({
    name: "list_problems",
    description: "Builds the draft and lists its errors, which stop a publish, and then its warnings.",
    effect: "reads",
    inputs: { server },
    run: async (agent, { server: name }) => ({
      problems: await problemsOf(agent, { server: await serverFor(agent, name, "read") }),
    }),
  }),
];

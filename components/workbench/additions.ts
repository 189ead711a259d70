import type { NewItem } from "@/components/items/item-edits";

/** The workbench's dialogs. A link can open one, as `?open=curl`. */
export const DIALOG_NAMES = ["curl", "openapi", "database", "mcp", "packages", "model", "table", "skill"] as const;

/** An item that is made at once, or a dialog. */
export type Addition = NewItem | (typeof DIALOG_NAMES)[number];

interface Choice {
  what: Addition;
  label: string;
  hint: string;
}

export const ADDITIONS: Record<"tools" | "resources" | "prompts" | "files", Choice[]> = {
  tools: [
    { what: "tool", label: "Code", hint: "A few lines of TypeScript" },
    { what: "request", label: "HTTP request", hint: "Call an API, with no code" },
    { what: "database", label: "From a database", hint: "PostgreSQL, MySQL or MariaDB" },
    { what: "curl", label: "From curl", hint: "Paste a command" },
    { what: "openapi", label: "From OpenAPI", hint: "Pick operations from a description" },
    { what: "mcp", label: "From an MCP server", hint: "Pick its tools, resources and prompts" },
  ],
  resources: [
    { what: "resource", label: "Resource", hint: "One document at a fixed URI" },
    { what: "template", label: "Resource template", hint: "Many, with variables in the URI" },
    { what: "skill", label: "Skill", hint: "Instructions and files that teach the model a job" },
  ],
  prompts: [{ what: "prompt", label: "Prompt", hint: "A message that people pick in their client" }],
  files: [{ what: "file", label: "Shared file", hint: "Code that handlers import" }],
};

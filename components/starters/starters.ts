import { type Definition, FORMAT } from "@/runtime/definition/types";
import { database } from "./database";
import { github } from "./github";
import { longJob } from "./long-job";
import { myGithub } from "./my-github";
import { notes } from "./notes";
import { prompts } from "./prompts";
import { report } from "./report";
import { rooms } from "./rooms";
import { skill } from "./skill";

export interface Starter {
  label: string;
  hint: string;
  definition: Definition;
  /** The workbench's dialog that comes next. */
  opens?: "openapi" | "curl" | "database" | "mcp";
}

const empty = (name: string): Definition => ({ format: FORMAT, name });

export const SOURCES: Starter[] = [
  { label: "Blank", hint: "Add tools yourself", definition: empty("my-server") },
  { label: "OpenAPI", hint: "Pick operations", definition: empty("my-api"), opens: "openapi" },
  { label: "curl", hint: "Paste a command", definition: empty("my-api"), opens: "curl" },
  { label: "Database", hint: "Paste its URL", definition: empty("my-database"), opens: "database" },
  { label: "From an MCP server", hint: "Pick its tools", definition: empty("my-tools"), opens: "mcp" },
];

export const STARTERS: Starter[] = [
  { label: "Notes", hint: "Code, a shared file and the store. Runs as it is.", definition: notes },
  { label: "Room booking", hint: "Tools that ask the person first. Runs as it is.", definition: rooms },
  { label: "Prompt library", hint: "Prompts and a resource, with no code. Runs as it is.", definition: prompts },
  { label: "Sales report", hint: "A chart and a table in the chat. Runs as it is.", definition: report },
  { label: "Long job", hint: "A task that survives a crash. Runs as it is.", definition: longJob },
  { label: "Skill", hint: "Teaches the model a way of working. Runs as it is.", definition: skill },
  { label: "GitHub issues", hint: "An HTTP API, with no code. Needs the internet.", definition: github },
  { label: "My GitHub", hint: "Tools that act as each person. Needs the internet.", definition: myGithub },
  {
    label: "SQL explorer",
    hint: "Read-only queries. Needs a database's URL.",
    definition: database,
    opens: "database",
  },
];

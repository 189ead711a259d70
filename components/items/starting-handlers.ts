import { type Edit, newRowId } from "@/components/draft/edits";
import type { ItemList } from "@/runtime/definition/types";

// What a handler is when it has just been made.

export const EMPTY_HANDLERS = {
  text: { text: "" },
  messages: { messages: [{ role: "user", text: "" }] },
  blob: { base64: "" },
  http: { method: "GET", url: "" },
  sql: { connection: "", query: "" },
  mcp: {},
};

const TYPES = { tools: "Tool", resources: "Resource", prompts: "Prompt" };

const STARTING_BODIES = {
  tools: "  // `args` has the inputs from the form. `ctx.env` has the server's settings.\n  return { received: args };",
  resources: '  // Return text, JSON or a Blob. Returning nothing means "not found".\n  return { requested: args };',
  prompts:
    '  // Return one user message as text, or a list of { role, content }.\n  return "Help me with " + JSON.stringify(args);',
};

export function startingCode(list: ItemList, name: string): string {
  return `import type { ${TYPES[list]} } from "mortise";

const handler: ${TYPES[list]}<${JSON.stringify(name)}> = async (args, ctx) => {
${STARTING_BODIES[list]}
};

export default handler;
`;
}

export const STARTING_COMPLETER = `import type { Completer } from "mortise";

const complete: Completer = async ({ value }, ctx) => {
  return ["first", "second"].filter((each) => each.startsWith(value));
};

export default complete;
`;

/** The path of a file that is named after its item. */
export const fileFor = (list: ItemList, name: string): string => `${list}/${name.replace(/[^\w-]+/g, "_")}.ts`;

export function codeFile(list: ItemList, name: string, path: string): Edit {
  return { id: newRowId(), kind: "files", body: { path, source: startingCode(list, name) } };
}

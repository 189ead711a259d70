// The tools that a server with `toolSearch` lists in place of its own.

import { isObject, type JsonObject } from "../definition/json";
import type { Definition, Tool } from "../definition/types";

export const [SEARCH_TOOL, CALL_TOOL, READ_TOOL] = ["search_tools", "call_tool", "call_read_only_tool"];
export const SEARCH_TOOLS = [SEARCH_TOOL, CALL_TOOL, READ_TOOL];

export const isReadOnly = ({ annotations }: Pick<Tool, "annotations">): boolean => annotations?.readOnlyHint === true;

/** Whether a tool that clients may use is in the server's list, and not only found by searching. */
export const staysListed = (tool: Tool, { toolSearch }: Definition): boolean =>
  !toolSearch || Boolean(tool.alwaysListed || tool.comesWith);

export function searchTools({ toolSearch }: Definition): Tool[] {
  if (!toolSearch) return [];
  const common = { alwaysListed: true, handler: { type: "text", text: "Only a client can use this tool." } } as const;
  const query = {
    type: "string",
    maxLength: 500,
    description: "A few words for the action and its subject, such as: list open invoices",
  };
  const properties = {
    name: { type: "string", description: `The tool's name, as ${SEARCH_TOOL} gave it` },
    arguments: {
      type: "object",
      additionalProperties: true,
      description: "Arguments that fit that tool's inputSchema",
    },
  };
  const inputSchema = { type: "object", properties, required: ["name"], additionalProperties: false };
  return [
    {
      name: SEARCH_TOOL,
      description: `Finds this server's tools, most of which are not listed. It gives the best matches with their input schemas. Run one with ${READ_TOOL} if it is marked readOnly, and otherwise with ${CALL_TOOL}. If none fits, search again in other words.`,
      inputSchema: { type: "object", properties: { query }, required: ["query"] },
      annotations: { readOnlyHint: true, openWorldHint: false },
      ...common,
    },
    {
      name: CALL_TOOL,
      description: `Runs a tool that ${SEARCH_TOOL} found. It may change or delete things.`,
      inputSchema,
      ...common,
    },
    {
      name: READ_TOOL,
      description: `Runs a tool that ${SEARCH_TOOL} found and marked readOnly. It refuses any other.`,
      inputSchema,
      annotations: { readOnlyHint: true },
      ...common,
    },
  ];
}

/** The call that a call of CALL_TOOL or READ_TOOL stands for, if it has the right shape. */
export function innerCall({ name, arguments: outer }: JsonObject): { name: string; arguments: JsonObject } | undefined {
  if ((name !== CALL_TOOL && name !== READ_TOOL) || !isObject(outer)) return undefined;
  const { name: inner, arguments: args = {}, ...rest } = outer;
  const isWhole = typeof inner === "string" && isObject(args) && Object.keys(rest).length === 0;
  return isWhole ? { name: inner, arguments: args } : undefined;
}

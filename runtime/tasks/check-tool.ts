import type { Definition, Tool } from "../definition/types";
import { CHECK_TOOL } from "./task";

const polledTools = ({ tools = [] }: Definition): Tool[] =>
  tools.filter(({ task, disabled }) => task?.poll && !disabled);

/** The tool that a server lists if it has a polled one. It is open to whoever may use any of those. */
export function checkTool(definition: Definition): Tool[] {
  const polled = polledTools(definition);
  if (polled.length === 0) return [];
  const properties = {
    id: { type: "string", description: "The id that the tool gave when it started" },
    cancel: { type: "boolean", description: "Stop the task instead of waiting for it" },
  };
  return [
    {
      name: CHECK_TOOL,
      description:
        "Gives the result of a tool that went on in the background. It waits a while for the task to end, so call it again at once if the task is still working.",
      inputSchema: { type: "object", properties, required: ["id"] },
      annotations: { destructiveHint: false, idempotentHint: true, openWorldHint: false },
      ...(polled.every(({ hidden }) => hidden) && { hidden: true }),
      ...(polled.every(({ groups }) => groups) && { groups: polled.flatMap(({ groups = [] }) => groups) }),
      comesWith: polled.flatMap(({ name, aliases = [] }) => [name, ...aliases]),
      handler: { type: "text", text: "Only a client can ask about its tasks." },
    },
  ];
}

import type { Draft } from "@/lib/drafts/drafts";
import { renamedRowOf } from "@/lib/drafts/item-renames";
import { propertiesOf } from "@/runtime/definition/arguments";
import type { Definition } from "@/runtime/definition/types";
import { namesOf } from "./attempts";

/** The draft, with evals that are fair to the live version: they use its names for tools, and only inputs that it has. */
export function asLiveKnowsIt({ server, rows, definition }: Draft, { tools = [] }: Definition): Definition {
  const rowOf = new Map(tools.map((tool) => [renamedRowOf(server, "tools/call", tool.name), tool]));
  const evals = definition.evals?.map((each) => {
    const names = namesOf(definition, each);
    const row = rows.find((one) => one.kind === "tools" && one.body.name === names[0]);
    const tool = tools.find(({ name }) => names.includes(name)) ?? (row && rowOf.get(row.id));
    if (!tool) return each;
    const known = Object.entries(each.arguments ?? {}).filter(([name]) =>
      Object.hasOwn(propertiesOf(tool.inputSchema), name),
    );
    return { ...each, tool: tool.name, arguments: Object.fromEntries(known) };
  });
  return { ...definition, tools, evals };
}

import type { CallToolResult } from "@modelcontextprotocol/server";
import type { JsonObject } from "../definition/json";
import type { Definition } from "../definition/types";
import { audienceOfTool, mayUse } from "../server/audience";
import type { CallInfo } from "../server/call";
import { CallFailure } from "../server/failure";
import type { Items } from "../server/items";
import { toolResult } from "../server/results";
import type { Call } from "../server/runtime";
import { CALL_TOOL, innerCall, isReadOnly, READ_TOOL, SEARCH_TOOL, SEARCH_TOOLS } from "./search-tools";
import { ToolIndex } from "./tool-index";

type Plan = { inner: { name: string; arguments: JsonObject } } | Pick<Call<CallToolResult>, "work">;

const refusing = (message: string): Plan => ({
  work: () => Promise.reject(new CallFailure("invalid_arguments", message)),
});

/** Serves the three tools of `toolSearch`. */
export class SearchCalls {
  readonly #index: ToolIndex;

  constructor(definition: Definition) {
    this.#index = new ToolIndex(definition);
  }

  /** Gives the call to make in this one's place, or the work that answers it. Any other call needs neither. */
  plan(items: Items, info: CallInfo, name: string, args: JsonObject): Plan | undefined {
    if (name === SEARCH_TOOL)
      return {
        work: async (context) => {
          await items.admit(items.tool(name), name, args, context);
          const tools = this.#index.search(args.query as string, (tool) => mayUse(info, audienceOfTool(tool)));
          return toolResult(items.tool(name), { tools });
        },
      };
    const inner = innerCall({ name, arguments: args });
    if (!inner) return undefined;
    const tool = items.catalog.tools.get(inner.name);
    if (!tool || tool.hidden || SEARCH_TOOLS.includes(tool.name) || !mayUse(info, audienceOfTool(tool)))
      return refusing(`There is no tool named ${inner.name.slice(0, 128)} to run. Find one with ${SEARCH_TOOL}.`);
    if (name === READ_TOOL && !isReadOnly(tool))
      return refusing(`${inner.name} is not read-only. Run it with ${CALL_TOOL}.`);
    return { inner };
  }
}

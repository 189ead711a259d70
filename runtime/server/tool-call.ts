import { type CallToolResult, type InputRequiredResult, isInputRequiredResult } from "@modelcontextprotocol/server";
import type { JsonObject } from "../definition/json";
import type { JsonSchema, Tool } from "../definition/types";
import type { CallInfo } from "./call";
import type { Exchange } from "./context";
import { CallFailure } from "./failure";
import type { Runtime } from "./runtime";

export const mayUse = ({ tools }: CallInfo, tool: Tool | undefined): boolean =>
  !tools || (tool !== undefined && [tool.name, ...(tool.aliases ?? [])].some((name) => tools.includes(name)));

/** Answers `tools/call`, or rejects with a ProtocolError. `project` fits a result to the client's revision. */
export async function callTool(
  runtime: Runtime,
  exchange: Exchange,
  { name, arguments: args = {} }: { name: string; arguments?: JsonObject },
  project: (result: CallToolResult, outputSchema: JsonSchema | undefined) => CallToolResult,
): Promise<CallToolResult | InputRequiredResult> {
  const tool = runtime.items.catalog.tools.get(name);
  try {
    const result = await runtime.call(exchange, {
      subject: [name, args],
      singleUse: tool?.confirm !== undefined,
      work: async (ctx) => {
        if (!mayUse(exchange.info, tool)) throw new CallFailure("not_found", `Tool ${name} not found`);
        return runtime.items.callTool(name, args, ctx);
      },
    });
    return isInputRequiredResult(result) ? result : project(result, tool?.outputSchema);
  } catch (error) {
    if (!(error instanceof Error && "outcome" in error) || error.outcome === "not_found" || error.outcome === "refused")
      throw error;
    // As a result, the model reads the failure and can correct its call.
    return { content: [{ type: "text", text: error.message }], isError: true };
  }
}

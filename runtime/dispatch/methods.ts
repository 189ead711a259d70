import {
  type CallToolResult,
  type CompleteRequestParams,
  type InputRequiredResult,
  isInputRequiredResult,
} from "@modelcontextprotocol/server";
import type { JsonObject } from "../definition/json";
import { listedOutputs } from "../definition/listed-schemas";
import type { Item, JsonSchema } from "../definition/types";
import { audienceOfTool, mayUse } from "../server/audience";
import type { CallInfo } from "../server/call";
import type { Exchange } from "../server/context";
import { CallFailure } from "../server/failure";
import type { ListKey } from "../server/listings";
import type { Call, Runtime } from "../server/runtime";

/** Fits a tool's result to the client's revision. */
export type Projection = (result: CallToolResult, outputSchema: JsonSchema | undefined) => CallToolResult;

/** A hidden item is refused in the words for one that does not exist. */
function refuseHidden(item: Item | undefined, { byAuthor }: CallInfo, notFound: string): void {
  if (item?.hidden && !byAuthor) throw new CallFailure("not_found", notFound);
}

async function callTool(
  runtime: Runtime,
  exchange: Exchange,
  { name, arguments: args = {} }: { name: string; arguments?: JsonObject },
  project: Projection,
): Promise<CallToolResult | InputRequiredResult> {
  const searching = runtime.platform.search?.plan(runtime.items, exchange.info, name, args);
  if (searching && "inner" in searching) return callTool(runtime, exchange, searching.inner, project);
  const tool = runtime.items.catalog.tools.get(name);
  try {
    const { info } = exchange;
    const isOpen = tool && (!tool.hidden || info.byAuthor) && mayUse(info, audienceOfTool(tool));
    const call: Call<CallToolResult> = {
      subject: [name, args],
      singleUse: tool?.confirm !== undefined,
      timeoutMs: tool?.timeoutMs,
      tool: tool?.name,
      work: async (ctx) => {
        if (!isOpen) throw new CallFailure("not_found", `Tool ${name} not found`);
        return runtime.items.callTool(name, args, ctx);
      },
      ...searching,
    };
    const asTask = isOpen && runtime.platform.tasks?.plan(runtime.items, exchange, tool, name, args);
    const result = await runtime.call(exchange, asTask ? { ...call, ...asTask } : call);
    const isFinal = !isInputRequiredResult(result) && result.resultType !== "task";
    return !isFinal ? result : project(result, tool && listedOutputs(tool));
  } catch (error) {
    if (!(error instanceof Error && "outcome" in error) || error.outcome === "not_found" || error.outcome === "refused")
      throw error;
    // The failure is returned as a result, so that the model reads it and can correct its call.
    return { content: [{ type: "text", text: error.message }], isError: true };
  }
}

/** It is given parameters that have the protocol's shape, and rejects only with a ProtocolError. */
type Method = (runtime: Runtime, exchange: Exchange, params: never, project: Projection) => Promise<object>;

/** The methods that can run an author's code. Every way into a server ends here. */
export const HANDLER_METHODS: Readonly<Record<string, Method>> = {
  "tools/call": callTool,
  "resources/read": (runtime, exchange, { uri }: { uri: string }) =>
    runtime.call(exchange, {
      subject: uri,
      errorData: { uri },
      work: async (ctx) => {
        refuseHidden(runtime.items.catalog.findHidden(uri), exchange.info, `Resource not found: ${uri}`);
        return runtime.items.readResource(uri, ctx);
      },
    }),
  "prompts/get": (
    runtime,
    exchange,
    { name, arguments: args = {} }: { name: string; arguments?: Record<string, string> },
  ) =>
    runtime.call(exchange, {
      subject: [name, args],
      work: async (ctx) => {
        refuseHidden(runtime.items.catalog.prompts.get(name), exchange.info, `Prompt ${name} not found`);
        return runtime.items.getPrompt(name, args, ctx);
      },
    }),
  "completion/complete": (runtime, exchange, params: CompleteRequestParams) =>
    runtime.call(
      { ...exchange, mayAsk: false },
      {
        subject: params,
        work: async (ctx) => {
          const [{ ref }, { prompts, byAddress }] = [params, runtime.items.catalog];
          if (ref.type === "ref/prompt")
            refuseHidden(prompts.get(ref.name), exchange.info, `Prompt ${ref.name} not found`);
          else refuseHidden(byAddress.get(ref.uri), exchange.info, `Resource template ${ref.uri} not found`);
          return runtime.items.complete(params, ctx);
        },
      },
    ),
};

export const runsHandler = ({ method }: { method: string }): boolean => Object.hasOwn(HANDLER_METHODS, method);

export const LIST_METHODS: Readonly<Record<string, ListKey>> = {
  "tools/list": "tools",
  "resources/list": "resources",
  "resources/templates/list": "resourceTemplates",
  "prompts/list": "prompts",
};

/** The methods whose answer depends only on the definition and on the items that the caller may use. */
export const DESCRIBING_METHODS = ["server/discover", ...Object.keys(LIST_METHODS)];

import { CLIENT_INFO_META_KEY } from "@modelcontextprotocol/server";
import type { CallFacts } from "@/lib/calls/open-call";
import { isObject } from "@/runtime/definition/json";
import { limits } from "@/runtime/definition/limits";
import { type Mask, shorten } from "@/runtime/definition/mask";
import { metaOf, type RpcRequest } from "@/runtime/dispatch/rpc";
import { CALL_METHODS } from "@/runtime/server/call";

/** What the call log says of a request, or undefined for one that runs no handler. */
export function describeCall(
  request: RpcRequest,
  mask: Mask,
): Pick<CallFacts, "method" | "name" | "client" | "arguments"> | undefined {
  const method = CALL_METHODS.find((known) => known === request.method);
  if (!method) return undefined;
  const { name, uri, arguments: args } = request.params;
  const subject = method === "resources/read" ? uri : name;
  const client = metaOf(request)[CLIENT_INFO_META_KEY];
  return {
    method,
    name: typeof subject === "string" ? shorten(mask(subject), 300) : "",
    client: isObject(client) && typeof client.name === "string" ? client.name.slice(0, 100) : null,
    arguments: args === undefined ? undefined : shorten(mask(JSON.stringify(args)), limits.loggedText),
  };
}

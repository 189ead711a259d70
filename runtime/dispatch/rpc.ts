import { INTERNAL_ERROR, PROTOCOL_VERSION_META_KEY } from "@modelcontextprotocol/server";
import { isObject, type JsonObject } from "../definition/json";
import type { Sink } from "./sink";

export type RpcId = string | number | null;

export interface RpcError {
  jsonrpc: "2.0";
  id: RpcId;
  error: { code: number; message: string };
}

/** The code for a refusal at the HTTP level, where the status says more than the code can. */
export const REFUSED = -32_000;

export function rpcError(code: number, message: string, id: RpcId = null): RpcError {
  return { jsonrpc: "2.0", id, error: { code, message } };
}

export interface RpcRequest {
  id: string | number;
  method: string;
  params: JsonObject;
}

/** Finds the messages in a body that expect an answer. Only the 2025-03-26 revision sends more than one. */
export function requestsIn(body: unknown): RpcRequest[] {
  const requests: RpcRequest[] = [];
  for (const message of Array.isArray(body) ? body : [body]) {
    if (!isObject(message)) continue;
    const { id, method, params } = message;
    if (typeof method === "string" && (typeof id === "string" || typeof id === "number"))
      requests.push({ id, method, params: isObject(params) ? params : {} });
  }
  return requests;
}

export const metaOf = ({ params }: RpcRequest): JsonObject => (isObject(params._meta) ? params._meta : {});

export const isModern = (request: RpcRequest): boolean => PROTOCOL_VERSION_META_KEY in metaOf(request);

/** What is needed to answer a request. It holds none of the arguments, which may be large. */
export interface Addressee extends Pick<RpcRequest, "id" | "method"> {
  modern: boolean;
}

export const addresseeOf = (request: RpcRequest): Addressee => ({
  id: request.id,
  method: request.method,
  modern: isModern(request),
});

/** Answers a request that got no answer from its handler. A tool's failure is a result, so that the model reads it. */
export function failureReply({ id, method, modern }: Addressee, message: string): string {
  const result = {
    content: [{ type: "text", text: message }],
    isError: true,
    ...(modern && { resultType: "complete" }),
  };
  return JSON.stringify(
    method === "tools/call" ? { jsonrpc: "2.0", id, result } : rpcError(INTERNAL_ERROR, message, id),
  );
}

/** Ends a whole POST with one failure for each of its requests. */
export function failAll(addressees: Addressee[], message: string, sink: Pick<Sink, "send" | "end">): void {
  const replies = addressees.map((addressee) => failureReply(addressee, message));
  const last = replies.pop();
  for (const reply of replies) sink.send(reply);
  sink.end(last ? { status: 200, json: last } : { status: 502, json: JSON.stringify(rpcError(REFUSED, message)) });
}

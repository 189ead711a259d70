import type { IncomingMessage } from "node:http";
import { CLIENT_INFO_META_KEY, PROTOCOL_VERSION_META_KEY } from "@modelcontextprotocol/server";
import { StudioError } from "@/lib/base/errors";
import type { CallFacts } from "@/lib/calls/open-call";
import { findTooDeep, isObject, type JsonObject } from "@/runtime/definition/json";
import { limits, mebibytes } from "@/runtime/definition/limits";
import { type Mask, shorten } from "@/runtime/definition/mask";
import { CALL_METHODS } from "@/runtime/server/call";
import { rpcError } from "@/runtime/server/front/rpc";
import { versionOfState } from "@/runtime/server/questions/state";

export interface RpcRequest {
  id: string | number;
  method: string;
  params: JsonObject;
}

export interface Posted {
  text: string;
  body: unknown;
  /** The messages in the body that expect an answer. Only the 2025-03-26 revision sends more than one. */
  requests: RpcRequest[];
}

export class ParseError extends StudioError {
  constructor() {
    super("bad_request", "The body is not valid JSON.");
  }
}

const decoder = new TextDecoder();

function readBytes(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const refuse = (): void =>
      reject(new StudioError("too_large", `A request can be ${mebibytes(limits.requestBytes)} at most.`));
    if (Number(request.headers["content-length"]) > limits.requestBytes) return refuse();
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > limits.requestBytes) refuse();
      else chunks.push(chunk);
    });
    request.on("end", () => resolve(Buffer.concat(chunks)));
    request.on("error", () => reject(new StudioError("bad_request", "The request was cut short.")));
  });
}

export async function readPosted(request: IncomingMessage): Promise<Posted> {
  const text = decoder.decode(await readBytes(request));
  let body: unknown;
  try {
    body = JSON.parse(text);
  } catch {
    throw new ParseError();
  }
  if (findTooDeep(body, limits.jsonDepth)) {
    throw new StudioError("bad_request", `JSON can be nested ${limits.jsonDepth} levels deep at most.`);
  }
  if (Array.isArray(body) && body.length > 100)
    throw new StudioError("bad_request", "A batch can have 100 messages at most.");
  const requests = (Array.isArray(body) ? body : [body]).flatMap((message): RpcRequest[] => {
    if (!isObject(message)) return [];
    const { id, method, params } = message;
    if (typeof method !== "string" || (typeof id !== "string" && typeof id !== "number")) return [];
    return [{ id, method, params: isObject(params) ? params : {} }];
  });
  return { text, body, requests };
}

const metaOf = ({ params }: RpcRequest): JsonObject => (isObject(params._meta) ? params._meta : {});

/** The version that asked the questions which this request answers. The runtime refuses a state that lies about it. */
export function askingVersion({ body, requests: [request] }: Posted): number | undefined {
  if (!request || Array.isArray(body) || !(PROTOCOL_VERSION_META_KEY in metaOf(request))) return undefined;
  return (
    (CALL_METHODS.some((method) => method === request.method) && versionOfState(request.params.requestState)) ||
    undefined
  );
}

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

/** The answer to a request that its sandbox could not answer. A tool's failure is a result, so the model reads it. */
export function failureReply(request: RpcRequest, message: string): object {
  if (request.method !== "tools/call") return rpcError(-32_603, message, request.id);
  const modern = PROTOCOL_VERSION_META_KEY in metaOf(request);
  const result = {
    content: [{ type: "text", text: message }],
    isError: true,
    ...(modern && { resultType: "complete" }),
  };
  return { jsonrpc: "2.0", id: request.id, result };
}

export function calledTools({ requests }: Posted): string[] {
  return requests.flatMap(({ method, params }) =>
    method === "tools/call" && typeof params?.name === "string" ? [params.name] : [],
  );
}

import { Buffer } from "node:buffer";
import {
  type CallToolResult,
  type GetPromptResult,
  type ReadResourceResult,
  specTypeSchemas,
} from "@modelcontextprotocol/server";
import type { McpResult, Page, Result } from "../definition/authoring";
import { isObject } from "../definition/json";
import { pagingOf } from "../definition/listed-schemas";
import { schemaFault } from "../definition/schema-check";
import type { Prompt, Resource, Tool } from "../definition/types";
import { EncodedBytes } from "../handlers/blob/kind";
import { CallFailure } from "./failure";

/** A class, so that no data that a handler passes on can be taken for one. */
export class ExactResult implements Result {
  readonly mcpResult: McpResult;

  constructor(mcpResult: McpResult) {
    this.mcpResult = mcpResult;
  }
}

const OCTETS = "application/octet-stream";

/** For things that JSON would silently turn into {}, it tells what was probably meant. */
function mistakeIn(value: unknown): string | undefined {
  // Naming the class would make Deno load its streams and `fetch`, which many servers never use.
  if (Object.getPrototypeOf(Object(value))?.[Symbol.toStringTag] === "Response")
    return "it is a Response, so return await response.json() or response.text()";
  if (value instanceof Map) return "it is a Map, so return Object.fromEntries(map)";
  if (value instanceof Set) return "it is a Set, so return [...set]";
  return value instanceof Error ? "it is an Error, so throw it" : undefined;
}

export function toJson(value: unknown): string {
  try {
    const mistake = mistakeIn(value);
    if (mistake) throw new Error(mistake);
    const text = JSON.stringify(value);
    if (text === undefined) throw new Error(`it is a ${typeof value}`);
    return text;
  } catch (error) {
    throw new CallFailure("invalid_result", `The handler's result cannot be sent as JSON: ${(error as Error).message}`);
  }
}

async function toBinary(
  value: unknown,
  fallbackType = OCTETS,
): Promise<{ data: string; mimeType: string } | undefined> {
  if (value instanceof EncodedBytes) return { data: value.base64, mimeType: fallbackType };
  if (value instanceof ArrayBuffer) return toBinary(new Uint8Array(value), fallbackType);
  if (value instanceof Uint8Array) return { data: Buffer.from(value).toString("base64"), mimeType: fallbackType };
  if (!(value instanceof Blob)) return undefined;
  return { data: Buffer.from(await value.arrayBuffer()).toString("base64"), mimeType: value.type || fallbackType };
}

/** Checks a result that the author put together, since a client would refuse a wrong one with no hint of the cause. */
function checked<T>(type: "CallToolResult" | "ReadResourceResult" | "GetPromptResult", value: unknown): T {
  const plain = JSON.parse(toJson(value));
  const verdict = specTypeSchemas[type]["~standard"].validate(plain);
  // Members that a tool's content does not have are left out, whichever way the call came.
  if (!verdict.issues) return type === "CallToolResult" ? (verdict.value as T) : plain;
  const faults = verdict.issues.map(({ path = [], message }) => `${path.map(String).join(".")}: ${message}`);
  throw new CallFailure("invalid_result", `The handler's result is not a valid ${type}. ${faults.join("; ")}`);
}

async function toolContent(tool: Tool, value: unknown): Promise<CallToolResult> {
  if (value instanceof ExactResult) {
    // A result that a handler passes on must not be taken for a task or for questions.
    const given = { content: [], ...value.mcpResult, resultType: undefined };
    const result = checked<Partial<CallToolResult>>("CallToolResult", given);
    const { content = [], structuredContent } = result;
    // A host that shows no view has only the text.
    const isWhole = tool.view ? content.some(({ type }) => type === "text") : "content" in value.mcpResult;
    if (isWhole || structuredContent === undefined) return result as CallToolResult;
    return { ...result, content: [...content, { type: "text", text: toJson(structuredContent) }] };
  }
  if (value === undefined) return { content: [] };
  if (typeof value === "string") {
    return { content: [{ type: "text", text: value }], ...(tool.outputSchema && { structuredContent: value }) };
  }
  const binary = await toBinary(value);
  if (binary) {
    const type = /^(image|audio)\//.exec(binary.mimeType)?.[1] as "image" | "audio" | undefined;
    const resource = { uri: `tool://${tool.name}/result`, mimeType: binary.mimeType, blob: binary.data };
    return { content: [type ? { type, ...binary } : { type: "resource", resource }] };
  }
  const text = toJson(value);
  const structured = tool.outputSchema !== undefined || text.startsWith("{");
  return { content: [{ type: "text", text }], ...(structured && { structuredContent: JSON.parse(text) }) };
}

export async function toolResult(tool: Tool, value: unknown): Promise<CallToolResult> {
  const result = await toolContent(tool, value);
  if (!tool.outputSchema || result.isError) return result;
  const fault =
    result.structuredContent === undefined
      ? "It returned no structured value."
      : schemaFault(tool.outputSchema, pagingOf(tool) ? (value as Page<unknown>).result : result.structuredContent);
  if (fault)
    throw new CallFailure("invalid_result", `The result of ${tool.name} does not match its output schema. ${fault}`);
  return result;
}

export async function resourceResult(resource: Resource, uri: string, value: unknown): Promise<ReadResourceResult> {
  if (value instanceof ExactResult) return checked("ReadResourceResult", value.mcpResult);
  if (value === undefined) throw new CallFailure("not_found", `Resource not found: ${uri}`);
  const { mimeType } = resource;
  if (typeof value === "string") return { contents: [{ uri, mimeType: mimeType ?? "text/plain", text: value }] };
  const binary = await toBinary(value, mimeType);
  if (binary) return { contents: [{ uri, mimeType: binary.mimeType, blob: binary.data }] };
  return { contents: [{ uri, mimeType: mimeType ?? "application/json", text: toJson(value) }] };
}

async function promptMessages(prompt: Prompt, value: unknown): Promise<unknown[]> {
  if (value === undefined) return [];
  if (Array.isArray(value)) {
    return value.map((message) =>
      isObject(message) && typeof message.content === "string"
        ? { ...message, content: { type: "text", text: message.content } }
        : message,
    );
  }
  const { content } = await toolContent({ name: encodeURIComponent(prompt.name) } as Tool, value);
  return content.map((block) => ({ role: "user", content: block }));
}

export async function promptResult(prompt: Prompt, value: unknown): Promise<GetPromptResult> {
  if (value instanceof ExactResult) return checked("GetPromptResult", value.mcpResult);
  return checked("GetPromptResult", { description: prompt.description, messages: await promptMessages(prompt, value) });
}

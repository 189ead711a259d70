// One tool calling another, with `ctx.call`.

import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import type { CallToolResult } from "@modelcontextprotocol/server";
import type { Json } from "../definition/authoring";
import { isSafeMethod } from "../definition/http-methods";
import { isObject, type JsonObject } from "../definition/json";
import { limits, mebibytes } from "../definition/limits";
import type { Tool } from "../definition/types";
import { audienceOfTool, CALL_INFO, isInAudience } from "./audience";
import { currentCall, inCallScope } from "./call-scope";
import type { HandlerContext } from "./context";
import { CallFailure } from "./failure";
import type { Items } from "./items";
import { currentOnce, type Round } from "./questions/round";
import { ExactResult, toJson, toolResult } from "./results";

/** A handler's place among the calls that led to it. */
export interface Frame {
  /** The tools that are running, the outermost first. */
  chain: string[];
  /** It begins the keys of this handler's questions and of its `once`, so that two tools can use the same key. */
  prefix: string;
}

export interface Chaining {
  items: Items;
  round: Round;
  contextFor(frame: Frame): HandlerContext;
}

/** A value in a form that can be kept from one round of questions to the next. */
type Kept = { value?: Json } | { base64: string; type: string };

const CONFIRMATION = "confirmation";

/** Whether a question's key is that of a called tool's confirmation, whose answer counts only once. */
export const isNestedConfirmation = (key: string): boolean =>
  key.startsWith("call-") && key.endsWith(`.${CONFIRMATION}`);

const textIn = ({ content }: CallToolResult): string =>
  content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");

/** Holds a tool's value to all that a client's result is held to. */
async function checked(tool: Tool, value: unknown): Promise<Kept> {
  const result = await toolResult(tool, value);
  if (result.isError) throw new CallFailure("error", textIn(result));
  if (JSON.stringify(result.content).length > limits.resultBytes)
    throw new CallFailure(
      "invalid_result",
      `The result of ${tool.name} is larger than the limit of ${mebibytes(limits.resultBytes)}.`,
    );
  if (value instanceof Blob || value instanceof ArrayBuffer || value instanceof Uint8Array) {
    const blob = value instanceof Blob ? value : new Blob([value as ArrayBuffer]);
    return { base64: Buffer.from(await blob.arrayBuffer()).toString("base64"), type: blob.type };
  }
  if (!(value instanceof ExactResult)) return { value: value === undefined ? value : JSON.parse(toJson(value)) };
  const isText = result.content.every(({ type }) => type === "text");
  return { value: (result.structuredContent ?? (isText ? textIn(result) : result.content)) as Json };
}

function onlyReads({ handler, annotations }: Tool): boolean {
  if (handler.type === "sql") return !handler.write;
  return annotations?.readOnlyHint === true || (handler.type === "http" && isSafeMethod(handler.method));
}

async function callTool(
  { items, round, contextFor }: Chaining,
  tool: Tool,
  frame: Frame,
  args: JsonObject,
): Promise<unknown> {
  const context = contextFor(frame);
  if (!isInAudience(context[CALL_INFO], audienceOfTool(tool)))
    throw new Error(`This needs the tool ${tool.name}, which is limited to groups that the caller is not in.`);
  const run = await items.admit(tool, tool.name, args, context, CONFIRMATION);
  const work = async (): Promise<Kept> => checked(tool, await run());
  // A question restarts the calling handler, and what has changed data must not run again. Only code and other servers can ask in between.
  const kept = (await (onlyReads(tool)
    ? work()
    : ["code", "mcp"].includes(tool.handler.type)
      ? round.remember(frame.prefix, work)
      : round.once(frame.prefix, work))) as Kept;
  return "base64" in kept ? new Blob([Buffer.from(kept.base64, "base64")], { type: kept.type }) : kept.value;
}

/** Runs `work` as a step of the call's trace, with its own requests and statements under it. */
async function traced(name: string, args: JsonObject, work: () => Promise<unknown>): Promise<unknown> {
  const scope = currentCall();
  if (!scope?.log) return work();
  const step = scope.log.begin({ type: "call", name, arguments: JSON.stringify(args) });
  try {
    const value = await inCallScope({ ...scope, within: step.index }, work);
    step.end({ result: value instanceof Blob ? `${value.size} bytes` : JSON.stringify(value) });
    return value;
  } catch (error) {
    step.end({ error: String((error as Error)?.message ?? error) });
    throw error;
  }
}

/** Makes the `ctx.call` of the handler that runs in `frame`. */
export function toolCaller(
  chaining: Chaining,
  { chain, prefix }: Frame,
): (name: string, args?: unknown) => Promise<unknown> {
  const repeats = new Map<string, number>();
  return async (name, given = {}) => {
    // Otherwise the client would be told that the tool which it called does not exist.
    if (!chaining.items.catalog.tools.has(name))
      throw new Error(`ctx.call cannot run "${name}": this server has no such tool, or it is switched off.`);
    if (!isObject(given)) throw new TypeError("ctx.call takes its arguments as an object.");
    const [tool, json] = [chaining.items.tool(name), JSON.stringify(given)];
    if (chain.includes(tool.name))
      throw new Error(`Tools cannot call each other in a loop: ${[...chain, tool.name].join(" → ")}.`);
    // A restart skips the calls inside a `once`, so those are counted apart from the others.
    const call = createHash("sha256")
      .update(`${prefix} ${currentOnce()} ${tool.name} ${json}`)
      .digest("hex")
      .slice(0, 16);
    repeats.set(call, (repeats.get(call) ?? 0) + 1);
    const frame = { chain: [...chain, tool.name], prefix: `call-${call}-${repeats.get(call)}.` };
    const args = JSON.parse(json);
    return traced(tool.name, args, () => callTool(chaining, tool, frame, args)).catch((error) => {
      // The arguments were the author's, so the client is not to blame for them.
      throw error instanceof CallFailure && error.outcome === "invalid_arguments" ? new Error(error.message) : error;
    });
  };
}

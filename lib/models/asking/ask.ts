import { randomBytes } from "node:crypto";
import { jsonSchema, streamText } from "ai";
import type { Usage } from "@/lib/models/last-run";
import { inputsOf, type Offer } from "@/lib/models/offer";
import { isObject, type JsonObject } from "@/runtime/definition/json";
import type { Tool } from "@/runtime/definition/types";
import { type Connection, modelFor } from "./connection";
import { forProvider, type Message, type Part } from "./messages";
import { ProviderError, providerError } from "./provider-error";

const [ANSWER_MS, MOST_OUTPUT_TOKENS] = [300_000, 8_192];

// The SDK would print its warnings among the studio's JSON log.
globalThis.AI_SDK_LOG_WARNINGS = false;

export interface ModelCall {
  id: string;
  name: string;
  arguments: JsonObject;
  tool?: Tool;
  /** Why it cannot be run. */
  fault?: string;
}

export interface Answer {
  parts: Part[];
  calls: ModelCall[];
  usage: Usage;
  /** Why it is not whole. */
  cutShort?: string;
}

interface Question {
  offer: Offer;
  messages: Message[];
  signal: AbortSignal;
  /** How often a rate limit or an outage is waited out. */
  retries?: number;
  onText?(text: string): void;
}

const CUT_SHORT: Record<string, string> = {
  length: `The answer was cut off at ${MOST_OUTPUT_TOKENS.toLocaleString("en")} tokens.`,
  "content-filter": "The provider's filter refused to answer.",
};

function callOf({ tools }: Offer, { toolCallId: id, toolName, input }: Part & { type: "tool-call" }): ModelCall {
  const tool = tools.get(toolName);
  const call = { id, name: tool?.name ?? toolName, arguments: isObject(input) ? input : {}, tool };
  if (!tool) return { ...call, fault: `There is no tool named ${toolName}.` };
  return isObject(input) ? call : { ...call, fault: "The arguments are not a JSON object." };
}

/** A result is matched to its call by the id, which any provider that the conversation goes on with must take. */
function freeIds(messages: Message[], calls: ModelCall[]): string[] {
  const parts = messages.flatMap((message) => (message.role === "assistant" ? message.parts : []));
  const taken = new Set(parts.map((part) => part.type === "tool-call" && part.toolCallId));
  return calls.map(({ id }) => {
    const free = /^[\w-]{1,40}$/.test(id) && !taken.has(id) ? id : `call_${randomBytes(8).toString("hex")}`;
    taken.add(free);
    return free;
  });
}

/** Makes one request, and runs no tool. It rejects with a ProviderError, unless `signal` ends it. */
export async function ask(connection: Connection, question: Question): Promise<Answer> {
  const { offer, messages, signal, retries = 0, onText } = question;
  const [{ access }, schemas] = [connection, new Map([...offer.tools].map(([name, tool]) => [name, inputsOf(tool)]))];
  const tools = [...offer.tools].map(([name, tool]) => [
    name,
    // A strict schema would have to require every input.
    {
      description: tool.description,
      inputSchema: jsonSchema(access.kind === "google" ? { type: "object" } : (schemas.get(name) as JsonObject)),
      ...(access.kind === "openai" && { strict: false }),
    },
  ]);
  const timeout = AbortSignal.timeout(ANSWER_MS);
  try {
    const stream = streamText({
      model: modelFor(connection, schemas),
      system: offer.instructions?.trim() || undefined,
      messages: forProvider(messages),
      tools: Object.fromEntries(tools),
      maxOutputTokens: MOST_OUTPUT_TOKENS,
      maxRetries: retries,
      abortSignal: AbortSignal.any([signal, timeout]),
      // OpenAI would otherwise keep each conversation.
      providerOptions: { openai: { store: false } },
      onError() {},
    });
    const calls: ModelCall[] = [];
    for await (const event of stream.fullStream) {
      if (event.type === "error") throw event.error;
      if (event.type === "text-delta") onText?.(event.text);
      if (event.type === "tool-call") calls.push(callOf(offer, event as never));
    }
    const [{ messages: said }, reason, rawReason, { inputTokens = 0, outputTokens = 0 }] = await Promise.all([
      stream.response,
      stream.finishReason,
      stream.rawFinishReason,
      stream.usage,
    ]);
    if (reason === "error" || (reason === "other" && !rawReason))
      throw new ProviderError(`The answer of ${access.provider} broke off${rawReason ? ` (${rawReason})` : ""}.`);
    const parts = (said.find(({ role }) => role === "assistant")?.content ?? []) as Part[];
    const kept = parts.filter(({ type }) => ["text", "reasoning", "tool-call"].includes(type));
    const ids = freeIds(messages, calls);
    for (const [index, part] of kept.filter((each) => each.type === "tool-call").entries())
      part.toolCallId = ids[index] as string;
    const isEmpty = calls.length === 0 && !kept.some((part) => part.type === "text" && part.text.trim());
    return {
      parts: kept,
      calls: calls.map((call, index) => ({ ...call, id: ids[index] as string })),
      usage: { inputTokens, outputTokens },
      cutShort: CUT_SHORT[reason] ?? (isEmpty ? `The model said nothing (${rawReason ?? reason}).` : undefined),
    };
  } catch (error) {
    signal.throwIfAborted();
    if (timeout.aborted) throw new ProviderError(`${access.provider} did not answer within five minutes.`, true);
    throw providerError(error, access);
  }
}

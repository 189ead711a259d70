import type { ModelMessage } from "ai";
import * as z from "zod";

const providerOptions = z.record(z.string(), z.record(z.string(), z.json())).optional();

// There is no part for a file, since the SDK would fetch its URL.
const part = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string(), providerOptions }),
  z.object({ type: z.literal("reasoning"), text: z.string(), providerOptions }),
  z.object({
    type: z.literal("tool-call"),
    toolCallId: z.string(),
    toolName: z.string(),
    input: z.unknown(),
    providerOptions,
  }),
]);

export const messageShape = z.discriminatedUnion("role", [
  z.strictObject({ role: z.literal("user"), text: z.string().regex(/\S/, "Write something.") }),
  z.strictObject({
    role: z.literal("assistant"),
    /** They are as an answer's last event gave them. */
    parts: z.array(part),
    /** They are by the id of each call. */
    results: z.record(z.string(), z.strictObject({ text: z.string(), isError: z.boolean().optional() })).optional(),
  }),
]);

export type Message = z.infer<typeof messageShape>;
export type Part = z.infer<typeof part>;

const NOT_RUN = { text: "The call was interrupted. It may or may not have run.", isError: true };

/** Providers refuse a call that has no result, and a text or a message that is empty. */
export function forProvider(messages: Message[]): ModelMessage[] {
  return messages.flatMap((message): ModelMessage[] => {
    if (message.role === "user") return [{ role: "user", content: message.text }];
    const [{ results = {} }, parts] = [
      message,
      message.parts.filter((each) => each.type !== "text" || each.text.trim()),
    ];
    const answers = parts.flatMap((each) => {
      if (each.type !== "tool-call") return [];
      const { toolCallId, toolName } = each;
      const { text, isError } = (Object.hasOwn(results, toolCallId) && results[toolCallId]) || NOT_RUN;
      const output = { type: isError ? ("error-text" as const) : ("text" as const), value: text || "(no content)" };
      return [{ type: "tool-result" as const, toolCallId, toolName, output }];
    });
    return [
      ...(parts.length > 0 ? [{ role: "assistant" as const, content: parts }] : []),
      ...(answers.length > 0 ? [{ role: "tool" as const, content: answers }] : []),
    ];
  });
}

import type { ChatCall, ChatMessage, Usage } from "@/components/api/types";
import type { Run } from "@/components/playground/run";
import type { Content } from "@/runtime/definition/authoring";
import type { Eval } from "@/runtime/definition/evals";
import { shorten } from "@/runtime/definition/mask";

const MOST_RESULT_CHARACTERS = 100_000;

type Said = Extract<ChatMessage, { role: "assistant" }>;
export type CallResult = NonNullable<Said["results"]>[string];

export interface ShownCall extends ChatCall {
  run?: Run;
  /** The draft or version that it runs on, and as whom. */
  where?: string;
  /** What the model is told. */
  result?: CallResult;
}

export interface Answer {
  text: string;
  /** An answer that has none is not whole, and the model is not reminded of it. */
  parts?: Said["parts"];
  calls: ShownCall[];
  usage?: Usage;
  cutShort?: string;
}

/** What the person wrote, and all that came of it. */
export interface Turn {
  prompt: string;
  answers: Answer[];
}

export const isAnswered = ({ answers }: Turn): boolean => answers.some(({ parts }) => parts);

export function messagesOf(turns: Turn[]): ChatMessage[] {
  // A prompt that was never answered may be the very thing that the provider refused.
  const kept = turns.filter((turn) => turn === turns.at(-1) || isAnswered(turn));
  return kept.flatMap(({ prompt, answers }): ChatMessage[] => [
    { role: "user", text: prompt },
    ...answers.flatMap(({ parts, calls }): ChatMessage[] => {
      const results = Object.fromEntries(calls.flatMap(({ id, result }) => (result ? [[id, result]] : [])));
      return parts ? [{ role: "assistant", parts, results }] : [];
    }),
  ]);
}

function textOf(block: Content): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource_link") return JSON.stringify(block);
  if (block.type !== "resource") return `[${block.type} of type ${block.mimeType}]`;
  return "text" in block.resource ? block.resource.text : `[binary resource ${block.resource.uri}]`;
}

export function resultOf(end: Run["end"]): CallResult {
  if (!end?.result) return { text: `The call gave no result, and may have run. ${end?.error ?? ""}`, isError: true };
  const { content = [], structuredContent, isError } = end.result;
  const text = (content as Content[]).map(textOf).join("\n") || (JSON.stringify(structuredContent) ?? "");
  return { text: shorten(text, MOST_RESULT_CHARACTERS), isError: isError === true };
}

/** A turn is unfinished while the model has yet to hear its prompt or the results of its calls. */
export function isUnfinished({ answers }: Turn): boolean {
  const last = answers.at(-1);
  return !last?.parts || last.calls.length > 0;
}

/** The prompt with the model's first choice. It is undefined until that is known. */
export function evalOf(turn: Turn): Eval | undefined {
  const choice = turn.answers.flatMap(({ calls }) => calls).find((call) => call.choice && !call.fault)?.choice;
  if (!choice) return isUnfinished(turn) || turn.answers.at(-1)?.cutShort ? undefined : { prompt: turn.prompt };
  const hasArguments = Object.keys(choice.arguments).length > 0;
  return { prompt: turn.prompt, tool: choice.tool, ...(hasArguments && { arguments: choice.arguments }) };
}

export function usageOf(turns: Turn[]): Usage {
  const all = turns.flatMap(({ answers }) => answers.flatMap(({ usage }) => usage ?? []));
  const sum = (key: keyof Usage): number => all.reduce((total, usage) => total + usage[key], 0);
  return { inputTokens: sum("inputTokens"), outputTokens: sum("outputTokens") };
}

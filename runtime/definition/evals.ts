import * as z from "zod";
import { free, ruled } from "./field-shapes";
import type { JsonObject } from "./json";
import { toolNameFault } from "./names";

export const [MOST_EVALS, MOST_PROMPT_CHARACTERS] = [500, 10_000];

/** A prompt, with the call that a model should answer it with. */
export interface Eval {
  prompt: string;
  /** Without one, the model should call no tool. */
  tool?: string | null;
  /** The call must have these, and may have others. */
  arguments?: JsonObject;
}

export const evalShape = z
  .strictObject({
    prompt: z
      .string()
      .max(MOST_PROMPT_CHARACTERS, "A prompt has 10,000 characters at most.")
      .regex(/\S/, "Write what a person would ask."),
    tool: ruled(toolNameFault).nullish(),
    arguments: free.optional(),
  })
  .refine(({ tool, arguments: args = {} }) => tool || Object.keys(args).length === 0, {
    path: ["arguments"],
    message: "Name the tool that gets these arguments, or leave them out.",
  });

/** It is the same for two evals that ask and expect the same. */
export const evalKey = ({ prompt, tool, arguments: args = {} }: Eval): string =>
  JSON.stringify([prompt, tool ?? null, args]);

/** `errors` are the attempts that the provider did not answer. They say nothing of the tools. */
export interface Tally {
  passed: number;
  failed: number;
  errors: number;
}

/** What a model did instead. If the tool was the right one, it has the `arguments` as JSON, or why it could not run. */
export interface Miss {
  tool: string | null;
  arguments?: string;
  fault?: string;
  count: number;
}

/** It is rounded down, so that 100% means all. */
export function describeRate({ passed, failed, errors }: Tally): string {
  const answered = passed + failed;
  if (answered === 0) return "no answer";
  const rate = `${passed} of ${answered} (${Math.floor((100 * passed) / answered)}%)`;
  return errors > 0 ? `${rate}, ${errors} unanswered` : rate;
}

export function describeMiss({ tool, arguments: args, fault, count }: Miss): string {
  const what = fault
    ? `made a call that cannot run. ${fault}`
    : args
      ? `sent ${args}`
      : tool === null
        ? "called no tool"
        : `chose ${tool}`;
  return count > 1 ? `${what} (${count} times)` : what;
}

import * as z from "zod";
import { parseKeepingDigits } from "./exact-json";
import { shapeIssues, text } from "./field-shapes";
import { type Issue, isObject, type JsonObject } from "./json";
import type { Definition } from "./types";

const object = z.record(z.string(), z.unknown());

const recordedFetch = z.strictObject({
  method: z.string(),
  url: z.string(),
  /** Without one, any body matches. */
  body: z.string().optional(),
  response: z.strictObject({
    status: z.int().min(200).max(599),
    headers: z.record(z.string(), z.string()).optional(),
    body: z.string().optional(),
    base64: z.base64().optional(),
  }),
});

const savedTest = z
  .strictObject({
    name: z.string(),
    tool: z.string().optional(),
    /** A URI. */
    resource: z.string().optional(),
    prompt: z.string().optional(),
    arguments: object.optional(),
    /** The person whom it runs as. */
    caller: z.strictObject({ id: text, name: text, email: text, groups: z.array(z.string()).optional() }).optional(),
    /** To its questions, in the order in which they are asked. */
    answers: z.array(object).optional(),
    /** It needs more than a replay gives, so it runs for real, and only when asked. */
    live: z.boolean().optional(),
    /** Stand-ins for the variables. A text in the test can name a variable as {{env.NAME}}. */
    env: z.record(z.string(), z.string()).optional(),
    fetches: z.array(recordedFetch).optional(),
    expect: z
      .strictObject({ error: z.boolean().optional(), equals: z.unknown().optional(), includes: z.unknown().optional() })
      .optional(),
  })
  .refine(
    ({ tool, resource, prompt }) => [tool, resource, prompt].filter((each) => each !== undefined).length === 1,
    'Give one of "tool", "resource" and "prompt".',
  );

export type RecordedFetch = z.infer<typeof recordedFetch>;
export type SavedTest = z.infer<typeof savedTest>;

/** A test of the wrong shape is saved like broken code is, and shows as a problem. */
export function testIssues(test: unknown): Issue[] {
  return shapeIssues(savedTest, test);
}

export interface TestResult {
  status: "passed" | "failed" | "skipped";
  /** Why it failed or was skipped. */
  message?: string;
  /** It failed for want of something that only a live test has. */
  needsLive?: boolean;
  /** What the call gave, with variables' values as placeholders. Absent if it is too large to show. */
  actual?: Observed;
}

/** A call's end as a test sees it: an error's message, or the result without MCP's wrapping. */
export interface Observed {
  error: boolean;
  value: unknown;
}

/** Structured content if there is any, else one text, else the list of blocks, contents or messages. */
export function observe(result: JsonObject): Observed {
  const { structuredContent, content, contents, messages, isError } = result;
  const parts = content ?? contents ?? messages;
  const [only] = Array.isArray(parts) && parts.length === 1 ? parts : [];
  const text = isObject(only) ? (only.text ?? (isObject(only.content) ? only.content.text : undefined)) : undefined;
  return { error: isError === true, value: structuredContent !== undefined ? structuredContent : (text ?? parts) };
}

/** A text that is a JSON list or object counts as that JSON. A list is sent as such a text unless it has an output schema. */
export function asData(value: unknown): unknown {
  try {
    return typeof value === "string" && /^\s*[[{]/.test(value) ? parseKeepingDigits(value) : value;
  } catch {
    return value;
  }
}

/** `definition`, with those tests of `source` added whose names it does not have, and those evals whose prompts it does not. */
export function withTestsOf(source: Definition, definition: Definition): Definition {
  const { tests = [], evals = [] } = definition;
  const newTests = (source.tests ?? []).filter((test) => !tests.some(({ name }) => name === test.name));
  const newEvals = (source.evals ?? []).filter((each) => !evals.some(({ prompt }) => prompt === each.prompt));
  return {
    ...definition,
    ...(newTests.length > 0 && { tests: [...tests, ...newTests] }),
    ...(newEvals.length > 0 && { evals: [...evals, ...newEvals] }),
  };
}

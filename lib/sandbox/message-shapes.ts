import * as z from "zod";
import { findTooDeep, isObject, type JsonObject } from "@/runtime/definition/json";
import { limits } from "@/runtime/definition/limits";
import type { Outbound } from "@/runtime/entries/sandbox/messages";
import { CONSOLE_LEVELS, OUTCOMES } from "@/runtime/server/call";

const text = z.string().max(limits.loggedText + 100);
const placed = { order: z.int().optional(), within: z.int().optional() };
const [stepText, ms] = [z.string().max(limits.loggedStepText + 100), z.number().optional()];
const step = z.object({
  ...placed,
  type: z.enum(["call", "sql"]),
  name: stepText,
  arguments: stepText.optional(),
  result: stepText.optional(),
  error: stepText.optional(),
  durationMs: ms,
  waitMs: ms,
  connectMs: ms,
  queryMs: ms,
});
const exchange = z.object({
  ...placed,
  method: text,
  url: text,
  headers: text,
  body: text.optional(),
  durationMs: z.number(),
  response: z
    .object({
      status: z.int(),
      headers: text,
      body: text.optional(),
      bytes: z.int().optional(),
      larger: z.boolean().optional(),
    })
    .optional(),
});
const trace = z.object({
  outcome: z.enum(OUTCOMES),
  result: text.optional(),
  message: text.optional(),
  stack: text.optional(),
  location: z.object({ file: text, line: z.int(), column: z.int() }).optional().catch(undefined),
  host: text.optional(),
  requests: z.array(exchange).max(limits.loggedRequests).optional(),
  steps: z.array(step).max(limits.loggedSteps).optional(),
  leftOut: z.int().optional(),
  recording: z.string().max(limits.recordingText).optional(),
  personal: z.boolean().optional(),
  task: z.uuid().optional(),
  handlerMs: z.number().min(0).optional(),
});

const count = z.int().min(0);
const status = z.int().refine((code) => code === 200 || code === 202 || (code >= 400 && code < 600));

const key = z.string().max(limits.storeKeyLength);
const storeRequest = z.union([
  z.object({ op: z.enum(["read", "remove"]), key }),
  z.object({
    op: z.literal("write"),
    entry: z.object({
      key,
      value: z.string().max(limits.storeValueBytes),
      expiresAt: z.int().min(0).max(1e14).nullable(),
      ifVersion: key.nullable().optional(),
    }),
  }),
  z.object({ op: z.literal("page"), prefix: key, after: key.nullable() }),
  z.object({ op: z.literal("claim"), id: z.uuid(), forMs: z.int().min(0).max(limits.answerMs) }),
]);

const object = z.custom<JsonObject>(isObject);
const stepOutcome = z.union([
  z.object({ error: z.object({ message: z.string(), name: z.string(), code: z.unknown().optional() }) }),
  z.object({ value: z.any().optional() }),
]);
const memory = z.object({
  answers: z.array(z.tuple([z.string(), z.unknown()])),
  done: z.array(z.tuple([z.string(), stepOutcome])),
  asked: z.array(z.string()),
  rounds: count,
  strayed: count,
});
const taskRequest = z.discriminatedUnion("op", [
  z.object({
    op: z.literal("start"),
    input: z.object({ name: z.string(), arguments: object, capabilities: object }),
    memory,
  }),
  z.object({ op: z.literal("step"), key: z.string(), outcome: stepOutcome }),
  z.object({ op: z.literal("wait"), id: z.string(), forMs: z.int(), collect: z.boolean().optional() }),
  z.object({ op: z.literal("answer"), id: z.string(), answers: object }),
  z.object({ op: z.literal("cancel"), id: z.string() }),
]);

const outbound: z.ZodType<Outbound> = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ready") }),
  z.object({ type: z.literal("pong") }),
  z.object({ type: z.literal("send"), call: count }),
  z.object({ type: z.literal("end"), call: count, status, asEvents: z.boolean().optional() }),
  z.object({
    type: z.literal("tested"),
    result: z.object({
      status: z.enum(["passed", "failed", "skipped"]),
      needsLive: z.boolean().optional(),
      message: z.string().optional(),
      actual: z
        .object({ error: z.boolean(), value: z.unknown().refine((value) => !findTooDeep(value, limits.jsonDepth)) })
        .optional()
        .catch(undefined),
    }),
  }),
  z
    .object({
      type: z.literal("fetch"),
      id: count,
      call: count.optional(),
      method: z.string(),
      url: z.string(),
      headers: z.array(z.tuple([z.string(), z.string()])),
    })
    .refine(({ method, url, headers }) => [method, url, ...headers.flat()].join().length <= 256 * 1024),
  z.object({ type: z.literal("recheck"), id: count, call: count }),
  z.object({ type: z.enum(["pull", "abort"]), id: count }),
  z.object({ type: z.literal("store"), request: storeRequest }),
  z.object({ type: z.literal("task"), call: count, request: taskRequest }),
  z.object({ type: z.literal("failed"), trace, file: text.optional() }),
  z.object({
    type: z.literal("console"),
    call: count.optional(),
    index: count.optional(),
    level: z.enum(CONSOLE_LEVELS),
    text,
  }),
  z.object({ type: z.literal("trace"), call: count, index: count, trace }),
  z.object({
    type: z.literal("event"),
    event: z.union([
      z.object({
        kind: z.literal("resource_updated"),
        uri: z.string().transform((uri) => uri.slice(0, limits.uriLength)),
      }),
      z.object({ kind: z.enum(["tools_list_changed", "resources_list_changed", "prompts_list_changed"]) }),
    ]),
  }),
]);

/** Every call sends at least two messages, so the check is compiled. */
const compiled = z.compile(outbound, { strict: true });

/** The author's code shares the sender's process, so nothing in a message is trusted. A malformed one gives undefined. */
export function parseMessage(json: string): Outbound | undefined {
  try {
    return compiled.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}

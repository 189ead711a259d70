import type { Socket } from "node:net";
import * as z from "zod";
import { findTooDeep } from "@/runtime/definition/json";
import { limits } from "@/runtime/definition/limits";
import { CONSOLE_LEVELS, type Inbound, type Outbound } from "@/runtime/entries/sandbox/messages";
import { type CallInfo, OUTCOMES } from "@/runtime/server/call";

const MOST_MESSAGE_CHARACTERS = 4 * limits.storeValueBytes;
/** The runtime refuses a larger result itself. This bound is for code that gets around it. */
export const MOST_ANSWER_BYTES = 2 * limits.resultBytes;

const text = z.string().max(limits.loggedText + 100);
const exchange = z.object({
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
  recording: z.string().max(limits.recordingText).optional(),
});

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

const outbound: z.ZodType<Outbound> = z.discriminatedUnion("type", [
  z.object({ type: z.literal("ready") }),
  z.object({ type: z.literal("pong") }),
  z.object({ type: z.literal("say"), call: text }),
  z.object({ type: z.literal("answer"), call: text, status: z.literal([200, 400]) }),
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
  z.object({ type: z.literal("store"), request: storeRequest }),
  z.object({ type: z.literal("failed"), trace, file: text.optional() }),
  z.object({ type: z.literal("console"), call: text.optional(), level: z.enum(CONSOLE_LEVELS), text }),
  z.object({ type: z.literal("trace"), call: text, trace }),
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

function parse(line: string): Outbound | undefined {
  try {
    return line.length > MOST_MESSAGE_CHARACTERS ? undefined : outbound.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

/** The gateway's end of a control connection. The author's code shares the other end's process, so nothing is trusted. */
export class Control {
  readonly #socket: Socket;
  readonly #queued: string[] = [];
  #storing = false;

  constructor(socket: Socket, onMessage: (message: Outbound, forClient: string) => void, onViolation: () => void) {
    this.#socket = socket;
    let partial = "";
    socket.setEncoding("utf8").on("error", () => {}); // The process's exit says what happened.
    socket.on("data", (chunk: string) => {
      const lines = chunk.split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() as string;
      for (const line of lines) {
        const tab = line.indexOf("\t");
        const message = parse(tab === -1 ? line : line.slice(0, tab));
        // A second store request before the first is answered would let a sandbox queue work without bound.
        if (!message || (message.type === "store" && this.#storing)) return onViolation();
        if (message.type === "store") this.#storing = true;
        onMessage(message, tab === -1 ? "" : line.slice(tab + 1));
      }
      if (partial.length > MOST_ANSWER_BYTES) onViolation();
    });
  }

  send(message: Inbound): void {
    if (message.type === "stored") this.#storing = false;
    this.#write(JSON.stringify(message));
  }

  /** `body` is valid JSON, so a line break in it is only white space. It goes as it came, with every number as written. */
  sendCall(info: CallInfo, body: string): void {
    this.#write(`{"type":"call","info":${JSON.stringify(info)},"body":${body.replaceAll("\n", " ")}}`);
  }

  /** What one turn of the event loop sends goes in one write. */
  #write(line: string): void {
    if (this.#queued.push(line) > 1) return;
    setImmediate(() => this.#socket.write(`${this.#queued.splice(0).join("\n")}\n`));
  }
}

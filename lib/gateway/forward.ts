import type { IncomingMessage, ServerResponse } from "node:http";
import { log } from "@/lib/base/log";
import type { CallLog } from "@/lib/calls/call-log";
import type { CallEntry } from "@/lib/calls/entry";
import type { OpenCall } from "@/lib/calls/open-call";
import type { Lease, SandboxPool } from "@/lib/sandbox/pool";
import { type Ending, type Sandbox, StartFailure } from "@/lib/sandbox/sandbox";
import type { Caller } from "@/runtime/definition/authoring";
import { shorten } from "@/runtime/definition/mask";
import { type CallInfo, callKey, type Session } from "@/runtime/server/call";
import { REFUSED, rpcError, sseFrame } from "@/runtime/server/front/rpc";
import { traceContextOf } from "@/runtime/server/trace-context";
import type { Endpoint } from "./endpoints";
import { describeCall, failureReply, type Posted } from "./messages";
import type { Metrics } from "./metrics";
import { deliverPlain } from "./plain-delivery";
import { isPlainCall } from "./plain-request";
import { type Delivery, inwardHeaders, proxy } from "./proxy";
import type { ServerState } from "./server-cache";

/** Names the answer's entry in the call log, from which the playground reads the trace. */
export const CALL_ID_HEADER = "mortise-call-id";

/** The playground sends it, so that a run can be saved as a test. */
const RECORD_HEADER = "mortise-record";

/** How long after an answer its trace is waited for. With none by then, no handler ran. */
const TRACE_WAIT_MS = 1_000;

export interface Admitted {
  request: IncomingMessage;
  response: ServerResponse;
  posted: Posted;
  state: ServerState;
  endpoint: Endpoint;
  caller: Caller;
  tools: CallInfo["tools"];
  session: Session | undefined;
}

function tellFailure({ response, posted }: Admitted, { message }: Ending): void {
  const replies = posted.requests.map((request) => failureReply(request, message));
  if (response.headersSent) {
    // The blank line ends an event that was cut off.
    response.end(`\n\n${replies.map(sseFrame).join("")}`);
    return;
  }
  const body = Array.isArray(posted.body) ? replies : replies[0];
  response.writeHead(replies.length > 0 ? 200 : 502, { "content-type": "application/json" });
  response.end(JSON.stringify(body ?? rpcError(REFUSED, message)));
}

function settle(call: OpenCall, delivery: Delivery, { mask }: ServerState): void {
  if (call.finished) return;
  if (delivery.kind === "failed") return call.finish(delivery.ending);
  call.stopClock();
  const timer = setTimeout(() => {
    if (delivery.kind === "abandoned") return call.finish({ outcome: "cancelled", message: "The client went away." });
    const answer = delivery.json && shorten(mask(delivery.json.toString()), 2_000);
    call.finish({
      outcome: "refused",
      message: "The request was refused before it reached a handler.",
      result: answer,
    });
  }, TRACE_WAIT_MS);
  call.onFinish(() => clearTimeout(timer));
}

/** Takes admitted requests to their sandboxes, and keeps the call log. */
export class Forwarder {
  readonly #sandboxes: SandboxPool;
  readonly #calls: CallLog;
  readonly #metrics: Metrics;
  #exchanges = 0;

  constructor(sandboxes: SandboxPool, calls: CallLog, metrics: Metrics) {
    this.#metrics = metrics;
    this.#sandboxes = sandboxes;
    this.#calls = calls;
  }

  /** A request is sent once and never again, since a handler that died may already have had its effect. */
  async call(admitted: Admitted, sessionId: string | undefined): Promise<void> {
    const { request, response, posted, state, endpoint, caller, tools, session } = admitted;
    const exchange = String(++this.#exchanges);
    const calls = this.#beginCalls(admitted, exchange);
    let lease: Lease | undefined;
    let delivery: Delivery;
    try {
      lease = await this.#sandboxes.acquire(endpoint.wanted);
      const { sandbox } = lease;
      const { timeoutMs } = state.server;
      // A lowered limit must not cut short the calls that began under the old one.
      sandbox.timeoutMs = sandbox.watchers.size > 0 ? Math.max(sandbox.timeoutMs, timeoutMs) : timeoutMs;
      for (const [key, call] of calls) watch(sandbox, key, call);
      const info: CallInfo = {
        caller,
        tools,
        timeoutMs,
        session,
        exchange,
        version: endpoint.version ?? undefined,
        record: (endpoint.label !== "live" && RECORD_HEADER in request.headers) || undefined,
        traceContext: traceContextOf(request.headers.traceparent, request.headers.tracestate),
      };
      const plainKey = sandbox.takesPlainCalls && isPlainCall(request.headers, posted.body, session) && calls[0]?.[0];
      const inward = (): Parameters<typeof proxy>[1] => ({
        headers: inwardHeaders(request.headers, info),
        body: posted.text,
      });
      delivery = await (plainKey
        ? deliverPlain(sandbox, plainKey, info, posted.text, response)
        : proxy(sandbox, inward(), response, sessionId ? { "mcp-session-id": sessionId } : {}));
    } catch (error) {
      if (!(error instanceof StartFailure)) {
        for (const [, call] of calls) call.finish({ outcome: "refused", message: (error as Error).message });
        throw error;
      }
      delivery = {
        kind: "failed",
        ending: { outcome: error.outcome, message: `The server could not start. ${error.message}` },
      };
    } finally {
      lease?.release();
    }
    if (delivery.kind === "failed") tellFailure(admitted, delivery.ending);
    for (const [, call] of calls) settle(call, delivery, state);
  }

  /** Logs a request that was turned away. */
  refuse(turnedAway: Omit<Admitted, "request" | "tools">, message: string): void {
    for (const [, call] of this.#beginCalls(turnedAway, "")) call.finish({ outcome: "refused", message });
  }

  /** Passes a 2025-era client's notification or reply to whichever sandbox has the call that it concerns. */
  async relay({ request, response, posted, state, endpoint, caller, session }: Admitted): Promise<void> {
    const info: CallInfo = { caller, session, timeoutMs: state.server.timeoutMs };
    const options = { path: "/", method: "POST", headers: inwardHeaders(request.headers, info), body: posted.text };
    for (const { http } of this.#sandboxes.busy(endpoint.wanted.slot)) {
      // Not awaited: a stuck sandbox must not hold the client up, and one that has died has no call left to concern.
      http.request(options).then(
        ({ body }) => body.dump(),
        () => {},
      );
    }
    response.writeHead(202, { "content-length": 0 }).end();
  }

  /** For the operator, who gets no arguments, results or messages. */
  #report(server: string, entry: CallEntry): void {
    this.#metrics.countCall(server, entry);
    const { id, endpoint, version, method, name, outcome, durationMs } = entry;
    const level = outcome === "crashed" || outcome === "out_of_memory" ? "warn" : "info";
    log[level]({ call: id, server, endpoint, version, method, name, outcome, durationMs }, "A call ended");
  }

  #beginCalls(
    { response, posted, state, endpoint, caller, session }: Omit<Admitted, "request" | "tools">,
    exchange: string,
  ): [string, OpenCall][] {
    return posted.requests.flatMap((request): [string, OpenCall][] => {
      const facts = describeCall(request, state.mask);
      if (!facts) return [];
      const client = facts.client ?? session?.clientName ?? null;
      const { label, version } = endpoint;
      const call = this.#calls.begin(
        state.server.id,
        { ...facts, client, caller, endpoint: label, version },
        state.server.logPayloads,
      );
      call.onFinish((entry) => this.#report(state.server.name, entry));
      response.setHeader(CALL_ID_HEADER, call.id);
      return [[callKey(exchange, request.id), call]];
    });
  }
}

function watch(sandbox: Sandbox, key: string, call: OpenCall): void {
  sandbox.watchers.set(key, call);
  call.onFinish(() => sandbox.watchers.delete(key));
}

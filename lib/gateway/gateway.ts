import type { IncomingMessage, ServerResponse } from "node:http";
import { ACCESS_TOKEN_PREFIX, bearerToken } from "@/lib/auth/tokens";
import type { Changes } from "@/lib/base/changes";
import { isStudioError, StudioError } from "@/lib/base/errors";
import type { Keyring } from "@/lib/base/keyring";
import { log } from "@/lib/base/log";
import { explained } from "@/lib/db/faults";
import type { Hosting } from "@/lib/hosting/hosting";
import type { CallSink } from "@/lib/hosting/invocation";
import type { Target } from "@/lib/hosting/targets";
import { limits } from "@/runtime/definition/limits";
import { runsHandler } from "@/runtime/dispatch/methods";
import { type Addressee, addresseeOf, failAll } from "@/runtime/dispatch/rpc";
import { mcpHeaders } from "@/runtime/dispatch/sink";
import { AnswerWriter } from "@/runtime/http/answer-writer";
import { NodeOutlet } from "@/runtime/http/node-outlet";
import { type Outlet, pipeResponse } from "@/runtime/http/outlet";
import { SlowReaders } from "@/runtime/http/slow-readers";
import { traceContextOf } from "@/runtime/outbound/trace-context";
import { CHECK_TOOL } from "@/runtime/tasks/task";
import { Admission, type AdmissionParts, type Admitted, SignInNeeded } from "./admission";
import { allowOrigin, answerPreflight } from "./cors";
import type { Metrics } from "./metrics";
import { RateLimiter } from "./rate-limiter";
import { sendRefusal } from "./refusals";
import { type Posted, RequestBudget, type Reservation, readPosted } from "./request-bodies";
import { RUN_AS_HEADER, runningAs } from "./run-as";
import { Sessions } from "./sessions";
import { Streams } from "./streams";

const PATH = /^\/mcp\/([a-z0-9][a-z0-9-]{0,39})(?:\/(draft|v[1-9]\d{0,8}))?\/?$/;
/** A body may take this long before its caller is checked again, though nothing has changed: a key may have expired. */
const ADMISSION_MS = 100;
const NO_BODY: Posted = { text: "", body: undefined, requests: [] };
/** It names the answer's entry in the call log, from which the playground reads the trace. */
const CALL_ID_HEADER = "mortise-call-id";
/** The playground sends it, so that a run can be saved as a test. */
const RECORD_HEADER = "mortise-record";

interface Parts extends AdmissionParts {
  changes: Changes;
  keyring: Keyring;
  hosting: Hosting;
  metrics: Metrics;
}

/** Serves /mcp/*: checks the origin, the caller and the rate, hands the request to hosting, and writes what comes back. */
export class Gateway {
  readonly #parts: Parts;
  readonly #admission: Admission;
  readonly #sessions: Sessions;
  readonly #budget = new RequestBudget();
  readonly #streams = new Streams();
  readonly #rates = new RateLimiter();
  readonly #readers = new SlowReaders((server) =>
    log.warn({ server }, "A client did not read its answer, so its connection was closed"),
  );

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#admission = new Admission(parts);
    this.#sessions = new Sessions(parts.keyring, parts.hosting);
    parts.changes.subscribe((change) => {
      this.#sessions.onChange(change);
      if (change.what === "access" || change.what === "unknown") void this.#streams.recheck(change.serverId);
    });
  }

  async handle(request: IncomingMessage, response: ServerResponse, path: string): Promise<void> {
    const [{ method, headers }, { address, hosting }] = [request, this.#parts];
    const [, name, label = "live"] = PATH.exec(path) ?? [];
    let reservation: Reservation | undefined;
    let first: Admitted | undefined;
    try {
      const fault = address.originFault(headers.origin, headers["sec-fetch-site"]);
      if (fault) {
        const listed = name && label === "live" ? await hosting.servers.get(name).catch(() => undefined) : undefined;
        if (!listed?.server.allowedOrigins.includes(headers.origin ?? "")) throw new StudioError("forbidden", fault);
        allowOrigin(request, response);
        if (method === "OPTIONS") return answerPreflight(request, response);
      }
      if (!name)
        throw new StudioError("not_found", "Endpoints are /mcp/{name}, /mcp/{name}/draft and /mcp/{name}/v{n}.");

      // The caller is checked before the body is read, so that a stranger cannot make us read one.
      const before = label === "live" ? (hosting.servers.peek(name) ?? (await hosting.servers.get(name))) : undefined;
      const checking = before
        ? this.#admission.live(request, before)
        : this.#admission.editor(request, () => hosting.servers.get(name));
      first = checking instanceof Promise ? await checking : checking;
      const admittedAt = performance.now();
      reservation = this.#budget.reserveFor(before?.server.name ?? name);
      const posted = method === "POST" ? await readPosted(request, reservation) : NO_BODY;
      // A slow body must not carry a revoked key or a replaced version past a change, so the caller may be checked again.
      const state = hosting.servers.peek(name) ?? (await hosting.servers.get(name));
      const isStale = before && (before !== state || performance.now() - admittedAt > ADMISSION_MS);
      const admitted = isStale ? await this.#admission.live(request, state) : first;
      const { targets } = hosting;
      let target = before ? targets.live(state, posted.requests) : await targets.other(state, label, posted.requests);
      if (before && posted.requests.length === 1 && posted.requests[0]?.params.name === CHECK_TOOL)
        target = await hosting.targetOfCheck(target, posted.requests);
      this.#limitRate(response, target, posted, admitted);
      this.#route(request, response, target, posted, admitted, reservation);
    } catch (error) {
      reservation?.free();
      if (name && label === "live" && method === "POST") this.#logRefusal(name, request, first, error);
      this.#refuse(response, error);
    }
  }

  /** Logs a request that was turned away unread. A challenge to sign in is how OAuth begins and renews, and is no refusal. */
  #logRefusal(name: string, { headers }: IncomingMessage, admitted: Admitted | undefined, error: unknown): void {
    const state = this.#parts.hosting.servers.peek(name);
    const token = bearerToken(headers.authorization);
    const isRoutine = error instanceof SignInNeeded && (token === undefined || token.startsWith(ACCESS_TOKEN_PREFIX));
    if (!state || isRoutine || !isStudioError(error) || ![401, 403, 413, 503].includes(error.status)) return;
    const caller = admitted?.caller ?? { type: "anonymous", id: "unknown", name: "Not admitted" };
    const target = { state, label: "live", version: state.server.liveVersion };
    this.#parts.hosting.logRefusal(target, undefined, { caller }, error.message.slice(0, 300));
  }

  closeStreams(): Promise<void> {
    this.#streams.close();
    return this.#sessions.closeStreams();
  }

  #limitRate(response: ServerResponse, target: Target, { requests }: Posted, { caller }: Admitted): void {
    const { id, callsPerMinute } = target.state.server;
    const bucket = `${id}/${caller.id}`;
    const waitSeconds = this.#rates.take(bucket, callsPerMinute, requests.filter(runsHandler).length);
    if (waitSeconds === 0) return;
    const message = `The limit is ${callsPerMinute} calls a minute. Try again in ${waitSeconds} s.`;
    const logged = this.#parts.hosting.logRefusal(target, requests, { caller }, message);
    if (logged) response.setHeader(CALL_ID_HEADER, logged);
    response.setHeader("retry-after", waitSeconds);
    throw new StudioError("rate_limited", message);
  }

  /** No function made here may refer to `posted`, or its body would stay in memory for as long as the call runs. */
  #route(
    request: IncomingMessage,
    response: ServerResponse,
    target: Target,
    posted: Posted,
    admitted: Admitted,
    reservation: Reservation,
  ): void {
    const [{ hosting }, { tools }] = [this.#parts, admitted];
    const runAs = target.label === "live" ? undefined : request.headers[RUN_AS_HEADER];
    const caller = runAs ? runningAs(admitted.caller, String(runAs)) : admitted.caller;
    const [method, headers] = [request.method ?? "GET", request.headers as Record<string, string | undefined>];
    const routing = this.#sessions
      .of(target)
      .route({ method, header: (name) => headers[name], body: posted.body, caller });
    if (routing.kind === "relay") {
      hosting.relay(target, routing.session, posted.text);
      reservation.free();
      return void response.writeHead(202, { "content-length": 0 }).end();
    }
    const outlet = new NodeOutlet(response, this.#readers, target.state.server.name);
    if (routing.kind === "answer") {
      reservation.free();
      return void this.#answer(request, response, target, routing.response, outlet);
    }
    const record = (target.label !== "live" && RECORD_HEADER in headers) || undefined;
    const traceContext = traceContextOf(headers.traceparent, headers.tracestate);
    const info = {
      caller,
      tools,
      session: routing.session,
      record,
      byAuthor: record,
      runsAs: runAs ? true : undefined,
      traceContext,
    };
    const writer = new AnswerWriter(outlet, routing.newSessionId);
    const sink = this.#sinkFor(response, writer, reservation, posted.requests.map(addresseeOf));
    const { text, body, requests } = posted;
    const call = hosting.invoke(target, { text, body, requests, headers: mcpHeaders(headers), info }, sink);
    outlet.onGone(() => call.cancel());
  }

  #sinkFor(response: ServerResponse, writer: AnswerWriter, reservation: Reservation, waiting: Addressee[]): CallSink {
    let callId: string | undefined;
    return {
      logged(id) {
        callId = id;
        writer.setHeader(CALL_ID_HEADER, id);
      },
      send: (json) => writer.send(json),
      end(answer) {
        reservation.free();
        writer.end(answer);
      },
      refuse: (error) => {
        reservation.free();
        // After a long wait, the client's stream is open already, and a status can no longer be sent.
        if (response.headersSent) return failAll(waiting, explained(error).message, writer);
        writer.stop();
        if (callId) response.setHeader(CALL_ID_HEADER, callId);
        this.#refuse(response, error);
      },
    };
  }

  /** Sends an answer that needs no dispatcher, which may be a notification stream. */
  async #answer(
    request: IncomingMessage,
    response: ServerResponse,
    { state, label }: Target,
    answer: Response | Promise<Response>,
    outlet: Outlet,
  ): Promise<void> {
    const { id, name } = state.server;
    this.#streams.watch(id, response, async () =>
      label === "live"
        ? this.#admission.live(request, await this.#parts.hosting.servers.get(name))
        : this.#admission.editor(request, () => this.#parts.hosting.servers.get(name)),
    );
    try {
      await pipeResponse(await answer, outlet, limits.unreadStreamBytes);
    } catch (error) {
      this.#refuse(response, error);
    }
  }

  #refuse(response: ServerResponse, error: unknown): void {
    this.#parts.metrics.countRefusal(sendRefusal(response, error).status);
  }
}

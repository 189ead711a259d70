import type { IncomingMessage, ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { ReadableStream } from "node:stream/web";
import { PARSE_ERROR } from "@modelcontextprotocol/server";
import type { Change } from "@/lib/base/changes";
import { isStudioError, StudioError } from "@/lib/base/errors";
import { log } from "@/lib/base/log";
import { explained } from "@/lib/db/faults";
import type { SandboxPool } from "@/lib/sandbox/pool";
import type { EnvValues } from "@/lib/settings/env-values";
import { CALL_METHODS } from "@/runtime/server/call";
import { REFUSED, rpcError } from "@/runtime/server/front/rpc";
import { Admission, type AdmissionParts, type Pass, Paused, SignInNeeded } from "./admission";
import { allowOrigin, answerPreflight } from "./cors";
import { type EndpointParts, Endpoints, slotOf } from "./endpoints";
import { Forwarder } from "./forward";
import { ParseError, type Posted, readPosted } from "./messages";
import type { Metrics } from "./metrics";
import { RateLimiter } from "./rate-limiter";
import { ServerCache } from "./server-cache";
import { Streams } from "./streams";

const PATH = /^\/mcp\/([a-z0-9][a-z0-9-]{0,39})(?:\/(draft|v[1-9]\d{0,8}))?\/?$/;
/** The methods that can run an author's code. */
const COUNTED: string[] = [...CALL_METHODS, "completion/complete"];
/** How long a body may take before its caller is checked again, though nothing has changed: a key may have expired. */
const ADMISSION_MS = 100;
const NO_BODY: Posted = { text: "", body: undefined, requests: [] };

interface Parts extends EndpointParts, AdmissionParts {
  envValues: EnvValues;
  metrics: Metrics;
  sandboxes: SandboxPool;
}

async function send(response: ServerResponse, { status, headers, body }: Response): Promise<void> {
  response.writeHead(status, Object.fromEntries(headers));
  if (!body) return void response.end();
  // A client that leaves is how a stream usually ends.
  await pipeline(Readable.fromWeb(body as ReadableStream), response).catch(() => {});
}

/** Serves /mcp/*: checks the origin, the caller and the rate, and hands the request to a sandbox. */
export class Gateway {
  readonly #parts: Parts;
  readonly #admission: Admission;
  readonly #servers: ServerCache;
  readonly #endpoints: Endpoints;
  readonly #forwarder: Forwarder;
  readonly #streams = new Streams();
  readonly #rates = new RateLimiter();

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#admission = new Admission(parts);
    this.#servers = new ServerCache(parts.db, parts.envValues, parts.changes);
    this.#endpoints = new Endpoints(parts);
    this.#forwarder = new Forwarder(parts.sandboxes, parts.calls, parts.metrics);
    parts.changes.subscribe((change) => this.#onChange(change));
  }

  async handle(request: IncomingMessage, response: ServerResponse, path: string): Promise<void> {
    response.setHeader("x-content-type-options", "nosniff");
    try {
      await this.#serve(request, response, path);
    } catch (thrown) {
      if (response.headersSent) throw thrown;
      if (!isStudioError(thrown)) log.error({ err: thrown, path }, "A request failed");
      const error = isStudioError(thrown) ? thrown : explained(thrown);
      this.#parts.metrics.countRefusal(error.status);
      if (error.status === 401)
        response.setHeader(
          "www-authenticate",
          error instanceof SignInNeeded ? error.challenge : 'Bearer realm="mortise"',
        );
      if (error.status === 503) response.setHeader("retry-after", error instanceof Paused ? 60 : 1);
      response.writeHead(error.status, { "content-type": "application/json" });
      response.end(JSON.stringify(rpcError(error instanceof ParseError ? PARSE_ERROR : REFUSED, error.message)));
    }
  }

  closeStreams(): Promise<void> {
    this.#streams.close();
    return this.#endpoints.closeStreams(() => true);
  }

  async #serve(request: IncomingMessage, response: ServerResponse, path: string): Promise<void> {
    const { method = "GET", headers } = request;
    const [, name, label = "live"] = PATH.exec(path) ?? [];
    const fault = this.#parts.address.originFault(headers.origin, headers["sec-fetch-site"]);
    if (fault) {
      const listed = name && label === "live" ? await this.#servers.get(name).catch(() => undefined) : undefined;
      if (!listed?.server.allowedOrigins.includes(headers.origin ?? "")) throw new StudioError("forbidden", fault);
      allowOrigin(request, response);
      if (method === "OPTIONS") return answerPreflight(request, response);
    }
    if (!name) throw new StudioError("not_found", "Endpoints are /mcp/{name}, /mcp/{name}/draft and /mcp/{name}/v{n}.");

    const admit = async (): Promise<Pass> =>
      label === "live" ? this.#admission.live(request, await this.#servers.get(name)) : this.#admission.editor(request);
    // Before the body, so that a stranger cannot make us read one.
    const before = label === "live" ? await this.#servers.get(name) : undefined;
    const first = await (before ? this.#admission.live(request, before) : admit());
    const admittedAt = performance.now();
    const posted = method === "POST" ? await readPosted(request) : NO_BODY;
    // And again after it, since a slow body must not carry a revoked key or a replaced version past a change.
    const state = await this.#servers.get(name);
    const isStale = before && (before !== state || performance.now() - admittedAt > ADMISSION_MS);
    const { caller, tools } = isStale ? await this.#admission.live(request, state) : first;
    const endpoint = await this.#endpoints.resolve(state, label, posted);

    const { id, callsPerMinute } = state.server;
    const calls = posted.requests.filter((each) => COUNTED.includes(each.method)).length;
    const bucket = `${id}/${caller.id}`;
    const waitSeconds = this.#rates.take(bucket, callsPerMinute, calls);
    if (waitSeconds > 0) {
      const message = `The limit is ${callsPerMinute} calls a minute. Try again in ${waitSeconds} s.`;
      if (this.#rates.isFreshRefusal(bucket))
        this.#forwarder.refuse({ response, posted, state, endpoint, caller, session: undefined }, message);
      response.setHeader("retry-after", waitSeconds);
      throw new StudioError("rate_limited", message);
    }

    const header = (key: string): string | undefined => headers[key] as string | undefined;
    const routing = endpoint.front.route({ method, header, body: posted.body, caller });
    if (routing.kind === "answer") {
      this.#streams.watch(id, response, admit);
      return send(response, await routing.response);
    }
    const admitted = { request, response, posted, state, endpoint, caller, tools, session: routing.session };
    return routing.kind === "relay" ? this.#forwarder.relay(admitted) : this.#forwarder.call(admitted, routing.issue);
  }

  #onChange({ serverId, what, replaced, event }: Change): void {
    if (event) return this.#endpoints.publish(serverId, ...event);
    if (what === "unknown") {
      this.#servers.doubt();
      return this.#streams.recheck(serverId);
    }
    if (replaced) this.#endpoints.noteLive(serverId, replaced);
    if (what !== "draft") this.#servers.drop(serverId);
    const ofServer = (slot: string): boolean => slot.startsWith(slotOf(serverId, ""));
    if (what === "draft" || what === "live") {
      this.#parts.sandboxes.retire((slot) => slot === slotOf(serverId, what));
      this.#endpoints.announceNewLists(serverId, what);
    } else if (what === "deleted") {
      this.#parts.sandboxes.retire(ofServer);
      void this.#endpoints.closeStreams(ofServer, true);
    } else if (what === "access") this.#streams.recheck(serverId);
  }
}

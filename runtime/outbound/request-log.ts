import { Buffer } from "node:buffer";
import { limits } from "../definition/limits";
import { type Mask, shorten } from "../definition/mask";
import { readSome } from "../handlers/http/answer";
import { isTextual } from "../handlers/http/media-types";
import { describeParts } from "../handlers/http/multipart";
import type { UpstreamExchange } from "../server/call";
import type { StepLog } from "../server/step-log";
import type { OutboundStep } from "./outbound";
import { type BodyListener, bodyListeners, knownTexts, SHARES_BODY } from "./shared-bodies";

const CREDENTIAL_HEADER = /^(authorization|proxy-authorization|cookie|set-cookie)$/;
/** Tokens that an API hands out are secrets too, though no variable holds them. */
const TOKEN_FIELD = /("(?:access|refresh|id)_token"\s*:\s*")[^"]*/g;
const MEASURED_BYTES = 1024 * 1024;

const describeFile = (file: Blob): string => `[${(file as File).name ?? "file"}, ${file.size} bytes of ${file.type}]`;

/** Notes what one call sends with `fetch`, and what comes back, for the call log. */
export class RequestLog {
  readonly exchanges: UpstreamExchange[] = [];
  /** Whether the log reads a copy of some answer, beside the handler's own. */
  hasCopies = false;
  readonly #mask: Mask;
  readonly #steps: StepLog;

  constructor(mask: Mask, steps: StepLog) {
    this.#steps = steps;
    this.#mask = mask;
  }

  readonly step: OutboundStep = async (input, init, next) => {
    if (this.exchanges.length >= limits.loggedRequests) {
      this.#steps.leftOut++;
      return next(input, init);
    }
    const exchange = { ...this.#describe(input, init), ...this.#steps.place() };
    this.exchanges.push(exchange);
    const started = performance.now();
    try {
      const response = await next(input, init);
      this.#addResponse(exchange, response, response.ok && Object(init)[SHARES_BODY] === true);
      return response;
    } finally {
      exchange.durationMs = performance.now() - started;
    }
  };

  #safe(text: string): string {
    return shorten(this.#mask(text).replace(TOKEN_FIELD, "$1[secret]"), limits.loggedBody);
  }

  #headers(headers: Headers): string {
    return this.#safe(
      [...headers].map(([name, value]) => `${name}: ${CREDENTIAL_HEADER.test(name) ? "[secret]" : value}`).join("\n"),
    );
  }

  #describe(input: RequestInfo | URL, { method, headers, body }: RequestInit = {}): UpstreamExchange {
    const request = input instanceof Request ? input : undefined;
    const fields = describeParts(body, describeFile) ?? (body instanceof Blob ? describeFile(body) : undefined);
    const text = typeof body === "string" || body instanceof URLSearchParams ? String(body) : fields;
    return {
      method: this.#safe(method ?? request?.method ?? "GET"),
      url: this.#safe(request?.url ?? String(input)),
      headers: this.#headers(new Headers(headers ?? request?.headers)),
      body: text && this.#safe(text),
      durationMs: 0,
    };
  }

  #addResponse(exchange: UpstreamExchange, response: Response, isShared: boolean): void {
    const recorded: UpstreamExchange["response"] = {
      status: response.status,
      headers: this.#headers(response.headers),
    };
    exchange.response = recorded;
    const type = response.headers.get("content-type")?.toLowerCase() ?? "";
    const known = knownTexts.get(response);
    if (known !== undefined)
      return void Object.assign(recorded, { body: this.#safe(known), bytes: Buffer.byteLength(known) });
    // An event stream may never end, and a copy that is still being read would keep it open.
    if (!isTextual(type) || type.startsWith("text/event-stream")) return;
    const listener = this.#listenerFor(recorded);
    if (isShared) return void bodyListeners.set(response, listener);
    this.hasCopies = true;
    readSome(response.clone().body, MEASURED_BYTES, listener).catch(() => {});
  }

  /** A body is noted when it ends or grows large. A short one that breaks off is not, since it may end in half a secret. */
  #listenerFor(recorded: NonNullable<UpstreamExchange["response"]>): BodyListener {
    const chunks: Uint8Array[] = [];
    let size = 0;
    return (chunk) => {
      if (size > MEASURED_BYTES) return;
      if (chunk) chunks.push(chunk);
      size += chunk?.length ?? 0;
      const larger = size > MEASURED_BYTES;
      if (larger || !chunk)
        Object.assign(recorded, { body: this.#safe(Buffer.concat(chunks).toString()), bytes: size, larger });
    };
  }
}

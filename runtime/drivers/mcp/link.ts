import { setTimeout as sleep } from "node:timers/promises";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { limits, mebibytes } from "../../definition/limits";
import type { McpCall } from "../../handlers/mcp/driver";

const [LISTEN_MS, CLOSE_MS] = [5_000, 2_000];
const MOST_BYTES = limits.resultBytes;

export const CLOSED_EARLY = {
  code: -1,
  message: "It closed the connection. The call may have run, and was not repeated.",
};

/** An answer with no end would take the memory of every other item. */
function bounded(response: Response, onExcess: (error: Error) => void): Response {
  const { body, headers } = response;
  const isKnownToFit =
    Number(headers.get("content-length") ?? Number.NaN) <= MOST_BYTES && !headers.has("content-encoding");
  if (!body || isKnownToFit) return response;
  let size = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      size += chunk.length;
      if (size <= MOST_BYTES) return stream.enqueue(chunk);
      const error = new Error(`It sent more than the limit of ${mebibytes(MOST_BYTES)}.`);
      onExcess(error);
      throw error;
    },
  });
  return new Response(body.pipeThrough(counter), response);
}

interface Owner {
  /** The call in whose name requests are sent. */
  call: McpCall;
  /** The connection is of no further use. An error ends the running call too. */
  lose(error?: unknown): void;
}

/** The HTTP side of one connection. */
export class Link extends StreamableHTTPClientTransport {
  readonly #owner: Owner;
  #listening: Promise<unknown> | undefined;
  #lastNotice: Promise<unknown> | undefined;

  constructor(owner: Owner) {
    super(owner.call.url, { fetch: (url, init = {}) => this.#fetch(new URL(url), init) });
    this.#owner = owner;
  }

  override send(...[message, options]: Parameters<StreamableHTTPClientTransport["send"]>): Promise<void> {
    if ("id" in message && "method" in message) {
      // The client would wait on for an answer whose stream has closed. It ignores this if the answer has come.
      const onRequestStreamEnd = (): void => this.onmessage?.({ jsonrpc: "2.0", id: message.id, error: CLOSED_EARLY });
      return super.send(message, { ...options, onRequestStreamEnd });
    }
    const sending = super.send(message, options);
    this.#lastNotice = sending.catch(() => {});
    return sending;
  }

  /** Many 2025-era servers ask on the session's own stream, and drop a question if that is not open yet. */
  async listening(): Promise<void> {
    if (!this.sessionId || !this.#canBeAsked) return;
    await sleep(0);
    await Promise.race([this.#listening, sleep(LISTEN_MS, undefined, { ref: false })]);
  }

  /** Lets a cancellation go out, and tells the server that the session is over. */
  async end(): Promise<void> {
    const ending = Promise.resolve(this.#lastNotice).then(() => this.terminateSession());
    await Promise.race([ending.catch(() => {}), sleep(CLOSE_MS, undefined, { ref: false })]);
  }

  get #canBeAsked(): boolean {
    return Object.keys(this.#owner.call.capabilities).length > 0;
  }

  async #fetch(url: URL, init: RequestInit): Promise<Response> {
    const isPost = init.method === "POST";
    const opensStream = init.method === "GET" && !new Headers(init.headers).has("last-event-id");
    if (opensStream && (!this.sessionId || !this.#canBeAsked)) return new Response(null, { status: 405 });
    const sending = this.#owner.call.send(url, init);
    if (opensStream) this.#listening ??= sending.catch(() => {});
    try {
      return bounded(await sending, (error) => this.#owner.lose(error));
    } catch (error) {
      // The client wraps this error, and the runtime needs it as it is.
      if (!init.signal?.aborted) this.#owner.lose(isPost ? error : undefined);
      throw error;
    }
  }
}

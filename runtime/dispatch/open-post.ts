import type { JsonObject } from "../definition/json";
import type { Trace, UpstreamExchange } from "../server/call";
import type { Exchange } from "../server/context";
import { OpenRequest } from "./open-request";
import { addresseeOf, failAll, requestsIn } from "./rpc";
import type { Answer, McpPost, Sink } from "./sink";
import type { Turn } from "./turns";

/** The request log stops counting a large answer, so that counts by the length that it declares, or as twice what was counted. */
function bytesOf({ response }: UpstreamExchange): number {
  const { bytes = 0, larger, headers = "" } = response ?? {};
  const declared = larger ? Number(/^content-length: (\d+)/m.exec(headers)?.[1]) : bytes;
  return declared >= bytes ? declared : 2 * bytes;
}

/** One POST from its arrival to its answer. The shortcut and the SDK both reach the client through it. */
export class OpenPost {
  readonly post: McpPost;
  readonly requests: OpenRequest[];
  /** A POST that runs no handler has none. */
  turn: Turn | undefined;
  readonly #sink: Sink;
  readonly #onEnd: () => void;
  #bytes = 0;
  #ended = false;

  constructor(post: McpPost, sink: Sink, onEnd: () => void) {
    this.post = post;
    this.#sink = sink;
    this.#onEnd = onEnd;
    const [say, onAsk] = [(json: string): void => this.send(json), (): void => this.turn?.pause()];
    this.requests = requestsIn(post.body).map((request) => new OpenRequest(request, say, onAsk));
  }

  connect(
    index: number,
    answers?: Parameters<OpenRequest["forHandler"]>[0],
  ): Pick<Exchange, "request" | "trace" | "print"> {
    const sink = this.#sink;
    return {
      request: (this.requests[index] as OpenRequest).forHandler(answers),
      trace: (trace) => {
        for (const exchange of trace.requests ?? []) this.#bytes += bytesOf(exchange);
        sink.trace(index, trace);
      },
      print: sink.print && ((line) => sink.print?.(index, line)),
    };
  }

  send(json: string): void {
    if (!this.#ended) this.#sink.send(json);
  }

  end(answer: Answer): void {
    if (this.#ended) return;
    this.#ended = true;
    this.#onEnd();
    this.turn?.answered(Math.max(this.#bytes, answer.json.length));
    const sending = this.#sink.end(answer);
    if (sending instanceof Promise) void sending.then(() => this.turn?.end());
    else this.turn?.end();
  }

  /** Ends a POST whose handlers have not run, or that cannot be served to its end. */
  fail(trace: Trace & { message: string }): void {
    if (this.#ended) return;
    for (const index of this.requests.keys()) this.#sink.trace(index, trace);
    const waiting = this.requests.filter(({ cancelled }) => !cancelled).map(({ rpc }) => addresseeOf(rpc));
    if (waiting.length === 0 && this.requests.length > 0) this.end({ status: 200, json: "" });
    else failAll(waiting, trace.message, this);
  }

  /** The client has gone. */
  cancel(): void {
    for (const request of this.requests) request.cancel();
    this.#leaveQueue();
  }

  hear(message: JsonObject): void {
    for (const request of this.requests) request.hear(message);
    this.#leaveQueue();
  }

  #leaveQueue(): void {
    if (this.turn?.waiting && this.requests.every(({ cancelled }) => cancelled))
      this.fail({ outcome: "cancelled", message: "The client cancelled the call." });
  }
}

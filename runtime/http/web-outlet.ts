import { limits } from "../definition/limits";
import type { Chunk, Outlet } from "./outlet";

const encoder = new TextEncoder();
const bytesOf = (chunk: Chunk): Uint8Array => (typeof chunk === "string" ? encoder.encode(chunk) : chunk);

/** Makes the Response for a web-standard Request. The server around it holds the socket, so only a stream is bounded here. */
export class WebOutlet implements Outlet {
  readonly response: Promise<Response>;
  readonly #signal: AbortSignal;
  #respond!: (response: Response) => void;
  #init: ResponseInit = {};
  #mostUnread = 0;
  #stream: ReadableStreamDefaultController<Uint8Array> | undefined;
  #over = false;
  #onGone: (() => void) | undefined;

  /** `signal` is the request's. */
  constructor(signal: AbortSignal) {
    this.response = new Promise((resolve) => {
      this.#respond = resolve;
    });
    this.#signal = signal;
    if (signal.aborted) this.#abandon();
    else signal.addEventListener("abort", this.#abandon);
  }

  open(status: number, headers: Record<string, string | number>, mostUnread = 2 * limits.resultBytes): void {
    this.#init = {
      status,
      headers: Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]),
    };
    this.#mostUnread = mostUnread;
  }

  write(chunk: Chunk): void {
    if (this.#over) return;
    if (!this.#stream) {
      const start = (stream: ReadableStreamDefaultController<Uint8Array>): void => {
        this.#stream = stream;
      };
      const strategy = new ByteLengthQueuingStrategy({ highWaterMark: this.#mostUnread });
      this.#respond(new Response(new ReadableStream({ start, cancel: this.#abandon }, strategy), this.#init));
    }
    this.#stream?.enqueue(bytesOf(chunk));
    if ((this.#stream?.desiredSize ?? 0) < 0) this.#abandon();
  }

  end(chunk: Chunk = ""): void {
    if (this.#over) return;
    this.#finish();
    if (!this.#stream) return this.#respond(new Response(chunk.length > 0 ? (chunk as BodyInit) : null, this.#init));
    if (chunk.length > 0) this.#stream.enqueue(bytesOf(chunk));
    this.#stream.close();
  }

  onGone(listener: () => void): void {
    if (this.#over) listener();
    else this.#onGone = listener;
  }

  #finish(): void {
    this.#over = true;
    this.#signal.removeEventListener("abort", this.#abandon);
  }

  readonly #abandon = (): void => {
    if (this.#over) return;
    this.#finish();
    this.#stream?.error(new Error("The client has gone, or has stopped reading."));
    // Nobody reads this. It is the status that servers log for a client that has gone.
    this.#respond(new Response(null, { status: 499 }));
    this.#onGone?.();
  };
}

import type { Inbound, Outbound } from "./messages";

/** The sandbox's end of the control connection. */
export class Control {
  readonly #connection: Deno.Conn;
  readonly #encoder = new TextEncoder();
  #queued = "";
  #writing = false;

  constructor(connection: Deno.Conn) {
    this.#connection = connection;
  }

  /** Characters waiting to be written. */
  get backlog(): number {
    return this.#queued.length;
  }

  /** An idle connection is written to at once, so a line printed just before an endless loop still arrives. */
  send(message: Outbound): void {
    this.#queued += `${JSON.stringify(message)}\n`;
    if (!this.#writing) this.#flush().catch(() => Deno.exit(0));
  }

  async #flush(): Promise<void> {
    this.#writing = true;
    while (this.#queued) {
      let bytes = this.#encoder.encode(this.#queued);
      this.#queued = "";
      while (bytes.length > 0) bytes = bytes.subarray(await this.#connection.write(bytes));
    }
    this.#writing = false;
  }

  /** Ends when the studio closes the connection, or dies. */
  async *messages(): AsyncGenerator<Inbound> {
    let partial = "";
    for await (const text of this.#connection.readable.pipeThrough(new TextDecoderStream())) {
      const [first, ...rest] = text.split("\n");
      partial += first;
      for (const next of rest) {
        yield JSON.parse(partial);
        partial = next;
      }
    }
  }
}

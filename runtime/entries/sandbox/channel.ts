import { StringDecoder } from "node:string_decoder";
import type { Inbound, Outbound } from "./messages";

/** With more characters than this waiting to be written, the channel counts as full. */
const FULL = 1_000_000;

/** The sandbox's end of its only connection to the studio. */
export class Channel {
  readonly #connection: Deno.Conn;
  readonly #encoder = new TextEncoder();
  #queued = "";
  #unwritten = 0;
  #writing = false;
  /** These wait for what is queued now to be written. */
  #waiting: (() => void)[] = [];

  constructor(connection: Deno.Conn) {
    this.#connection = connection;
  }

  get isFull(): boolean {
    return this.#queued.length + this.#unwritten > FULL;
  }

  /** An idle connection is written to at once, so a line printed just before an endless loop still arrives. */
  send(message: Outbound, forClient?: string): void {
    this.queue(message, forClient);
    if (!this.#writing) this.#flush().catch(() => Deno.exit(0));
  }

  /** The message goes out with the next one that is sent. */
  queue(message: Outbound, forClient?: string): void {
    this.#queued += `${JSON.stringify(message)}${forClient ? `\t${forClient}` : ""}\n`;
  }

  /** Resolves once all that has been sent so far is written. Call it only while the channel is full. */
  drained(): Promise<void> {
    return new Promise((resolve) => this.#waiting.push(resolve));
  }

  async #flush(): Promise<void> {
    this.#writing = true;
    while (this.#queued || this.#waiting.length > 0) {
      const waiting = this.#waiting.splice(0);
      let bytes = this.#encoder.encode(this.#queued);
      this.#queued = "";
      this.#unwritten = bytes.length;
      while (bytes.length > 0) bytes = bytes.subarray(await this.#connection.write(bytes));
      this.#unwritten = 0;
      for (const resolve of waiting) resolve();
    }
    this.#writing = false;
  }

  /** Resolves when the studio closes the connection, or dies. The next message waits for a promise from `take`. */
  async listen(take: (message: Inbound) => Promise<void> | undefined): Promise<void> {
    const [buffer, decoder] = [new Uint8Array(65_536), new StringDecoder()];
    let partial = "";
    for (;;) {
      const size = await this.#connection.read(buffer);
      if (size === null) return;
      const [first, ...rest] = decoder.write(buffer.subarray(0, size)).split("\n");
      partial += first;
      for (const next of rest) {
        const taking = take(JSON.parse(partial));
        partial = next;
        if (taking) await taking;
      }
    }
  }
}

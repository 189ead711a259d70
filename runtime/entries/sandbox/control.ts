import { StringDecoder } from "node:string_decoder";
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
  send(message: Outbound, forClient?: object): void {
    this.queue(message, forClient);
    if (!this.#writing) this.#flush().catch(() => Deno.exit(0));
  }

  /** It goes out with the next that is sent. */
  queue(message: Outbound, forClient?: object): void {
    this.#queued += `${JSON.stringify(message)}${forClient ? `\t${JSON.stringify(forClient)}` : ""}\n`;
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

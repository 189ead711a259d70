import { Buffer } from "node:buffer";
import type { Answer } from "../dispatch/sink";
import type { Chunk, Outlet } from "./outlet";
import { EVENT_END, EVENT_START, KEEP_ALIVE, KEEP_ALIVE_MS, SSE_HEADERS } from "./sse";

/**
 * Writes what a POST gives rise to as Streamable HTTP: one JSON answer, or an event stream if anything comes before it.
 * Endpoints share the studio's origin, so every header is written here and none comes from a sandbox.
 */
export class AnswerWriter {
  readonly #outlet: Outlet;
  readonly #newSessionId: string | undefined;
  readonly #headers: Record<string, string | number> = {};
  #streaming = false;
  readonly #keepAlive: ReturnType<typeof setInterval>;

  /** `newSessionId` goes out with a successful answer. */
  constructor(outlet: Outlet, newSessionId?: string) {
    this.#outlet = outlet;
    this.#newSessionId = newSessionId;
    // A proxy would cut a call that stays silent for long.
    this.#keepAlive = setInterval(() => {
      this.#stream();
      this.#outlet.write(KEEP_ALIVE);
    }, KEEP_ALIVE_MS);
  }

  /** Call it before anything is sent. */
  setHeader(name: string, value: string): void {
    this.#headers[name] = value;
  }

  send(json: Chunk): void {
    this.#stream();
    this.#outlet.write(this.#event(json));
  }

  end({ status, json, asEvents }: Answer<Chunk>): void {
    this.stop();
    if (this.#streaming || asEvents || (status === 200 && json.length === 0)) {
      this.#stream();
      this.#outlet.end(json.length > 0 ? this.#event(json) : undefined);
      return;
    }
    if (json.length > 0) this.#headers["content-type"] = "application/json";
    this.#headers["content-length"] = Buffer.byteLength(json);
    this.#open(status);
    this.#outlet.end(json);
  }

  /** Call it if the POST is answered in another way. */
  stop(): void {
    clearInterval(this.#keepAlive);
  }

  #open(status: number): void {
    if (status === 200 && this.#newSessionId) this.#headers["mcp-session-id"] = this.#newSessionId;
    this.#outlet.open(status, this.#headers);
  }

  #stream(): void {
    if (this.#streaming) return;
    this.#streaming = true;
    Object.assign(this.#headers, SSE_HEADERS);
    this.#open(200);
  }

  /** Returns what is left to write of the event. Bytes are written as they are, so that a large answer is not copied. */
  #event(json: Chunk): string {
    if (typeof json === "string") return EVENT_START + json + EVENT_END;
    this.#outlet.write(EVENT_START);
    this.#outlet.write(json);
    return EVENT_END;
  }
}

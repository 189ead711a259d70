import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { limits } from "@/runtime/definition/limits";
import type { Inbound, Outbound } from "@/runtime/entries/sandbox/messages";
import type { Chunk } from "@/runtime/http/outlet";
import { parseMessage } from "./message-shapes";

const MOST_MESSAGE_BYTES = 12 * limits.storeValueBytes;
/** The runtime refuses a larger result itself. This bound is for code that gets around it. */
export const MOST_ANSWER_BYTES = 2 * limits.resultBytes;
/** A message for the client of up to this size becomes text, so that it does not keep a whole read buffer alive. */
const SMALL_BYTES = 16 * 1024;
const ROOM_BYTES = 4 * 1024 * 1024;
/** A sandbox's messages are read for this long, before other servers get a turn. */
const SLICE_MS = 1;
const [NEWLINE, TAB] = [10, 9];

/** The studio's end of its only connection to a sandbox. A sandbox that sends faster than it is read has to wait. */
export class Channel {
  readonly #socket: Socket;
  readonly #onMessage: (message: Outbound, forClient: Chunk) => void;
  readonly #onViolation: () => void;
  #queued = "";
  #partial: Buffer[] = [];
  #partialBytes = 0;
  /** The time spent on messages since this channel last let others go first. */
  #spentMs = 0;
  #storing = false;

  constructor(socket: Socket, onMessage: (message: Outbound, forClient: Chunk) => void, onViolation: () => void) {
    this.#socket = socket;
    this.#onMessage = onMessage;
    this.#onViolation = onViolation;
    // The process's exit says what happened.
    socket.on("error", () => {});
    socket.on("data", (chunk: Buffer) => this.#read(chunk));
  }

  /** Roughly how much the sandbox has not read yet. */
  get backlog(): number {
    return this.#queued.length + this.#socket.writableLength;
  }

  /** Resolves once the sandbox is not far behind, or has gone. */
  async room(): Promise<void> {
    while (this.backlog > ROOM_BYTES && !this.#socket.destroyed) await sleep(10);
  }

  /** `body` is valid JSON, and becomes the message's member of that name with every number as it was written. */
  send(message: DistributiveOmit<Inbound, "body">, body?: string): void {
    if (message.type === "stored") this.#storing = false;
    const json = JSON.stringify(message);
    // What one turn of the event loop sends goes in one write.
    if (this.#queued === "") setImmediate(this.#flush);
    // In valid JSON a line break is only white space.
    this.#queued += body === undefined ? `${json}\n` : `${json.slice(0, -1)},"body":${body.replaceAll("\n", " ")}}\n`;
  }

  readonly #flush = (): void => {
    this.#socket.write(this.#queued);
    this.#queued = "";
  };

  #read(chunk: Buffer): void {
    const began = performance.now();
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      const last = chunk.subarray(start, end);
      const line = this.#partialBytes === 0 ? last : Buffer.concat([...this.#partial.splice(0), last]);
      [start, this.#partialBytes] = [end + 1, 0];
      if (!this.#take(line)) return this.#violated();
      if (this.#spentMs + performance.now() - began > SLICE_MS) return this.#pause(chunk.subarray(start));
    }
    this.#spentMs += performance.now() - began;
    if (start === chunk.length) return;
    this.#partial.push(chunk.subarray(start));
    this.#partialBytes += chunk.length - start;
    if (this.#partialBytes > MOST_ANSWER_BYTES) this.#violated();
  }

  #pause(unread: Buffer): void {
    this.#spentMs = 0;
    this.#socket.pause();
    if (unread.length > 0) this.#socket.unshift(unread);
    setImmediate(() => this.#socket.resume());
  }

  /** Returns false for a message that the runtime would never send. */
  #take(line: Buffer): boolean {
    const tab = line.indexOf(TAB);
    const length = tab === -1 ? line.length : tab;
    const message = length <= MOST_MESSAGE_BYTES && parseMessage(line.toString("utf8", 0, length));
    // A second store request before the first is answered would let a sandbox queue work without bound.
    if (!message || (message.type === "store" && this.#storing)) return false;
    if (message.type === "store") this.#storing = true;
    const isSmall = line.length - length <= SMALL_BYTES;
    this.#onMessage(message, isSmall ? line.toString("utf8", length + 1) : line.subarray(length + 1));
    return true;
  }

  #violated(): void {
    this.#socket.destroy();
    this.#onViolation();
  }
}

type DistributiveOmit<Union, Key extends PropertyKey> = Union extends unknown ? Omit<Union, Key> : never;

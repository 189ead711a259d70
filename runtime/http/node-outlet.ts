import { Buffer } from "node:buffer";
import type { ServerResponse } from "node:http";
import type { Chunk, Outlet } from "./outlet";
import type { Reader, SlowReaders } from "./slow-readers";

/** A whole answer of up to this size fits the socket's own buffer, and is not watched. */
const SMALL_BYTES = 16 * 1024;
/** Only this much is handed to the socket at a time, so that a slow client can be told from a stalled one. */
const WRITE_BYTES = 128 * 1024;
/** What a chunk costs beyond its own bytes. */
const CHUNK_OVERHEAD = 100;

/** Writes a response of `node:http`, and keeps account of what its client has not read. */
export class NodeOutlet implements Outlet, Reader {
  readonly owner: string;
  unreadBytes = 0;
  readAt = 0;
  readonly #response: ServerResponse;
  readonly #readers: SlowReaders;
  /** Each piece comes with the bytes that are freed once it is written. */
  #queue: [piece: Chunk, frees: number][] = [];
  #mostUnread = Number.POSITIVE_INFINITY;
  #writing = false;
  #ended = false;
  #closed = false;
  #onGone: (() => void) | undefined;

  constructor(response: ServerResponse, readers: SlowReaders, owner: string) {
    this.#response = response;
    this.#readers = readers;
    this.owner = owner;
    if (response.destroyed) this.#closed = true;
    else response.on("close", () => this.#drop());
  }

  open(status: number, headers: Record<string, string | number>, mostUnread = this.#mostUnread): void {
    this.#mostUnread = mostUnread;
    // Node writes a head much faster if none of its headers was set beforehand.
    this.#response.writeHead(status, Object.assign({ "x-content-type-options": "nosniff" }, headers));
  }

  write(given: Chunk): void {
    if (this.#closed) return;
    const chunk = typeof given === "string" && given.length > WRITE_BYTES ? Buffer.from(given) : given;
    const cost = chunk.length + CHUNK_OVERHEAD;
    let rest = chunk;
    for (; typeof rest !== "string" && rest.length > WRITE_BYTES; rest = rest.subarray(WRITE_BYTES))
      this.#queue.push([rest.subarray(0, WRITE_BYTES), 0]);
    this.#queue.push([rest, cost]);
    if (this.unreadBytes === 0) this.readAt = performance.now();
    this.#account(cost);
    if (this.unreadBytes > this.#mostUnread) this.#readers.close(this);
    else if (!this.#writing) this.#flush();
  }

  end(chunk: Chunk = ""): void {
    this.#ended = true;
    if (!this.#writing && chunk.length <= SMALL_BYTES) this.#response.end(chunk);
    else if (chunk.length > 0) this.write(chunk);
  }

  onGone(listener: () => void): void {
    if (this.#closed) listener();
    else this.#onGone = listener;
  }

  /** A reset also frees what the kernel holds for the client. */
  close(): void {
    this.#drop();
    this.#response.req.socket.resetAndDestroy();
  }

  #flush(): void {
    let [count, size] = [0, 0];
    while (count < this.#queue.length && size < WRITE_BYTES)
      size += (this.#queue[count++]?.[0].length ?? 0) + CHUNK_OVERHEAD;
    const batch = this.#queue.splice(0, count);
    this.#writing = count > 0;
    if (count === 0) return void (this.#ended && !this.#closed && this.#response.end());
    const written = (): void => {
      if (this.#closed) return;
      this.readAt = performance.now();
      this.#account(-batch.reduce((sum, [, frees]) => sum + frees, 0));
      this.#flush();
    };
    for (const [index, [piece]] of batch.entries())
      this.#response.write(piece, index === count - 1 ? written : undefined);
  }

  #account(bytes: number): void {
    this.unreadBytes += bytes;
    this.#readers.changed(this, bytes);
  }

  #drop(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#queue = [];
    if (this.unreadBytes > 0) this.#account(-this.unreadBytes);
    if (!this.#ended) this.#onGone?.();
  }
}

// One server calls another through the gateway's own checks, over a connection that exists only in this process.

import { createServer } from "node:http";
import type { Socket } from "node:net";
import { Duplex } from "node:stream";
import { Agent } from "undici";
import { limits } from "@/runtime/definition/limits";
import type { Gateway } from "./gateway";

const LIVE_PATH = /^\/mcp\/[a-z0-9-]+\/?$/;

/** One end of such a connection, with as much of a socket as the two HTTP libraries use. */
class End extends Duplex {
  readonly remoteAddress = "this studio";
  other!: End;
  #drained: (() => void) | undefined;

  override _read(): void {
    const drained = this.#drained;
    this.#drained = undefined;
    drained?.();
  }

  // Neither library expects to be answered while it is still writing.
  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    queueMicrotask(() => {
      if (chunk.length === 0 || this.other.destroyed || this.other.push(chunk)) done();
      else this.other.#drained = done;
    });
  }

  override _final(done: () => void): void {
    this.other.push(null);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    setImmediate(() => this.other.destroy());
    done(error);
  }

  setTimeout(): this {
    return this;
  }

  resetAndDestroy(): this {
    return this.destroy();
  }

  ref(): void {}

  unref(): void {}
}

/** Whatever the origin of a request is, the result sends it to `gateway`. */
export function innerRoute(gateway: Gateway): Agent {
  const server = createServer((request, response) => {
    const path = request.url?.split("?", 1)[0] ?? "";
    if (LIVE_PATH.test(path)) void gateway.handle(request, response, path);
    else response.writeHead(404).end();
  });
  return new Agent({
    connect(_target, connected) {
      const [near, far] = [new End(), new End()];
      [near.other, far.other] = [far, near];
      server.emit("connection", far);
      queueMicrotask(() => connected(null, near as unknown as Socket));
    },
    headersTimeout: limits.maxTimeoutMs,
    bodyTimeout: limits.maxTimeoutMs,
  });
}

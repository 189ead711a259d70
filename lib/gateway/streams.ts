import type { ServerResponse } from "node:http";
import { EVERY_SERVER } from "@/lib/base/changes";
import { isStudioError } from "@/lib/base/errors";

/** An expiry is no event, so nothing else would tell of it. */
const RECHECK_MS = 3_000;

/** A notification stream outlives its admission, so its caller is admitted again and again. */
export class Streams {
  readonly #open = new Map<ServerResponse, { serverId: string; admit(): Promise<unknown> }>();
  readonly #timer = setInterval(() => this.recheck(EVERY_SERVER), RECHECK_MS).unref();

  get size(): number {
    return this.#open.size;
  }

  watch(serverId: string, response: ServerResponse, admit: () => Promise<unknown>): void {
    if (response.destroyed) return;
    this.#open.set(response, { serverId, admit });
    response.once("close", () => this.#open.delete(response));
  }

  /** Only a refusal ends a stream. A database that is away does not. */
  recheck(serverId: string): void {
    for (const [response, stream] of this.#open) {
      if (serverId === EVERY_SERVER || stream.serverId === serverId)
        stream.admit().catch((error) => isStudioError(error) && response.destroy());
    }
  }

  close(): void {
    clearInterval(this.#timer);
  }
}

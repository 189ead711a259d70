import type { ServerResponse } from "node:http";
import { setImmediate } from "node:timers/promises";
import { EVERY_SERVER } from "@/lib/base/changes";
import { isStudioError } from "@/lib/base/errors";

/** An expiry is no event, so nothing else would tell of it. */
const RECHECK_MS = 3_000;
/** After this many streams, other requests get a turn. */
const CHECKED_AT_ONCE = 25;

/** A notification stream outlives its admission, so its caller is admitted again and again. */
export class Streams {
  readonly #open = new Map<ServerResponse, { serverId: string; admit(): Promise<unknown> }>();
  readonly #timer = setInterval(() => this.recheck(EVERY_SERVER), RECHECK_MS).unref();

  watch(serverId: string, response: ServerResponse, admit: () => Promise<unknown>): void {
    if (response.destroyed) return;
    this.#open.set(response, { serverId, admit });
    response.once("close", () => this.#open.delete(response));
  }

  /** Only a refusal ends a stream. A database that is away does not. */
  async recheck(serverId: string): Promise<void> {
    let checked = 0;
    for (const [response, stream] of this.#open) {
      if (serverId !== EVERY_SERVER && stream.serverId !== serverId) continue;
      stream.admit().catch((error) => isStudioError(error) && response.destroy());
      if (++checked % CHECKED_AT_ONCE === 0) await setImmediate();
    }
  }

  close(): void {
    clearInterval(this.#timer);
  }
}

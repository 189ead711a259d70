import type { Change } from "@/lib/base/changes";
import { isStudioError } from "@/lib/base/errors";
import { log } from "@/lib/base/log";
import type { Database } from "@/lib/db/database";
import type { Ending } from "@/lib/sandbox/endings";
import type { SandboxPool } from "@/lib/sandbox/pool";
import type { SandboxRequest } from "@/lib/sandbox/spec";
import type { ServerCache } from "./server-cache";
import { serverOfSlot, sideOfSlot, slotOf } from "./targets";

const stoppedBecause = (reason: string): Ending => ({
  outcome: "cancelled",
  message: `The server was stopped, because ${reason}.`,
});
const DELETED = stoppedBecause("it was deleted");
const PAUSED = stoppedBecause("it was paused");
const WITHDRAWN = stoppedBecause("a value or a private host that it had was taken away");

/** Keeps running sandboxes in step with their servers, without waiting for the next call. */
export class Upkeep {
  readonly #db: Database;
  readonly #servers: ServerCache;
  readonly #sandboxes: SandboxPool;

  constructor(db: Database, servers: ServerCache, sandboxes: SandboxPool) {
    this.#db = db;
    this.#servers = servers;
    this.#sandboxes = sandboxes;
  }

  onChange({ serverId, what }: Change): void {
    if (what === "draft" || what === "live") this.#sandboxes.retire(({ slot }) => slot === slotOf(serverId, what));
    else if (what === "deleted") this.#sandboxes.stop(({ slot }) => serverOfSlot(slot) === serverId, DELETED);
    else if (what === "access" || what === "config") void this.review(serverId);
    else if (what === "unknown") void this.#reviewAll();
  }

  /**
   * A sandbox that holds something which has been taken back is stopped at once, with its calls. One whose settings or
   * values have changed in any other way may finish its calls first.
   */
  async review(serverId: string): Promise<void> {
    const isOwn = ({ slot }: SandboxRequest): boolean => serverOfSlot(slot) === serverId;
    if (!this.#sandboxes.requests().some(isOwn)) return;
    try {
      const server = await this.#db.servers.find({ id: serverId });
      if (!server) return this.#sandboxes.stop(isOwn, DELETED);
      const { revocable, stamp } = await this.#servers.get(server.name);
      const hasLost = ({ slot, revocable: given }: SandboxRequest): boolean =>
        given.some((label) => !revocable[sideOfSlot(slot)].includes(label));
      this.#sandboxes.stop((request) => isOwn(request) && hasLost(request), server.paused ? PAUSED : WITHDRAWN);
      this.#sandboxes.retire(
        (request) => isOwn(request) && !request.fingerprint.endsWith(stamp[sideOfSlot(request.slot)]),
      );
    } catch (error) {
      // What it may keep is not known, so it takes no more calls.
      this.#sandboxes.retire(isOwn);
      if (!isStudioError(error)) log.error({ err: error, serverId }, "A changed server could not be read");
    }
  }

  async #reviewAll(): Promise<void> {
    for (const serverId of new Set(this.#sandboxes.requests().map(({ slot }) => serverOfSlot(slot))))
      if (serverId) await this.review(serverId);
  }
}

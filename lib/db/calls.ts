import { setTimeout as sleep } from "node:timers/promises";
import { timeOfId } from "@/lib/base/ids";
import type { Client } from "./client";
import { type Engine, STEP_PAUSE_MS } from "./engine";
import type { Call, Prisma } from "./generated/client";
import { Table } from "./table";

export type StoredCall = Call;
export type NewCall = Omit<Call, "at"> & { at: string };

export interface CallFilter {
  /** A part of the item's name. */
  name?: string;
  /** "failed" is every outcome that is someone's fault. */
  outcome?: string;
  endpoint?: string;
  /** A part of the caller's name, or its id. */
  caller?: string;
}

/** The outcomes that are nobody's fault. */
export const SOUND_OUTCOMES = ["ok", "asked", "started", "declined", "cancelled", "not_connected"];

const DELETED_AT_ONCE = 500;

export class CallQueries extends Table {
  readonly #engine: Engine;

  constructor(client: Client, engine: Engine) {
    super(client);
    this.#engine = engine;
  }

  /** Never run it as a part of a transaction. */
  addMany(calls: NewCall[]): Promise<void> {
    return this.#engine.addCalls(calls);
  }

  /** Newest first. `before` is the id of the last call of the previous page. */
  page(serverId: string, take: number, before: string | undefined, filter: CallFilter): Promise<StoredCall[]> {
    return this.client.call.findMany({
      where: { ...this.#matching(serverId, filter), id: { lt: before } },
      orderBy: { id: "desc" },
      take,
    });
  }

  /** Newest first, from `firstId` on and below `before`. */
  timings(
    serverId: string,
    take: number,
    [firstId, before]: [string, string | undefined],
    filter: CallFilter,
  ): Promise<Pick<Call, "id" | "name" | "outcome" | "durationMs">[]> {
    return this.client.call.findMany({
      where: { ...this.#matching(serverId, filter), id: { gte: firstId, lt: before } },
      select: { id: true, name: true, outcome: true, durationMs: true },
      orderBy: { id: "desc" },
      take,
    });
  }

  /** How often each name was called on the live endpoint, from this id on. */
  async liveCounts(serverId: string, firstId: string): Promise<Map<string, number>> {
    const groups = await this.client.call.groupBy({
      by: ["name"],
      where: { serverId, endpoint: "live", id: { gte: firstId } },
      _count: true,
    });
    return new Map(groups.map(({ name, _count }) => [name, _count]));
  }

  /** For each server and outcome, the calls from this id on, and the time of the last. */
  async tally(firstId: string): Promise<{ serverId: string; outcome: string; count: number; last: Date }[]> {
    const groups = await this.client.call.groupBy({
      by: ["serverId", "outcome"],
      where: { id: { gte: firstId } },
      _count: true,
      _max: { id: true },
    });
    return groups.map(({ serverId, outcome, _count, _max }) => ({
      serverId,
      outcome,
      count: _count,
      last: new Date(timeOfId(_max.id as string)),
    }));
  }

  find(serverId: string, id: string): Promise<StoredCall | null> {
    return this.client.call.findFirst({ where: { serverId, id } });
  }

  /** Keeps each server's `most` newest calls, none with an id below `oldestId`, and none of a deleted server. */
  async prune(most: number, oldestId: string): Promise<void> {
    await this.#deleteInSteps({ id: { lt: oldestId } });
    for (const { serverId, _count } of await this.client.call.groupBy({ by: ["serverId"], _count: true })) {
      const keep = (await this.client.server.count({ where: { id: serverId } })) > 0 ? most : 0;
      if (_count <= keep) continue;
      const where = { serverId };
      const first = await this.client.call.findFirst({
        where,
        orderBy: { id: "desc" },
        skip: keep,
        select: { id: true },
      });
      if (first) await this.#deleteInSteps({ serverId, id: { lte: first.id } });
    }
    await this.#engine.shrink?.();
  }

  /** Never run it as a part of a transaction. */
  async deleteAll(serverId: string): Promise<void> {
    await this.#deleteInSteps({ serverId });
    await this.#engine.shrink?.();
  }

  async #deleteInSteps(where: Prisma.CallWhereInput): Promise<void> {
    for (; ; await sleep(STEP_PAUSE_MS)) {
      const end = await this.client.call.findFirst({
        where,
        orderBy: { id: "asc" },
        skip: DELETED_AT_ONCE,
        select: { id: true },
      });
      await this.client.call.deleteMany({ where: end ? { ...where, id: { lt: end.id } } : where });
      if (!end) return;
    }
  }

  #matching(serverId: string, { name, outcome, endpoint, caller }: CallFilter): Prisma.CallWhereInput {
    // SQLite ignores case unasked.
    const caseless = this.#engine.provider === "postgresql" ? { mode: "insensitive" } : {};
    return {
      serverId,
      endpoint,
      name: name ? { contains: name, ...caseless } : undefined,
      outcome: outcome === "failed" ? { notIn: SOUND_OUTCOMES } : outcome,
      OR: caller ? [{ callerName: { contains: caller, ...caseless } }, { callerId: caller }] : undefined,
    };
  }
}

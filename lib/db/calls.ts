import { setTimeout as sleep } from "node:timers/promises";
import { firstIdAt, timeOfId } from "@/lib/base/ids";
import type { Client } from "./client";
import { type Engine, STEP_PAUSE_MS } from "./engine";
import type { Call, Prisma } from "./generated/client";
import { Table } from "./table";

export type StoredCall = Call;
export type NewCall = Omit<Call, "at"> & { at: string };

export interface CallFilter {
  /** A part of the item's name. */
  name?: string;
  /** The item's whole name. */
  item?: string;
  /** The calls that began from the first of these times on, and before the second. */
  from?: number;
  to?: number;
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

  /** The slowest first. The ids are sorted alone, so that no large row is read that is not wanted. */
  async slowest(
    serverId: string,
    take: number,
    afterId: string | undefined,
    filter: CallFilter,
  ): Promise<StoredCall[]> {
    const last =
      afterId && (await this.client.call.findFirst({ where: { serverId, id: afterId }, select: { durationMs: true } }));
    if (afterId && !last) return [];
    const further = last ? { OR: [{ durationMs: { lt: last.durationMs } }, { ...last, id: { lt: afterId } }] } : {};
    const orderBy = [{ durationMs: "desc" as const }, { id: "desc" as const }];
    const where = { AND: [this.#matching(serverId, filter), further] };
    const ids = await this.client.call.findMany({ where, orderBy, take, select: { id: true } });
    return this.client.call.findMany({ where: { id: { in: ids.map(({ id }) => id) } }, orderBy });
  }

  /** A tool's latest live calls that have one of these outcomes, the newest first. */
  latest(
    serverId: string,
    name: string,
    outcomes: string[],
    from: number,
    take: number,
  ): Promise<Pick<Call, "id" | "outcome" | "cause" | "durationMs">[]> {
    return this.client.call.findMany({
      where: {
        serverId,
        endpoint: "live",
        method: "tools/call",
        name,
        outcome: { in: outcomes },
        id: { gte: firstIdAt(from) },
      },
      select: { id: true, outcome: true, cause: true, durationMs: true },
      orderBy: { id: "desc" },
      take,
    });
  }

  /** As `timings`, for failures and with their causes. */
  failures(
    serverId: string,
    take: number,
    [firstId, before]: [string, string | undefined],
    filter: CallFilter,
  ): Promise<Pick<Call, "id" | "name" | "outcome" | "count" | "cause">[]> {
    return this.client.call.findMany({
      where: {
        AND: [
          this.#matching(serverId, filter),
          { outcome: { notIn: SOUND_OUTCOMES }, id: { gte: firstId, lt: before } },
        ],
      },
      select: { id: true, name: true, outcome: true, count: true, cause: true },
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
  ): Promise<Pick<Call, "id" | "name" | "outcome" | "durationMs" | "count">[]> {
    return this.client.call.findMany({
      where: { ...this.#matching(serverId, filter), id: { gte: firstId, lt: before } },
      select: { id: true, name: true, outcome: true, durationMs: true, count: true },
      orderBy: { id: "desc" },
      take,
    });
  }

  /** How often each name was called on the live endpoint, from this id on. */
  async liveCounts(serverId: string, firstId: string): Promise<Map<string, number>> {
    const groups = await this.client.call.groupBy({
      by: ["name"],
      where: { serverId, endpoint: "live", id: { gte: firstId } },
      _sum: { count: true },
    });
    return new Map(groups.map(({ name, _sum }) => [name, _sum.count ?? 0]));
  }

  /**
   * For each server and each 28 minutes, the calls from this time on. An id begins with its time in base 36, so its first
   * five characters name such a span on both engines.
   */
  async tally(from: number): Promise<{ serverId: string; count: number; failed: number; last: number }[]> {
    const rows = await this.client.$queryRawUnsafe<Record<"serverId" | "count" | "failed" | "last", string>[]>(
      `SELECT "serverId", SUM("count") AS "count", MAX("id") AS "last",
        SUM(CASE WHEN "outcome" IN ('${SOUND_OUTCOMES.join("', '")}') THEN 0 ELSE "count" END) AS "failed"
      FROM "Call" WHERE "serverId" IN (SELECT "id" FROM "Server") AND "id" >= '${firstIdAt(from)}'
      GROUP BY "serverId", substr("id", 1, 5)`,
    );
    return rows.map(({ serverId, count, failed, last }) => ({
      serverId,
      count: Number(count),
      failed: Number(failed),
      last: timeOfId(last),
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

  #matching(serverId: string, { name, item, outcome, endpoint, caller, from, to }: CallFilter): Prisma.CallWhereInput {
    // SQLite ignores case unasked.
    const caseless = this.#engine.provider === "postgresql" ? { mode: "insensitive" } : {};
    return {
      serverId,
      endpoint,
      AND: [
        {
          name: item,
          id: { gte: from === undefined ? from : firstIdAt(from), lt: to === undefined ? to : firstIdAt(to) },
        },
      ],
      name: name ? { contains: name, ...caseless } : undefined,
      outcome: outcome === "failed" ? { notIn: SOUND_OUTCOMES } : outcome,
      OR: caller ? [{ callerName: { contains: caller, ...caseless } }, { callerId: caller }] : undefined,
    };
  }
}

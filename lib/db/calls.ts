import type { Call, Prisma } from "./generated/client";
import { Table } from "./table";

export type StoredCall = Call;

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
export const SOUND_OUTCOMES = ["ok", "asked", "declined", "cancelled"];

function matching(serverId: string, { name, outcome, endpoint, caller }: CallFilter): Prisma.CallWhereInput {
  return {
    serverId,
    endpoint,
    name: name ? { contains: name } : undefined,
    outcome: outcome === "failed" ? { notIn: SOUND_OUTCOMES } : outcome,
    OR: caller ? [{ callerName: { contains: caller } }, { callerId: caller }] : undefined,
  };
}

export class CallQueries extends Table {
  async addMany(calls: StoredCall[]): Promise<void> {
    await this.client.call.createMany({ data: calls });
  }

  /** Newest first. `before` is the id of the last call of the previous page. */
  page(serverId: string, take: number, before: string | undefined, filter: CallFilter): Promise<StoredCall[]> {
    return this.client.call.findMany({
      where: { ...matching(serverId, filter), id: { lt: before } },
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
      where: { ...matching(serverId, filter), id: { gte: firstId, lt: before } },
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
      _max: { at: true },
    });
    return groups.map(({ serverId, outcome, _count, _max }) => ({
      serverId,
      outcome,
      count: _count,
      last: _max.at as Date,
    }));
  }

  find(serverId: string, id: string): Promise<StoredCall | null> {
    return this.client.call.findFirst({ where: { serverId, id } });
  }

  /** Keeps each server's `most` newest calls, none with an id below `oldestId`, and none of a deleted server. */
  async prune(most: number, oldestId: string): Promise<void> {
    await this.client.call.deleteMany({ where: { id: { lt: oldestId } } });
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
      if (first) await this.client.call.deleteMany({ where: { serverId, id: { lte: first.id } } });
    }
  }
}

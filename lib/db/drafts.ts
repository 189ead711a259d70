import type { Definition } from "@/runtime/definition/types";
import type { DraftRow } from "./generated/client";
import { batchesOf, Table } from "./table";

export type StoredRow = Omit<DraftRow, "serverId">;

export class DraftQueries extends Table {
  rows(serverId: string): Promise<StoredRow[]> {
    return this.client.draftRow.findMany({
      where: { serverId },
      orderBy: { position: "asc" },
      omit: { serverId: true },
    });
  }

  /** The definition without its items and files. */
  async head(serverId: string): Promise<Definition | undefined> {
    const row = await this.client.draftRow.findFirst({ where: { serverId, kind: "head" } });
    return row ? JSON.parse(row.body) : undefined;
  }

  /** For the list of servers: each draft's head, and how many rows of each kind it has. */
  async outlines(): Promise<Map<string, { head: Definition; counts: Record<string, number> }>> {
    const heads = await this.client.draftRow.findMany({ where: { kind: "head" } });
    const outlines = new Map(heads.map((row) => [row.serverId, { head: JSON.parse(row.body), counts: {} }]));
    for (const group of await this.client.draftRow.groupBy({ by: ["serverId", "kind"], _count: true })) {
      Object.assign(outlines.get(group.serverId)?.counts ?? {}, { [group.kind]: group._count });
    }
    return outlines;
  }

  /** Run it in a transaction. */
  async write(serverId: string, rows: StoredRow[], removedIds: string[]): Promise<void> {
    const ids = [...removedIds, ...rows.map(({ id }) => id)];
    for (const batch of batchesOf(ids))
      await this.client.draftRow.deleteMany({ where: { serverId, id: { in: batch } } });
    for (const batch of batchesOf(rows))
      await this.client.draftRow.createMany({ data: batch.map((row) => ({ ...row, serverId })) });
  }
}

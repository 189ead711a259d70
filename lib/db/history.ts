import type { DraftUndo } from "./generated/client";
import { batchesOf, Table } from "./table";

export type Undo = Omit<DraftUndo, "serverId">;

export class HistoryQueries extends Table {
  latest(serverId: string): Promise<Pick<Undo, "revision" | "at" | "agent"> | null> {
    return this.client.draftUndo.findFirst({
      where: { serverId },
      orderBy: { revision: "desc" },
      select: { revision: true, at: true, agent: true },
    });
  }

  /** Newest first, without the bodies. */
  outline(serverId: string): Promise<Omit<Undo, "body">[]> {
    return this.client.draftUndo.findMany({
      where: { serverId },
      orderBy: { revision: "desc" },
      omit: { serverId: true, body: true },
    });
  }

  /** Newest first. */
  since(serverId: string, revision: number): Promise<Undo[]> {
    return this.client.draftUndo.findMany({
      where: { serverId, revision: { gte: revision } },
      orderBy: { revision: "desc" },
    });
  }

  /** A row that the stretch has already is left as it is. Run it in a transaction. */
  async add(serverId: string, revision: number, undos: Undo[]): Promise<void> {
    const had = await this.client.draftUndo.findMany({ where: { serverId, revision }, select: { rowId: true } });
    const ids = new Set(had.map(({ rowId }) => rowId));
    for (const batch of batchesOf(undos.filter(({ rowId }) => !ids.has(rowId))))
      await this.client.draftUndo.createMany({ data: batch.map((undo) => ({ ...undo, serverId })) });
  }

  /** Keeps the newest stretches that fit both limits, and always the very newest. */
  async prune(serverId: string, most: number, mostBytes: number): Promise<void> {
    const stretches = await this.client.draftUndo.groupBy({
      by: ["revision"],
      where: { serverId },
      _sum: { bytes: true },
      orderBy: { revision: "desc" },
    });
    let bytes = 0;
    const first = stretches.find(({ _sum }, index) => {
      bytes += _sum.bytes ?? 0;
      return index >= most || (index > 0 && bytes > mostBytes);
    });
    if (first) await this.client.draftUndo.deleteMany({ where: { serverId, revision: { lte: first.revision } } });
  }
}

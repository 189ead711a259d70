import { taskLimits, UNFINISHED } from "@/runtime/tasks/task";
import { overflowOf } from "@/runtime/tasks/task-store";
import type { Task } from "./generated/client";
import { batchesOf, Table } from "./table";

export type TaskRow = Task;
export type TaskHead = Omit<Task, "state" | "input">;

const HEAD = { state: true, input: true } as const;
const unfinished = { status: { in: [...UNFINISHED] } };
const finished = { status: { in: ["completed", "failed", "cancelled"] } };
const DUE_AT_ONCE = 100;

export class TaskQueries extends Table {
  async add(data: TaskRow): Promise<void> {
    await this.client.task.create({ data, select: { id: true } });
  }

  find(id: string): Promise<TaskHead | null> {
    return this.client.task.findUnique({ where: { id }, omit: HEAD });
  }

  read(id: string, withInput: boolean): Promise<(TaskHead & Partial<TaskRow>) | null> {
    return this.client.task.findUnique({ where: { id }, omit: { input: !withInput } });
  }

  /** Without a server, those of all. */
  unfinished(serverId?: string): Promise<TaskHead[]> {
    return this.client.task.findMany({
      where: { serverId, ...unfinished },
      omit: HEAD,
      orderBy: { createdAt: "desc" },
    });
  }

  countUnfinished(serverId: string, callerId?: string): Promise<number> {
    return this.client.task.count({ where: { serverId, callerId, ...unfinished } });
  }

  /** The newest first. */
  finished(serverId: string, take: number): Promise<TaskHead[]> {
    const where = { serverId, ...finished };
    return this.client.task.findMany({ where, omit: HEAD, orderBy: { createdAt: "desc" }, take });
  }

  async update(where: Pick<Task, "id" | "turn"> & { dueAt?: Date }, data: Partial<TaskRow>): Promise<boolean> {
    return (await this.client.task.updateMany({ where, data })).count > 0;
  }

  /** Gives the turns that it found. */
  async renew(runs: Pick<Task, "id" | "turn">[], dueAt: Date): Promise<string[]> {
    const kept: string[] = [];
    for (const batch of batchesOf(runs)) {
      const where = { id: { in: batch.map(({ id }) => id) }, turn: { in: batch.map(({ turn }) => turn) } };
      await this.client.task.updateMany({ where, data: { dueAt } });
      kept.push(...(await this.client.task.findMany({ where, select: { turn: true } })).map(({ turn }) => turn));
    }
    return kept;
  }

  due(now: Date): Promise<TaskHead[]> {
    const where = { dueAt: { lte: now } };
    return this.client.task.findMany({ where, omit: HEAD, orderBy: { dueAt: "asc" }, take: DUE_AT_ONCE });
  }

  /** Only a studio that has the database to itself knows that no run is left from before it started. */
  async endLeases(): Promise<void> {
    await this.client.task.updateMany({ where: { runner: { not: null } }, data: { dueAt: new Date() } });
  }

  /** Removes a server's oldest finished tasks while it has too many. */
  async trim(serverId: string): Promise<void> {
    const where = { serverId, ...finished };
    const { _count, _sum } = await this.client.task.aggregate({ where, _count: true, _sum: { bytes: true } });
    // It waits for a hundredth more than the limit, so that the whole list is not read for each new task.
    if (_count <= taskLimits.stored * 1.01 && (_sum.bytes ?? 0) <= taskLimits.storedBytes * 1.01) return;
    const select = { id: true, bytes: true } as const;
    const rows = await this.client.task.findMany({ where, select, orderBy: { createdAt: "desc" } });
    await this.remove(overflowOf(rows).map(({ id }) => id));
  }

  async remove(ids: string[]): Promise<void> {
    for (const batch of batchesOf(ids)) await this.client.task.deleteMany({ where: { id: { in: batch } } });
  }
}

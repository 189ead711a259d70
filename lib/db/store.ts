import type { StoredEntry } from "@/runtime/server/store";
import type { StoreEntry } from "./generated/client";
import { Table } from "./table";

export interface StoreScope {
  serverId: string;
  side: "live" | "draft" | "claims";
}

const unexpired = (): object => ({ OR: [{ expiresAt: null }, { expiresAt: { gt: new Date() } }] });

const toEntry = ({ key, value, version, expiresAt }: StoreEntry): StoredEntry => ({
  key,
  value,
  version,
  expiresAt: expiresAt?.getTime() ?? null,
});

export class StoreQueries extends Table {
  async read(scope: StoreScope, key: string): Promise<StoredEntry | null> {
    const row = await this.client.storeEntry.findFirst({ where: { ...scope, key, ...unexpired() } });
    return row && toEntry(row);
  }

  /** By a range of keys, because LIKE would ignore case and take % and _ for wildcards. */
  async page(scope: StoreScope, prefix: string, after: string | null, take: number): Promise<StoredEntry[]> {
    const key = { gte: prefix, lt: `${prefix}\u{10FFFF}`, gt: after ?? undefined };
    return (
      await this.client.storeEntry.findMany({ where: { ...scope, key, ...unexpired() }, orderBy: { key: "asc" }, take })
    ).map(toEntry);
  }

  /** Removes what has expired first. */
  async usage(scope: StoreScope): Promise<{ keys: number; bytes: number }> {
    await this.client.storeEntry.deleteMany({ where: { ...scope, expiresAt: { lte: new Date() } } });
    const { _count, _sum } = await this.client.storeEntry.aggregate({
      where: scope,
      _count: true,
      _sum: { bytes: true },
    });
    return { keys: _count, bytes: _sum.bytes ?? 0 };
  }

  async put(scope: StoreScope, { key, value, version, expiresAt }: StoredEntry, bytes: number): Promise<void> {
    const data = { value, version, bytes, expiresAt: expiresAt === null ? null : new Date(expiresAt) };
    await this.client.storeEntry.upsert({
      where: { serverId_side_key: { ...scope, key } },
      create: { ...scope, key, ...data },
      update: data,
      select: { key: true },
    });
  }

  /** Without a key, all of them. */
  async remove(scope: StoreScope, key?: string): Promise<void> {
    await this.client.storeEntry.deleteMany({ where: { ...scope, key } });
  }
}

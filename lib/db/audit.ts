import type { AuditEntry } from "./generated/client";
import { Table } from "./table";

export type StoredAuditEntry = AuditEntry;

export class AuditQueries extends Table {
  async add(data: Omit<AuditEntry, "at">): Promise<void> {
    await this.client.auditEntry.create({ data });
  }

  /** Newest first. */
  page(take: number, before: string | undefined, server: string | undefined): Promise<AuditEntry[]> {
    return this.client.auditEntry.findMany({ where: { id: { lt: before }, server }, orderBy: { id: "desc" }, take });
  }
}

import type { AuditEntry } from "./generated/client";
import { Table } from "./table";

export type StoredAuditEntry = AuditEntry;

export class AuditQueries extends Table {
  async add(data: Omit<AuditEntry, "at">): Promise<void> {
    await this.client.auditEntry.create({ data });
  }

  /** The newest first. `ids` are the bounds. */
  find(servers: string[], actions: string[], ids: { gte: string; lt: string }, take: number): Promise<AuditEntry[]> {
    const where = {
      id: ids,
      server: { in: servers },
      action: { in: actions },
      NOT: { subject: { contains: ", for the draft" } },
    };
    return this.client.auditEntry.findMany({ where, orderBy: { id: "desc" }, take });
  }

  /** Newest first. */
  page(take: number, before: string | undefined, server: string | undefined): Promise<AuditEntry[]> {
    return this.client.auditEntry.findMany({ where: { id: { lt: before }, server }, orderBy: { id: "desc" }, take });
  }
}

import type { Alert, AlertUrl, Outage } from "./generated/client";
import { Table } from "./table";

export type StoredAlert = Alert;
export type StoredAlertUrl = AlertUrl;
export type StoredOutage = Outage;

export class AlertQueries extends Table {
  url(serverId: string): Promise<AlertUrl | null> {
    return this.client.alertUrl.findUnique({ where: { serverId } });
  }

  async setUrl(row: Pick<AlertUrl, "serverId" | "sealed" | "host" | "approved">): Promise<void> {
    const data = { ...row, lastSentAt: null, lastFault: null };
    await this.client.alertUrl.upsert({ where: { serverId: row.serverId }, create: data, update: data });
  }

  /** The messages that wait go with it. It gives whether there was a URL. */
  async deleteUrl(serverId: string): Promise<boolean> {
    await this.client.alert.deleteMany({ where: { serverId } });
    return (await this.client.alertUrl.deleteMany({ where: { serverId } })).count > 0;
  }

  async noteDelivery(serverId: string, lastFault: string | null): Promise<void> {
    await this.client.alertUrl.updateMany({
      where: { serverId },
      data: lastFault ? { lastFault } : { lastFault, lastSentAt: new Date() },
    });
  }

  outagesOf(serverId: string): Promise<Outage[]> {
    return this.client.outage.findMany({ where: { serverId } });
  }

  openOutages(): Promise<Outage[]> {
    return this.client.outage.findMany({ where: { endedAt: null }, orderBy: { tool: "asc" } });
  }

  async putOutage(outage: Outage): Promise<void> {
    const { serverId, tool } = outage;
    await this.client.outage.upsert({ where: { serverId_tool: { serverId, tool } }, create: outage, update: outage });
  }

  async add(data: Omit<Alert, "attempts">): Promise<void> {
    await this.client.alert.create({ data });
  }

  /** The oldest first. */
  waiting(): Promise<Alert[]> {
    return this.client.alert.findMany({ orderBy: { id: "asc" }, take: 1_000 });
  }

  /** Of all who try to make one attempt, on any replica, one gets true. */
  async claim({ id, attempts }: Alert, dueAt: Date): Promise<boolean> {
    return (
      (await this.client.alert.updateMany({ where: { id, attempts }, data: { attempts: attempts + 1, dueAt } })).count >
      0
    );
  }

  async postpone(id: string, dueAt: Date): Promise<void> {
    await this.client.alert.updateMany({ where: { id }, data: { dueAt } });
  }

  async remove(id: string): Promise<void> {
    await this.client.alert.deleteMany({ where: { id } });
  }
}

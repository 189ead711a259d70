import type { ServerKey } from "./generated/client";
import { Table } from "./table";

export class KeyQueries extends Table {
  list(serverId: string): Promise<ServerKey[]> {
    return this.client.serverKey.findMany({ where: { serverId }, orderBy: { createdAt: "asc" } });
  }

  async add(data: Omit<ServerKey, "createdAt" | "lastUsedAt">): Promise<void> {
    await this.client.serverKey.create({ data });
  }

  async markUsed(id: string): Promise<void> {
    await this.client.serverKey.updateMany({ where: { id }, data: { lastUsedAt: new Date() } });
  }

  async delete(serverId: string, id: string): Promise<void> {
    await this.client.serverKey.deleteMany({ where: { serverId, id } });
  }
}

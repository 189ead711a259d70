import type { ApiToken, User } from "./generated/client";
import { Table } from "./table";

export class ApiTokenQueries extends Table {
  list(userId: string): Promise<ApiToken[]> {
    return this.client.apiToken.findMany({ where: { userId }, orderBy: { createdAt: "asc" } });
  }

  find(hash: string): Promise<(ApiToken & { user: User }) | null> {
    return this.client.apiToken.findUnique({ where: { hash }, include: { user: true } });
  }

  async add(data: Omit<ApiToken, "createdAt" | "lastUsedAt">): Promise<void> {
    await this.client.apiToken.create({ data });
  }

  async markUsed(id: string): Promise<void> {
    await this.client.apiToken.updateMany({ where: { id }, data: { lastUsedAt: new Date() } });
  }

  async deleteAll(userId: string): Promise<void> {
    await this.client.apiToken.deleteMany({ where: { userId } });
  }

  async delete(userId: string, id: string): Promise<void> {
    await this.client.apiToken.deleteMany({ where: { userId, id } });
  }
}

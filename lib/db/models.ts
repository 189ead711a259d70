import type { Provider } from "./generated/client";
import { Table } from "./table";

export type StoredProvider = Provider;

export class ModelQueries extends Table {
  providers(): Promise<Provider[]> {
    return this.client.provider.findMany({ orderBy: { name: "asc" } });
  }

  async putProvider(row: Provider): Promise<void> {
    await this.client.provider.upsert({ where: { name: row.name }, create: row, update: row });
  }

  /** It gives whether there was one. */
  async deleteProvider(name: string): Promise<boolean> {
    return (await this.client.provider.deleteMany({ where: { name } })).count > 0;
  }

  async evalRun(serverId: string): Promise<string | undefined> {
    return (await this.client.evalRun.findUnique({ where: { serverId } }))?.body;
  }

  async putEvalRun(serverId: string, body: string): Promise<void> {
    await this.client.evalRun.upsert({ where: { serverId }, create: { serverId, body }, update: { body } });
  }
}

import { Table } from "./table";

export class LockfileQueries extends Table {
  async get(serverId: string): Promise<string | undefined> {
    return (await this.client.lockfile.findUnique({ where: { serverId } }))?.text;
  }

  async set(serverId: string, text: string): Promise<void> {
    await this.client.lockfile.upsert({
      where: { serverId },
      create: { serverId, text },
      update: { text },
      select: { serverId: true },
    });
  }
}

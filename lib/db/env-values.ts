import type { EnvValue } from "./generated/client";
import { Table } from "./table";

export class EnvValueQueries extends Table {
  list(serverId: string): Promise<EnvValue[]> {
    return this.client.envValue.findMany({ where: { serverId }, orderBy: { name: "asc" } });
  }

  async set(value: Omit<EnvValue, "updatedAt">): Promise<void> {
    const { serverId, name, side } = value;
    await this.client.envValue.upsert({
      where: { serverId_name_side: { serverId, name, side } },
      create: value,
      update: value,
    });
  }

  /** Returns whether any of these values was not a secret before. */
  async markSecret(serverId: string, names: string[]): Promise<boolean> {
    const readable = await this.client.envValue.findMany({
      where: { serverId, secret: false },
      select: { name: true },
    });
    const newlySecret = readable.filter(({ name }) => names.includes(name));
    for (const { name } of newlySecret) {
      await this.client.envValue.updateMany({ where: { serverId, name }, data: { secret: true } });
    }
    return newlySecret.length > 0;
  }

  /** Returns whether there was such a value. */
  async delete(serverId: string, name: string, side: string): Promise<boolean> {
    return (await this.client.envValue.deleteMany({ where: { serverId, name, side } })).count > 0;
  }
}

import type { PersonalValue } from "./generated/client";
import { Table } from "./table";

export type PersonalRow = PersonalValue;

type Key = Pick<PersonalRow, "userId" | "serverId" | "name" | "termsHash">;

export class PersonalValueQueries extends Table {
  list(where: Partial<Key>): Promise<PersonalRow[]> {
    return this.client.personalValue.findMany({ where });
  }

  find(id: string): Promise<PersonalRow | null> {
    return this.client.personalValue.findUnique({ where: { id } });
  }

  async replace(data: Key & Pick<PersonalRow, "id" | "terms" | "sealed">): Promise<void> {
    const { userId, serverId, name, termsHash } = data;
    await this.delete({ userId, serverId, name, termsHash });
    await this.client.personalValue.create({ data });
  }

  /** Returns whether there was any. */
  async delete(where: Partial<Key> | { id: string }): Promise<boolean> {
    return (await this.client.personalValue.deleteMany({ where })).count > 0;
  }

  async noteRefusal({ id, version }: PersonalRow): Promise<void> {
    await this.client.personalValue.updateMany({ where: { id, version }, data: { refusedAt: new Date() } });
  }

  /** Of all who try to refresh one version, on any replica, one gets true. */
  async claim({ id, version }: PersonalRow, forMs: number): Promise<boolean> {
    const { count } = await this.client.personalValue.updateMany({
      where: { id, version, OR: [{ renewingUntil: null }, { renewingUntil: { lt: new Date() } }] },
      data: { renewingUntil: new Date(Date.now() + forMs) },
    });
    return count > 0;
  }

  /** Ends a claim, with the new tokens if there are any. */
  async release({ id, version }: PersonalRow, sealed?: string): Promise<void> {
    await this.client.personalValue.updateMany({
      where: { id, version },
      data: { renewingUntil: null, ...(sealed && { sealed, version: version + 1, refusedAt: null }) },
    });
  }
}

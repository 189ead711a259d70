import type { Link } from "./generated/client";
import { Table } from "./table";

export type StoredLink = Link;

export class LinkQueries extends Table {
  invitations(): Promise<Link[]> {
    return this.client.link.findMany({
      where: { role: { not: null }, expiresAt: { gt: new Date() } },
      orderBy: { expiresAt: "asc" },
    });
  }

  find(hash: string): Promise<Link | null> {
    return this.client.link.findFirst({ where: { hash, expiresAt: { gt: new Date() } } });
  }

  /** A person's newer reset link replaces the older. */
  async add(data: Link): Promise<void> {
    await this.client.link.deleteMany({
      where: { OR: [{ expiresAt: { lte: new Date() } }, ...(data.userId ? [{ userId: data.userId }] : [])] },
    });
    await this.client.link.create({ data });
  }

  async deleteIssuedBy(issuerId: string): Promise<void> {
    await this.client.link.deleteMany({ where: { issuerId } });
  }

  async deleteResets(userId: string): Promise<void> {
    await this.client.link.deleteMany({ where: { userId } });
  }

  async delete(id: string): Promise<boolean> {
    return (await this.client.link.deleteMany({ where: { id } })).count > 0;
  }
}

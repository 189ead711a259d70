import { randomUUID } from "node:crypto";
import type { Server } from "./generated/client";
import { Table } from "./table";

export type Access = "key" | "oauth" | "public";

type Parsed = "access" | "approvedHosts" | "allowedOrigins" | "members" | "formerMembers" | "groups" | "editors";

export interface ServerRecord extends Omit<Server, Parsed> {
  access: Access;
  approvedHosts: string[];
  allowedOrigins: string[];
  members: string[] | null;
  formerMembers: string[];
  groups: string[] | null;
  editors: string[] | null;
}

export type ServerUpdate = Partial<Omit<ServerRecord, "id" | "createdAt" | "updatedAt">>;

const record = (row: Server): ServerRecord => ({
  ...row,
  access: row.access as Access,
  approvedHosts: JSON.parse(row.approvedHosts),
  allowedOrigins: JSON.parse(row.allowedOrigins),
  members: JSON.parse(row.members ?? "null"),
  formerMembers: JSON.parse(row.formerMembers ?? "[]"),
  groups: JSON.parse(row.groups ?? "null"),
  editors: JSON.parse(row.editors ?? "null"),
});

export class ServerQueries extends Table {
  async list(): Promise<ServerRecord[]> {
    return (await this.client.server.findMany({ orderBy: { name: "asc" } })).map(record);
  }

  async find(where: { name: string } | { id: string }): Promise<ServerRecord | undefined> {
    const row = await this.client.server.findUnique({ where });
    return row ? record(row) : undefined;
  }

  async create(name: string): Promise<ServerRecord> {
    return record(await this.client.server.create({ data: { id: randomUUID(), name } }));
  }

  async update(id: string, update: ServerUpdate): Promise<ServerRecord> {
    const { approvedHosts, allowedOrigins, members, formerMembers, groups, editors, ...rest } = update;
    const data = {
      ...rest,
      approvedHosts: approvedHosts && JSON.stringify(approvedHosts),
      allowedOrigins: allowedOrigins && JSON.stringify(allowedOrigins),
      members: members && JSON.stringify(members),
      formerMembers: formerMembers && JSON.stringify(formerMembers),
      groups: groups && JSON.stringify(groups),
      editors: editors && JSON.stringify(editors),
    };
    return record(await this.client.server.update({ where: { id }, data }));
  }

  async countRevision(id: string): Promise<void> {
    await this.client.server.update({ where: { id }, data: { revision: { increment: 1 } } });
  }

  async countDroppedCalls(id: string, count: number): Promise<void> {
    await this.client.server.updateMany({ where: { id }, data: { droppedCalls: { increment: count } } });
  }

  /** Its calls are left for `calls.deleteAll`, since there may be too many for one transaction. */
  async delete(id: string): Promise<void> {
    await this.client.server.deleteMany({ where: { id } });
  }
}

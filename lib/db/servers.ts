import { randomUUID } from "node:crypto";
import { serverNameFault } from "@/runtime/definition/names";
import type { Server } from "./generated/client";
import { Table } from "./table";

export type Access = "key" | "oauth" | "public";

type Parsed =
  "access" | "approvedHosts" | "allowedOrigins" | "members" | "formerMembers" | "groups" | "editors" | "formerNames";

export interface ServerRecord extends Omit<Server, Parsed> {
  access: Access;
  approvedHosts: string[];
  allowedOrigins: string[];
  members: string[] | null;
  formerMembers: string[];
  groups: string[] | null;
  editors: string[] | null;
  formerNames: string[];
}

export type ServerUpdate = Partial<Omit<ServerRecord, "id" | "createdAt" | "updatedAt">>;

/** Every name that leads to it. */
export const namesOf = ({ name, formerNames }: ServerRecord): string[] => [name, ...formerNames];

const record = (row: Server): ServerRecord => ({
  ...row,
  access: row.access as Access,
  approvedHosts: JSON.parse(row.approvedHosts),
  allowedOrigins: JSON.parse(row.allowedOrigins),
  members: JSON.parse(row.members ?? "null"),
  formerMembers: JSON.parse(row.formerMembers ?? "[]"),
  groups: JSON.parse(row.groups ?? "null"),
  editors: JSON.parse(row.editors ?? "null"),
  formerNames: JSON.parse(row.formerNames),
});

export class ServerQueries extends Table {
  async list(): Promise<ServerRecord[]> {
    return (await this.client.server.findMany({ orderBy: { name: "asc" } })).map(record);
  }

  /** A name may be one that the server had before. */
  async find(where: { name: string } | { id: string }): Promise<ServerRecord | undefined> {
    const row = await this.client.server.findUnique({ where });
    if (row || !("name" in where) || serverNameFault(where.name)) return row ? record(row) : undefined;
    const renamed = await this.client.server.findFirst({ where: { formerNames: { contains: `"${where.name}"` } } });
    return renamed ? record(renamed) : undefined;
  }

  async create(name: string): Promise<ServerRecord> {
    return record(await this.client.server.create({ data: { id: randomUUID(), name } }));
  }

  async update(id: string, update: ServerUpdate): Promise<ServerRecord> {
    const { approvedHosts, allowedOrigins, members, formerMembers, groups, editors, formerNames, ...rest } = update;
    const data = {
      ...rest,
      approvedHosts: approvedHosts && JSON.stringify(approvedHosts),
      allowedOrigins: allowedOrigins && JSON.stringify(allowedOrigins),
      members: members && JSON.stringify(members),
      formerMembers: formerMembers && JSON.stringify(formerMembers),
      groups: groups && JSON.stringify(groups),
      editors: editors && JSON.stringify(editors),
      formerNames: formerNames && JSON.stringify(formerNames),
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

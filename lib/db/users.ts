import { randomUUID } from "node:crypto";
import type { User } from "./generated/client";
import { Table } from "./table";

export type StoredUser = User;

export class UserQueries extends Table {
  list(): Promise<User[]> {
    return this.client.user.findMany({ orderBy: { name: "asc" } });
  }

  find(where: { id: string } | { email: string }): Promise<User | null> {
    return this.client.user.findUnique({ where });
  }

  countAdmins(): Promise<number> {
    return this.client.user.count({ where: { role: "admin" } });
  }

  /** Writes the two rows that better-auth's own sign-up would, in one step. */
  add({ name, email, role }: Pick<User, "name" | "email" | "role">, passwordHash: string): Promise<User> {
    const id = randomUUID();
    const account = { id: randomUUID(), providerId: "credential", accountId: id, password: passwordHash };
    return this.client.user.create({
      data: { id, name, email: email.toLowerCase(), role, accounts: { create: account } },
    });
  }

  async setRole(id: string, role: string): Promise<void> {
    await this.client.user.update({ where: { id }, data: { role } });
  }

  async passwordHash(userId: string): Promise<string | undefined> {
    const account = await this.client.account.findFirst({ where: { userId, providerId: "credential" } });
    return account?.password ?? undefined;
  }

  /** Whoever knew the old one is signed out, apart from the session that is named. */
  async setPassword(userId: string, password: string, keptSessionId?: string): Promise<void> {
    await this.client.account.updateMany({ where: { userId, providerId: "credential" }, data: { password } });
    await this.client.session.deleteMany({ where: { userId, id: { not: keptSessionId } } });
  }

  /** Their sessions, tokens and grants go with them. */
  async delete(id: string): Promise<void> {
    await this.client.user.delete({ where: { id } });
  }
}

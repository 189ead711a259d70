import { randomUUID } from "node:crypto";
import type { User } from "./generated/client";
import { Table } from "./table";

export type StoredUser = User;

export type UserChange = Partial<Pick<User, "email" | "emailVerified" | "role" | "groups" | "suspended" | "vouchedAt">>;

/** better-auth's name for the single sign-on provider. It is the end of the redirect URL. */
export const PROVIDER_ID = "oidc";

export class UserQueries extends Table {
  list(): Promise<User[]> {
    return this.client.user.findMany({ orderBy: { name: "asc" } });
  }

  find(where: { id: string } | { email: string }): Promise<User | null> {
    return this.client.user.findUnique({ where });
  }

  /** A suspended one does not count. */
  countAdmins(): Promise<number> {
    return this.client.user.count({ where: { role: "admin", suspended: false } });
  }

  async add(
    { email, ...fields }: Pick<User, "name" | "email" | "role"> & UserChange,
    passwordHash?: string,
  ): Promise<User> {
    const user = await this.client.user.create({ data: { ...fields, id: randomUUID(), email: email.toLowerCase() } });
    if (passwordHash) await this.setPassword(user.id, passwordHash);
    return user;
  }

  update(id: string, data: UserChange): Promise<User> {
    return this.client.user.update({ where: { id }, data });
  }

  /** `identity` is an issuer and a subject, with a space between. */
  async findLinked(identity: string): Promise<User | undefined> {
    const where = { providerId: PROVIDER_ID, accountId: identity };
    return (await this.client.account.findFirst({ where, include: { user: true } }))?.user;
  }

  async identityOf(userId: string): Promise<string | undefined> {
    return (await this.client.account.findFirst({ where: { userId, providerId: PROVIDER_ID } }))?.accountId;
  }

  /** It replaces the identity that they had. */
  async link(userId: string, identity: string): Promise<void> {
    await this.client.account.deleteMany({ where: { userId, providerId: PROVIDER_ID } });
    await this.client.account.create({
      data: { id: randomUUID(), userId, providerId: PROVIDER_ID, accountId: identity },
    });
  }

  async passwordHash(userId: string): Promise<string | undefined> {
    const account = await this.client.account.findFirst({ where: { userId, providerId: "credential" } });
    return account?.password ?? undefined;
  }

  /** Whoever knew the old one is signed out, apart from the session that is named. */
  async setPassword(userId: string, password: string, keptSessionId?: string): Promise<void> {
    const where = { userId, providerId: "credential" };
    const { count } = await this.client.account.updateMany({ where, data: { password } });
    // This is the row that better-auth's own sign-up would write.
    if (count === 0)
      await this.client.account.create({ data: { ...where, id: randomUUID(), accountId: userId, password } });
    await this.client.session.deleteMany({ where: { userId, id: { not: keptSessionId } } });
  }

  /** Their sessions, tokens and grants go with them. */
  async delete(id: string): Promise<void> {
    await this.client.user.delete({ where: { id } });
  }
}

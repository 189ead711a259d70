import { randomUUID } from "node:crypto";
import { Table } from "./table";

export class UserQueries extends Table {
  async hasAdmin(): Promise<boolean> {
    return (await this.client.user.count({ where: { role: "admin" } })) > 0;
  }

  /** Writes the two rows that better-auth's own sign-up would, in one step. */
  async addAdmin(name: string, email: string, passwordHash: string): Promise<void> {
    const id = randomUUID();
    const account = { id: randomUUID(), providerId: "credential", accountId: id, password: passwordHash };
    await this.client.user.create({
      data: { id, name, email: email.toLowerCase(), role: "admin", accounts: { create: account } },
    });
  }
}

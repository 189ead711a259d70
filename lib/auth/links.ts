import { randomUUID } from "node:crypto";
import { hashPassword } from "better-auth/crypto";
import { StudioError } from "@/lib/base/errors";
import type { Database, Queries } from "@/lib/db/database";
import type { StoredLink } from "@/lib/db/links";
import type { StoredUser } from "@/lib/db/users";
import { type Actor, audit } from "./audit";
import { type Person, type Role, toPerson } from "./roles";
import { changeRules, readRules } from "./sign-in-rules";
import { hashToken, newToken, sameToken } from "./tokens";

export interface NewAccount {
  name: string;
  email: string;
  password: string;
}

export interface InvitationView {
  id: string;
  label: string;
  role: Role;
  email?: string;
  expiresAt: string;
}

const DAY_MS = 24 * 3_600_000;

const spent = (): StudioError =>
  new StudioError("forbidden", "This link has expired or has been used. Ask an admin for another.");

export const COMMAND_LINE: Actor = { id: "command-line", name: "The command line" };

/** Whoever runs commands on the studio's machine can let an admin in, though the provider is down or refuses them. */
async function rescue(queries: Queries, { id, vouchedAt }: StoredUser): Promise<void> {
  await queries.users.update(id, { suspended: false, vouchedAt: vouchedAt && new Date() });
  if ((await readRules(queries)).passwords) return;
  await changeRules(queries, { passwords: true });
  await audit(queries, COMMAND_LINE, "sign-in.change", JSON.stringify({ passwords: true }));
}

/** The one-time links by which people get in: the first admin's, invitations and password resets. No mail is sent. */
export class Links {
  readonly #db: Database;
  readonly #url: string;
  readonly #setupToken: string;

  /** Replicas share `setupToken`, since the link may lead to any of them. */
  constructor(db: Database, studioUrl: string, setupToken = newToken()) {
    this.#setupToken = setupToken;
    this.#db = db;
    this.#url = studioUrl;
  }

  async needsSetup(): Promise<boolean> {
    return (await this.#db.users.countAdmins()) === 0;
  }

  /** Good until an admin exists or, on SQLite, the studio stops. */
  async setupLink(): Promise<string | undefined> {
    return (await this.needsSetup()) ? `${this.#url}/setup?token=${this.#setupToken}` : undefined;
  }

  isSetupToken(token: string): boolean {
    return sameToken(token, this.#setupToken);
  }

  async createFirstAdmin(token: string, account: NewAccount): Promise<Person> {
    if (!this.isSetupToken(token))
      throw new StudioError(
        "forbidden",
        "This link is no longer valid. Use the one that Mortise printed at its last start.",
      );
    return this.#addAccount(account, async ({ users }) => {
      if ((await users.countAdmins()) > 0)
        throw new StudioError("forbidden", "This link has been used. Sign in instead.");
      return { role: "admin" };
    });
  }

  async invitations(): Promise<InvitationView[]> {
    return (await this.#db.links.invitations()).map(({ id, label, role, email, expiresAt }) => ({
      id,
      label,
      role: role as Role,
      email: email ?? undefined,
      expiresAt: expiresAt.toISOString(),
    }));
  }

  invite(by: Actor, role: Role, label: string, email?: string): Promise<{ id: string; url: string }> {
    return this.#db.transaction(async (queries) => {
      const named = email?.toLowerCase() ?? null;
      if (named && (await queries.users.find({ email: named })))
        throw new StudioError("conflict", "Someone already has this email address.");
      await audit(queries, by, "invitation.create", `${named ?? (label || "someone")} as ${role}`);
      return this.#issue(queries, "join", { issuerId: by.id, label, role, email: named, userId: null }, 7 * DAY_MS);
    });
  }

  withdraw(by: Actor, id: string): Promise<void> {
    return this.#db.transaction(async (queries) => {
      const invitation = (await queries.links.invitations()).find((each) => each.id === id);
      if (!invitation) throw new StudioError("not_found", "There is no such invitation.");
      await queries.links.delete(id);
      await audit(queries, by, "invitation.withdraw", `${invitation.label || "someone"} as ${invitation.role}`);
    });
  }

  resetLink(by: Actor, { id, email }: { id: string; email: string }): Promise<{ id: string; url: string }> {
    return this.#db.transaction(async (queries) => {
      await audit(queries, by, "password.link", email);
      return this.#issue(
        queries,
        "reset",
        { issuerId: by.id, label: email, role: null, email: null, userId: id },
        DAY_MS,
      );
    });
  }

  find(token: string): Promise<StoredLink | null> {
    return this.#db.links.find(hashToken(token));
  }

  async join(token: string, account: NewAccount): Promise<Person> {
    // Before the password is hashed too, so that a stranger cannot make us do that.
    const link = await this.find(token);
    if (!link?.role) throw spent();
    if (link.email && link.email !== account.email.toLowerCase())
      throw new StudioError("forbidden", `This invitation is for ${link.email}.`);
    return this.#addAccount(account, async ({ links }) => {
      if (!(await links.delete(link.id))) throw spent();
      return { role: link.role as Role, emailVerified: link.email !== null };
    });
  }

  async resetPassword(token: string, password: string): Promise<void> {
    const link = await this.find(token);
    if (!link?.userId) throw spent();
    const [id, hash] = [link.userId, await hashPassword(password)];
    await this.#db.transaction(async (queries) => {
      const { links, users, apiTokens, oauth } = queries;
      const user = await users.find({ id });
      if (!user || !(await links.delete(link.id))) throw spent();
      await users.setPassword(id, hash);
      // Whoever had the old password could have made these.
      await apiTokens.deleteAll(id);
      await oauth.revoke({ userId: id });
      await audit(queries, user, "password.reset", user.email);
      if (link.issuerId === COMMAND_LINE.id && user.role === "admin") await rescue(queries, user);
    });
  }

  async #issue(
    { links }: Queries,
    page: string,
    fields: Pick<StoredLink, "issuerId" | "label" | "role" | "email" | "userId">,
    lastsMs: number,
  ): Promise<{ id: string; url: string }> {
    const [id, token] = [randomUUID(), newToken()];
    await links.add({ ...fields, id, hash: hashToken(token), expiresAt: new Date(Date.now() + lastsMs) });
    return { id, url: `${this.#url}/${page}?token=${token}` };
  }

  /** `admit` runs in the same transaction, so a link is spent only if the account is made. */
  async #addAccount(
    { name, email, password }: NewAccount,
    admit: (queries: Queries) => Promise<{ role: Role; emailVerified?: boolean }>,
  ): Promise<Person> {
    const hash = await hashPassword(password);
    return this.#db.transaction(async (queries) => {
      const { role, emailVerified } = await admit(queries);
      if (await queries.users.find({ email: email.toLowerCase() }))
        throw new StudioError("conflict", "Someone already has this email address. Sign in instead.");
      const user = await queries.users.add({ name, email, role, emailVerified }, hash);
      await audit(queries, user, "person.join", `${email} as ${role}`);
      return toPerson(user);
    });
  }
}

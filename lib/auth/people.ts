import { randomUUID } from "node:crypto";
import { type Changes, EVERY_SERVER } from "@/lib/base/changes";
import { StudioError } from "@/lib/base/errors";
import type { Database, Queries } from "@/lib/db/database";
import type { StoredUser } from "@/lib/db/users";
import { type Actor, audit } from "./audit";
import { ADMIN_TOKEN_PERSON } from "./auth";
import { type Person, toPerson } from "./roles";
import { hashToken, newToken } from "./tokens";

export interface PersonView extends Omit<Person, "verifiedEmail"> {
  email: string;
  emailVerified: boolean;
  suspended: boolean;
  /** They have used single sign-on, which sets their groups each time. */
  linked: boolean;
}

export type AccountView = PersonView & { hasPassword: boolean };

export type PersonPatch = Partial<Pick<PersonView, "role" | "email" | "groups" | "suspended">>;

export interface ApiTokenView {
  id: string;
  label: string;
  createdAt: string;
  lastUsedAt?: string;
}

function view(user: StoredUser | null): PersonView {
  if (!user) throw new StudioError("not_found", "There is no such person.");
  const [{ id, name, role, groups }, { email, emailVerified, suspended, vouchedAt }] = [toPerson(user), user];
  return { id, name, role, groups, email, emailVerified, suspended, linked: vouchedAt !== null };
}

/** The studio's accounts, and their API tokens. */
export class People {
  readonly #db: Database;
  readonly #changes: Changes;

  constructor(db: Database, changes: Changes) {
    this.#db = db;
    this.#changes = changes;
  }

  async list(): Promise<PersonView[]> {
    return (await this.#db.users.list()).map(view);
  }

  async get(id: string): Promise<PersonView> {
    return view(await this.#db.users.find({ id }));
  }

  /** A person's own account. The admin token has none. */
  async account({ id }: Person): Promise<AccountView | undefined> {
    const user = await this.#db.users.find({ id });
    return user ? { ...view(user), hasPassword: (await this.#db.users.passwordHash(id)) !== undefined } : undefined;
  }

  /** An email that an admin gives is verified, so giving the present one confirms it. */
  async change(by: Actor, id: string, { role, email: typed, groups, suspended }: PersonPatch): Promise<PersonView> {
    const email = typed?.toLowerCase();
    await this.#change(id, async (queries, person) => {
      const note = (action: string, more = ""): Promise<void> => audit(queries, by, action, person.email + more);
      if (email && ((await queries.users.find({ email }))?.id ?? id) !== id)
        throw new StudioError("conflict", "Someone else has this email address.");
      if (role) await note("role.change", ` from ${person.role} to ${role}`);
      if (email) await note("email.verify", email === person.email ? "" : ` is now ${email}`);
      if (groups) await note("groups.change", ` to ${JSON.stringify(groups)}`);
      if (suspended !== undefined) await note(suspended ? "person.suspend" : "person.restore");
      // A reset link signs in with the email that it was made for.
      if (suspended || (email && email !== person.email)) await queries.links.deleteResets(id);
      await queries.users.update(id, {
        role,
        suspended,
        groups: groups && JSON.stringify([...new Set(groups)]),
        ...(email && { email, emailVerified: true }),
      });
    });
    return this.get(id);
  }

  async remove(by: Actor, id: string): Promise<void> {
    await this.#change(id, async (queries, { email }) => {
      await audit(queries, by, "person.remove", email);
      await queries.users.delete(id);
    });
  }

  async tokens({ id }: Person): Promise<ApiTokenView[]> {
    return (await this.#db.apiTokens.list(id)).map((token) => ({
      id: token.id,
      label: token.label,
      createdAt: token.createdAt.toISOString(),
      lastUsedAt: token.lastUsedAt?.toISOString(),
    }));
  }

  /** It acts with whatever role its owner has at the time. Only its hash is stored. */
  async createToken(person: Person, label: string): Promise<{ id: string; token: string }> {
    if (person === ADMIN_TOKEN_PERSON)
      throw new StudioError("invalid", "The admin token has no account to give a token to. Sign in as a person.");
    const [id, token] = [randomUUID(), newToken("mt_")];
    await this.#db.transaction(async (queries) => {
      await queries.apiTokens.add({ id, userId: person.id, label, hash: hashToken(token) });
      await audit(queries, person, "token.create", label);
    });
    return { id, token };
  }

  async revokeToken(person: Person, id: string): Promise<void> {
    await this.#db.transaction(async (queries) => {
      const token = (await queries.apiTokens.list(person.id)).find((each) => each.id === id);
      if (!token) throw new StudioError("not_found", "You have no such token.");
      await queries.apiTokens.delete(person.id, id);
      await audit(queries, person, "token.revoke", token.label);
    });
    this.#changes.announce(EVERY_SERVER, "access");
  }

  async #change(id: string, change: (queries: Queries, person: PersonView) => Promise<void>): Promise<void> {
    await this.#db.transaction(async (queries) => {
      const person = view(await queries.users.find({ id }));
      await change(queries, person);
      const after = await queries.users.find({ id });
      if (after?.role !== "admin" || after.suspended) await queries.links.deleteIssuedBy(id);
      if (person.role === "admin" && (await queries.users.countAdmins()) === 0)
        throw new StudioError("conflict", `${person.name} is the only admin. Make someone else one first.`);
    });
    this.#changes.announce(EVERY_SERVER, "access");
  }
}

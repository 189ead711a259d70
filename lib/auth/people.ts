import { randomUUID } from "node:crypto";
import { type Changes, EVERY_SERVER } from "@/lib/base/changes";
import { StudioError } from "@/lib/base/errors";
import type { Database, Queries } from "@/lib/db/database";
import type { StoredUser } from "@/lib/db/users";
import { type Actor, audit } from "./audit";
import { ADMIN_TOKEN_PERSON } from "./auth";
import { type Person, type Role, toPerson } from "./roles";
import { hashToken, newToken } from "./tokens";

export interface PersonView extends Person {
  email: string;
}

export interface ApiTokenView {
  id: string;
  label: string;
  createdAt: string;
  lastUsedAt?: string;
}

function view(user: StoredUser | null): PersonView {
  if (!user) throw new StudioError("not_found", "There is no such person.");
  return { ...toPerson(user), email: user.email };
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

  async setRole(by: Actor, id: string, role: Role): Promise<PersonView> {
    const before = await this.#change(id, async (queries, person) => {
      await audit(queries, by, "role.change", `${person.email} from ${person.role} to ${role}`);
      await queries.users.setRole(id, role);
    });
    return { ...before, role };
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

  async #change(id: string, change: (queries: Queries, person: PersonView) => Promise<void>): Promise<PersonView> {
    const before = await this.#db.transaction(async (queries) => {
      const person = view(await queries.users.find({ id }));
      await change(queries, person);
      if ((await queries.users.find({ id }))?.role !== "admin") await queries.links.deleteIssuedBy(id);
      if (person.role === "admin" && (await queries.users.countAdmins()) === 0)
        throw new StudioError("conflict", `${person.name} is the only admin. Make someone else one first.`);
      return person;
    });
    this.#changes.announce(EVERY_SERVER, "access");
    return before;
  }
}

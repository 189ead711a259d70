import { randomUUID } from "node:crypto";
import type { Database, Queries } from "@/lib/db/database";
import type { StoredUser } from "@/lib/db/users";
import { StudioError } from "@/lib/errors";
import { type Changes, EVERY_SERVER } from "@/lib/studio/changes";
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

  /** Returns the person as they were. */
  setRole(id: string, role: Role): Promise<PersonView> {
    return this.#change(id, ({ users }) => users.setRole(id, role));
  }

  remove(id: string): Promise<PersonView> {
    return this.#change(id, ({ users }) => users.delete(id));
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
    await this.#db.apiTokens.add({ id, userId: person.id, label, hash: hashToken(token) });
    return { id, token };
  }

  async revokeToken(person: Person, id: string): Promise<string> {
    const token = (await this.tokens(person)).find((each) => each.id === id);
    if (!token || !(await this.#db.apiTokens.delete(person.id, id)))
      throw new StudioError("not_found", "You have no such token.");
    this.#changes.announce(EVERY_SERVER, "access");
    return token.label;
  }

  async #change(id: string, change: (queries: Queries) => Promise<void>): Promise<PersonView> {
    const before = await this.#db.transaction(async (queries) => {
      const person = view(await queries.users.find({ id }));
      await change(queries);
      if ((await queries.users.find({ id }))?.role !== "admin") await queries.links.deleteIssuedBy(id);
      if (person.role === "admin" && (await queries.users.countAdmins()) === 0)
        throw new StudioError("conflict", `${person.name} is the only admin. Make someone else one first.`);
      return person;
    });
    this.#changes.announce(EVERY_SERVER, "access");
    return before;
  }
}

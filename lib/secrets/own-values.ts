import type { Address } from "@/lib/auth/address";
import { ADMIN_TOKEN_PERSON } from "@/lib/auth/auth";
import { can, demand } from "@/lib/auth/can";
import type { Person } from "@/lib/auth/roles";
import { StudioError } from "@/lib/base/errors";
import type { Database } from "@/lib/db/database";
import type { PersonalRow } from "@/lib/db/personal-values";
import type { ServerRecord } from "@/lib/db/servers";
import { lockable } from "@/lib/settings/locking";
import { originOf } from "@/runtime/definition/locks";
import { type Definition, givenOAuth, isDiscovered } from "@/runtime/definition/types";
import type { PersonalValues } from "./personal-values";
import { type PersonalVariable, personalIn, type Terms, termsOf } from "./terms";

/** One of a person's own values, or one that they could give. It never holds the value. */
export interface OwnValueView extends Terms {
  server: string;
  name: string;
  description?: string;
  /** Where they sign in, if it is not a value to paste. */
  authorizeUrl?: string;
  /** It names these terms, so that a value is given only under the ones that were shown. */
  terms: string;
  connectedAt?: string;
  /** When the API last refused it. */
  refusedAt?: string;
  /** The live version does not ask for it under these terms, so it can only be withdrawn. */
  unused?: true;
}

export interface ConnectedView {
  name: string;
  person: { id: string; name: string; email: string };
  hosts: string[];
  connectedAt: string;
}

/** Which variable is meant. Without an endpoint it is the live version's or, for an editor, else the draft's. */
export interface Wanted {
  name: string;
  endpoint?: string;
  terms?: string;
}

const rowView = (server: string, { name, terms, termsHash, createdAt }: PersonalRow): OwnValueView => ({
  ...JSON.parse(terms),
  server,
  name,
  terms: termsHash,
  connectedAt: createdAt.toISOString(),
});

const mayCall = (person: Person, server: ServerRecord): boolean =>
  server.access === "oauth" && can(person, "call", server);

/** What people are asked for, and what they have given. */
export class OwnValues {
  readonly #db: Database;
  readonly #values: PersonalValues;
  readonly #address: Address;

  constructor(db: Database, values: PersonalValues, address: Address) {
    this.#db = db;
    this.#values = values;
    this.#address = address;
  }

  /**
   * Each server has its own, so that a client which is registered for one cannot be used by another's editors. It is
   * registered at the provider, and so stays the same through a rename.
   */
  redirectUrl({ name, formerNames }: ServerRecord): string {
    return `${this.#address.url}/api/connect/${formerNames[0] ?? name}/callback`;
  }

  async list(server: ServerRecord, person: Person, endpoint = "live"): Promise<OwnValueView[]> {
    const variables = personalIn(await this.#definition(server, person, endpoint));
    const rows =
      variables.length > 0 ? await this.#db.personalValues.list({ userId: person.id, serverId: server.id }) : [];
    return variables.map((variable) => {
      const [{ name, description, personal }, { terms, termsHash }] = [variable, termsOf(variable)];
      const given = rows.find((row) => row.name === name && row.terms === terms);
      return {
        ...JSON.parse(terms),
        server: server.name,
        name,
        description,
        authorizeUrl: isDiscovered(personal)
          ? originOf(personal.hosts[0] as string)
          : givenOAuth(personal)?.authorizeUrl,
        terms: termsHash,
        connectedAt: given?.createdAt.toISOString(),
        refusedAt: given?.refusedAt?.toISOString(),
      };
    });
  }

  /** All that the servers which admit a person ask for, and any other value that they have given. */
  async all(person: Person): Promise<OwnValueView[]> {
    const [servers, rows] = [await this.#db.servers.list(), await this.#db.personalValues.list({ userId: person.id })];
    const views: OwnValueView[] = [];
    for (const server of servers) {
      const asked = mayCall(person, server) ? await this.list(server, person) : [];
      const others = rows.filter(
        (row) =>
          row.serverId === server.id && !asked.some(({ name, terms }) => name === row.name && terms === row.termsHash),
      );
      views.push(...asked, ...others.map((row) => ({ ...rowView(server.name, row), unused: true as const })));
    }
    return views;
  }

  async connected(server: ServerRecord): Promise<ConnectedView[]> {
    const people = new Map((await this.#db.users.list()).map(({ id, name, email }) => [id, { id, name, email }]));
    return (await this.#db.personalValues.list({ serverId: server.id })).flatMap((row) => {
      const [person, { name, hosts, connectedAt = "" }] = [people.get(row.userId), rowView(server.name, row)];
      return person ? [{ name, person, hosts, connectedAt }] : [];
    });
  }

  async give(server: ServerRecord, person: Person, wanted: Wanted, value: string): Promise<void> {
    const { variable } = await this.find(server, person, wanted);
    await this.#values.set(server, person, variable, { value: lockable(variable.name, value) });
  }

  withdraw(server: ServerRecord, person: Person, { name, terms }: Wanted): Promise<void> {
    return this.#values.withdraw(server, person, name, terms);
  }

  async find(
    server: ServerRecord,
    person: Person,
    { name, endpoint, terms }: Wanted,
  ): Promise<{ variable: PersonalVariable; endpoint: string; definition: Definition }> {
    if (person === ADMIN_TOKEN_PERSON)
      throw new StudioError("invalid", "The admin token has no account to keep a value in. Sign in as a person.");
    for (const each of endpoint ? [endpoint] : can(person, "edit", server) ? ["live", "draft"] : ["live"]) {
      const definition = await this.#definition(server, person, each);
      const variable = personalIn(definition).find((one) => one.name === name);
      if (!definition || !variable) continue;
      if (terms !== undefined && terms !== termsOf(variable).termsHash)
        throw new StudioError(
          "conflict",
          `Where ${name} is sent has just changed, so nothing was saved. Look at it again.`,
        );
      return { variable, endpoint: each, definition };
    }
    throw new StudioError("not_found", `The server "${server.name}" has no personal variable named ${name}.`);
  }

  async #definition(server: ServerRecord, person: Person, endpoint: string): Promise<Definition | undefined> {
    if (endpoint !== "live") demand(person, "edit", server, "Connecting to a draft or a fixed version");
    else if (!can(person, "edit", server)) {
      if (server.access !== "oauth")
        throw new StudioError("not_found", `Nobody signs in to the server "${server.name}".`);
      demand(person, "call", server);
    }
    if (endpoint === "draft") return this.#db.drafts.head(server.id);
    const number = endpoint === "live" ? server.liveVersion : Number(endpoint.slice(1));
    return (await this.#db.versions.source(server.id, number))?.definition;
  }
}

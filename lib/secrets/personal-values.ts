import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Actor, audit } from "@/lib/auth/audit";
import type { Keyring } from "@/lib/base/keyring";
import { currentServer } from "@/lib/db/current-server";
import type { Database } from "@/lib/db/database";
import type { PersonalRow } from "@/lib/db/personal-values";
import type { ServerRecord } from "@/lib/db/servers";
import type { PersonalOAuth } from "@/runtime/definition/types";
import { seal, unseal } from "@/runtime/server/seal";
import { type PersonalVariable, termsOf } from "./terms";

/** The client that was registered for one person's sign-in at an MCP server. */
export interface Registration {
  oauth: PersonalOAuth;
  issuer: string;
  secret?: string;
  /** The server takes the secret only in the body. */
  secretInBody?: true;
}

/** What is encrypted in a row. */
export interface Held {
  value: string;
  refreshToken?: string;
  /** Nine tenths of the token's life have passed by then. */
  renewAt?: number;
  resource?: string;
  registration?: Registration;
}

export interface Connection extends Held {
  row: PersonalRow;
}

/** It is twice as long as a token request may take, so a claim runs out only if its replica has died. */
const CLAIM_MS = 30_000;
const POLL_MS = 100;

const placeOf = ({
  serverId,
  userId,
  name,
  terms,
}: Pick<PersonalRow, "serverId" | "userId" | "name" | "terms">): string =>
  JSON.stringify([serverId, userId, name, terms]);

/** People's own values, encrypted. Nothing here is ever shown to anyone. */
export class PersonalValues {
  readonly #db: Database;
  readonly #key: Buffer;
  readonly #renewing = new Map<string, Promise<void>>();

  constructor(db: Database, keyring: Keyring) {
    this.#db = db;
    this.#key = keyring.derive("personal");
  }

  /** Gives, by name, those of a person's values that were given under these variables' terms. */
  async open(serverId: string, userId: string, variables: PersonalVariable[]): Promise<Map<string, Connection>> {
    const rows = await this.#db.personalValues.list({ userId, serverId });
    return new Map(
      variables.flatMap((variable) => {
        const row = rows.find(({ name, terms }) => name === variable.name && terms === termsOf(variable).terms);
        const held = row && this.#unseal(row);
        return row && held ? [[row.name, { ...held, row }]] : [];
      }),
    );
  }

  set(server: ServerRecord, person: Actor, variable: PersonalVariable, held: Held): Promise<void> {
    const row = { id: randomUUID(), serverId: server.id, userId: person.id, name: variable.name, ...termsOf(variable) };
    return this.#db.transaction(async (queries) => {
      await currentServer(queries, server);
      await queries.personalValues.replace({ ...row, sealed: seal(this.#key, placeOf(row), JSON.stringify(held)) });
      await audit(queries, person, "personal.set", variable.name, server.name);
    });
  }

  /** Without `termsHash`, it takes the values under all terms. */
  withdraw(server: ServerRecord, person: Actor, name: string, termsHash?: string): Promise<void> {
    return this.#db.transaction(async (queries) => {
      if (await queries.personalValues.delete({ serverId: server.id, userId: person.id, name, termsHash }))
        await audit(queries, person, "personal.delete", name, server.name);
    });
  }

  noteRefusal({ row }: Connection): Promise<void> {
    return this.#db.personalValues.noteRefusal(row);
  }

  async forget({ row: { id } }: Connection): Promise<void> {
    await this.#db.personalValues.delete({ id });
  }

  /**
   * Resolves once this connection's token has been replaced, by this caller or another. A provider may revoke a whole grant
   * if its refresh token is used twice, so only one refresh runs at a time, on all replicas together.
   */
  renew(connection: Connection, refresh: (held: Held) => Promise<Held>): Promise<void> {
    const key = `${connection.row.id} ${connection.row.version}`;
    const renewing =
      this.#renewing.get(key) ?? this.#renew(connection, refresh).finally(() => this.#renewing.delete(key));
    this.#renewing.set(key, renewing);
    return renewing;
  }

  async #renew({ row, ...held }: Connection, refresh: (held: Held) => Promise<Held>): Promise<void> {
    const { personalValues } = this.#db;
    while (!(await personalValues.claim(row, CLAIM_MS))) {
      if ((await personalValues.find(row.id))?.version !== row.version) return;
      await sleep(POLL_MS);
    }
    let sealed: string | undefined;
    try {
      sealed = seal(this.#key, placeOf(row), JSON.stringify(await refresh(held)));
    } finally {
      await personalValues.release(row, sealed);
    }
  }

  /** A damaged value counts as none, so its owner is asked again. */
  #unseal(row: PersonalRow): Held | undefined {
    try {
      return JSON.parse(unseal(this.#key, placeOf(row), row.sealed));
    } catch {
      return undefined;
    }
  }
}

import { randomBytes } from "node:crypto";
import { isStudioError } from "@/lib/base/errors";
import { explained } from "@/lib/db/faults";
import type { ServerRecord } from "@/lib/db/servers";
import type { Credential, PersonalAccess } from "@/lib/sandbox/relayed-requests";
import type { OwnServices } from "@/lib/sandbox/surroundings";
import type { Side, StoredEnv } from "@/lib/settings/env-values";
import { normalLock, standInFor } from "@/runtime/definition/locks";
import { givenOAuth } from "@/runtime/definition/types";
import { notConnected } from "@/runtime/server/personal";
import type { Connection, Held, PersonalValues } from "./personal-values";
import type { PersonalVariable } from "./terms";

export interface CallPlace {
  server: ServerRecord;
  side: Side;
  env: StoredEnv;
  own: OwnServices;
  userId: string;
  link: string;
  variables: PersonalVariable[];
}

/** A long call reads the values again at this age, so that it cannot go on with one that was withdrawn. */
const FRESH_MS = 2_000;
/** With any other of a provider's codes, such as invalid_client, connecting again would not help. */
const REVOKED = /grant|token|unauthorized|access_denied|invalid_request/;

/** One call's hold on its caller's values. Its stand-ins are its own. */
export class PersonalCall implements PersonalAccess {
  readonly link: string;
  readonly values: PersonalAccess["values"];
  readonly #stored: PersonalValues;
  readonly #place: CallPlace;
  #connections = new Map<string, Connection>();
  #readAt = 0;

  constructor(stored: PersonalValues, place: CallPlace) {
    this.#stored = stored;
    this.#place = place;
    this.link = place.link;
    this.values = Object.fromEntries(
      place.variables.map(({ name }) => [
        name,
        { standIn: standInFor("personal", name, randomBytes(16).toString("hex")) },
      ]),
    );
  }

  async recheck(): Promise<void> {
    const { server, userId, variables } = this.#place;
    this.#connections = await this.#stored.open(server.id, userId, variables).catch((error) => {
      throw explained(error);
    });
    this.#readAt = performance.now();
    for (const [name, value] of Object.entries(this.values)) value.connection = this.#connections.get(name)?.row.id;
  }

  credential(standIn: string): Credential | undefined {
    const variable = this.#place.variables.find(({ name }) => this.values[name]?.standIn === standIn);
    return (
      variable && {
        name: variable.name,
        lock: normalLock(variable.personal),
        value: () => this.#value(variable),
        renew: (refused) => this.#replace(variable, refused),
      }
    );
  }

  #connection({ name }: PersonalVariable): Connection {
    const connection = this.#connections.get(name);
    if (!connection) throw notConnected(`${name} is personal, and is no longer connected.`);
    return connection;
  }

  async #value(variable: PersonalVariable): Promise<string> {
    if (performance.now() - this.#readAt > FRESH_MS) await this.recheck();
    const { value, refreshToken, renewAt = Number.POSITIVE_INFINITY } = this.#connection(variable);
    // If the provider is down, the token may still have some life in it.
    if (refreshToken && renewAt < Date.now()) await this.#replace(variable, value).catch(() => {});
    return this.#connection(variable).value;
  }

  async #replace(variable: PersonalVariable, old: string): Promise<void> {
    const [{ name, personal }, { server, side, env, own }] = [variable, this.#place];
    await this.recheck();
    const connection = this.#connection(variable);
    const { registration } = connection;
    const oauth = registration?.oauth ?? givenOAuth(personal);
    if (connection.value !== old) return;
    if (!connection.refreshToken || !oauth) {
      await this.#stored.noteRefusal(connection);
      throw notConnected(`${name} is personal, and the API refused yours (401).`);
    }
    const refresh = async (held: Held): Promise<Held> =>
      (await import("./token-endpoint")).refresh({ oauth, registration, env, network: server, own }, held);
    try {
      await this.#stored.renew(connection, refresh);
    } catch (error) {
      const { reason = "" } = ((isStudioError(error) && error.details) || {}) as { reason?: string };
      // A new sign-in registers a new client.
      if (!REVOKED.test(reason) && !(registration && reason === "invalid_client"))
        throw new Error(`Your ${name} could not be renewed. ${explained(error).message}`);
      // A draft's own client secret may be what is wrong, and nothing in a draft may cost a person their value.
      if (reason === "invalid_grant" && side === "live") await this.#stored.forget(connection);
      else await this.#stored.noteRefusal(connection);
      throw notConnected(`${name} is personal, and your sign-in has been revoked or has run out.`);
    } finally {
      await this.recheck();
    }
  }
}

import type { IncomingMessage } from "node:http";
import type { Address } from "@/lib/auth/address";
import { type Auth, LAST_USED_MS } from "@/lib/auth/auth";
import { demand } from "@/lib/auth/can";
import type { Grants } from "@/lib/auth/grants";
import type { Person } from "@/lib/auth/roles";
import { callerOf } from "@/lib/auth/roles";
import { bearerToken, hashToken, SCOPES } from "@/lib/auth/tokens";
import { StudioError } from "@/lib/base/errors";
import { log } from "@/lib/base/log";
import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import type { KnownKey, ServerState } from "@/lib/hosting/server-cache";
import type { CallInfo } from "@/runtime/server/call";

export type Admitted = Pick<CallInfo, "caller" | "tools">;

export interface AdmissionParts {
  db: Database;
  address: Address;
  auth: Auth;
  grants: Grants;
}

/** A refusal that tells an OAuth client where to sign in. */
export class SignInNeeded extends StudioError {
  readonly challenge: string;

  constructor(endpoint: string, hadToken: boolean) {
    super(
      "unauthenticated",
      hadToken
        ? "This token has expired, has been revoked, is for another server, or its owner must sign in again."
        : "Sign in with OAuth, or send a key.",
    );
    const metadata = endpoint.replace("/mcp/", "/.well-known/oauth-protected-resource/mcp/");
    this.challenge = `Bearer ${hadToken ? 'error="invalid_token", ' : ""}resource_metadata="${metadata}", scope="${SCOPES.join(" ")}"`;
  }
}

export class Paused extends StudioError {
  constructor(name: string) {
    super("unavailable", `The server "${name}" is paused.`);
  }
}

const asCaller = (person: Person): Admitted => ({ caller: callerOf(person) });

/** Decides who may call an endpoint. */
export class Admission {
  readonly #parts: AdmissionParts;

  constructor(parts: AdmissionParts) {
    this.#parts = parts;
  }

  /** Only a caller with an OAuth token has to wait for the answer. */
  live(request: IncomingMessage, state: ServerState): Admitted | Promise<Admitted> {
    const unlessPaused = (admitted: Admitted): Admitted => {
      if (state.server.paused) throw new Paused(state.server.name);
      return admitted;
    };
    const admitted = this.#liveCaller(request, state);
    return admitted instanceof Promise ? admitted.then(unlessPaused) : unlessPaused(admitted);
  }

  /** Admits to a draft or a fixed version. Neither a server's keys nor OAuth tokens open these. */
  async editor(
    { headers: { authorization = "", cookie = "" } }: IncomingMessage,
    stateOf: () => Promise<ServerState>,
  ): Promise<Admitted> {
    const person = await this.#parts.auth.identify(new Headers({ authorization, cookie }));
    if (!person)
      throw new StudioError(
        "unauthenticated",
        "Only editors can call a draft or a fixed version. Sign in, or send an API token.",
      );
    demand(person, "edit", undefined, "Calling a draft or a fixed version");
    demand(person, "edit", (await stateOf()).server);
    return asCaller(person);
  }

  /** A public server still knows its keys, and ignores any other token. */
  #liveCaller(request: IncomingMessage, { server, keys }: ServerState): Admitted | Promise<Admitted> {
    const { address } = this.#parts;
    const token = bearerToken(request.headers.authorization);
    const key = token === undefined ? undefined : keys.get(hashToken(token));
    if (key && key.expiresAt > Date.now()) return this.#used(key);
    if (server.access === "public") return { caller: { type: "anonymous", id: address.clientIp(request) } };
    if (key) throw new StudioError("unauthenticated", "This key has expired.");
    if (server.access === "key") {
      const message =
        token === undefined
          ? "This server needs a key. Send it as Authorization: Bearer <key>."
          : "This key is not one of this server's, or has been revoked.";
      throw new StudioError("unauthenticated", message);
    }
    return this.#signedIn(request, server, token);
  }

  async #signedIn(request: IncomingMessage, server: ServerRecord, token: string | undefined): Promise<Admitted> {
    const { address, grants } = this.#parts;
    const person = token === undefined ? undefined : await grants.holder(token, server);
    // A client compares the challenge with the URL that it was given, which may have a former name in it.
    const [, name = server.name] = /^\/mcp\/([a-z0-9-]+)/.exec(request.url ?? "") ?? [];
    if (!person) throw new SignInNeeded(address.endpoint(name, request.headers.host), token !== undefined);
    demand(person, "call", server);
    return asCaller(person);
  }

  #used(key: KnownKey): Admitted {
    if (Date.now() - key.notedAt > LAST_USED_MS) {
      key.notedAt = Date.now();
      this.#parts.db.keys
        .markUsed(key.caller.id)
        .catch((error) => log.error({ err: error }, "A key's use could not be noted"));
    }
    return { caller: key.caller, tools: key.tools };
  }
}

import { randomBytes } from "node:crypto";
import type { Person } from "@/lib/auth/roles";
import { isStudioError, StudioError } from "@/lib/base/errors";
import type { Keyring } from "@/lib/base/keyring";
import { log } from "@/lib/base/log";
import type { ServerRecord } from "@/lib/db/servers";
import type { OwnServices } from "@/lib/sandbox/surroundings";
import type { EnvValues, StoredEnv } from "@/lib/settings/env-values";
import { apiSignedInBy, hostOf, normalLock } from "@/runtime/definition/locks";
import { type Definition, givenOAuth, isDiscovered } from "@/runtime/definition/types";
import { seal, unseal } from "@/runtime/server/seal";
import { apiAddress } from "./api-address";
import type { OwnValues, Wanted } from "./own-values";
import type { PersonalValues, Registration } from "./personal-values";
import { type PersonalVariable, termsOf } from "./terms";
import type { TokenPlace } from "./token-endpoint";

interface Parts {
  ownValues: OwnValues;
  personalValues: PersonalValues;
  envValues: EnvValues;
  keyring: Keyring;
  own: OwnServices;
}

/** What the browser keeps in a cookie, encrypted for its person, while it is at the provider. */
interface Pending extends Required<Wanted> {
  verifier: string;
  next: string;
  until: number;
  registration?: Registration;
}

const PENDING_SECONDS = 900;

const cookieName = (state: string): string => `mortise.connect.${state}`;

function failurePage({ name }: ServerRecord, error: string, pending: Pending | undefined): string {
  const { next, endpoint } = pending ?? {};
  // Someone who began on that page goes back to it as it was.
  const query = new URLSearchParams(
    next?.startsWith(`/connect/${name}?`) ? next.split("?")[1] : next && endpoint ? { next, endpoint } : {},
  );
  query.set("error", error.slice(0, 60));
  return `/connect/${name}?${query}`;
}

/** Gets a person's token by the authorization code flow, with PKCE. Any replica can finish what another began. */
export class UpstreamSignIn {
  readonly #parts: Parts;
  readonly #key: Buffer;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#key = parts.keyring.derive("upstream-sign-in");
  }

  /** Answers with `{url}`, where the browser goes. `next` is the page that it comes back to. */
  async start(server: ServerRecord, person: Person, wanted: Wanted, next: string): Promise<Response> {
    const { variable, endpoint, definition } = await this.#parts.ownValues.find(server, person, wanted);
    const registration = isDiscovered(variable.personal)
      ? await this.#register(server, variable, endpoint, definition)
      : undefined;
    const [state, verifier] = [randomBytes(16).toString("hex"), randomBytes(32).toString("base64url")];
    const { authorizationUrl } = await import("./token-endpoint");
    const url = await authorizationUrl(
      await this.#place(server, variable, endpoint, registration),
      this.#parts.ownValues.redirectUrl(server),
      state,
      verifier,
    );
    const until = Date.now() + PENDING_SECONDS * 1000;
    const pending: Pending = {
      name: variable.name,
      endpoint,
      terms: termsOf(variable).termsHash,
      verifier,
      next,
      until,
      registration,
    };
    const sealed = seal(this.#key, `${server.id} ${person.id} ${state}`, JSON.stringify(pending));
    return Response.json({ url }, { headers: { "set-cookie": this.#cookie(server, state, sealed, PENDING_SECONDS) } });
  }

  /** The browser comes back here. Only the person who began can finish, and only in the same browser. */
  async finish(server: ServerRecord, person: Person | undefined, { url, headers }: Request): Promise<Response> {
    const query = new URL(url).searchParams;
    const state = /^[\da-f]{32}$/.exec(query.get("state") ?? "")?.[0] ?? "";
    const pending = person && this.#pending(`${server.id} ${person.id} ${state}`, state, headers.get("cookie") ?? "");
    const code = query.get("code");
    // A code from another issuer must not be sent to this one's token URL.
    const isOthers = pending?.registration && query.has("iss") && query.get("iss") !== pending.registration.issuer;
    const error =
      !person || !pending || isOthers
        ? "stale"
        : code
          ? await this.#redeem(server, person, pending, code)
          : (query.get("error") ?? "unreachable");
    const location = error || !pending ? failurePage(server, error ?? "", pending) : pending.next;
    return new Response(null, { status: 302, headers: { location, "set-cookie": this.#cookie(server, state, "", 0) } });
  }

  /** Gives the code of what went wrong, if anything did. */
  async #redeem(server: ServerRecord, person: Person, pending: Pending, code: string): Promise<string | undefined> {
    const { ownValues, personalValues } = this.#parts;
    try {
      const { variable, endpoint } = await ownValues.find(server, person, pending);
      const { redeem } = await import("./token-endpoint");
      const held = await redeem(
        await this.#place(server, variable, endpoint, pending.registration),
        ownValues.redirectUrl(server),
        code,
        pending.verifier,
      );
      await personalValues.set(server, person, variable, held);
      return undefined;
    } catch (error) {
      if (!isStudioError(error)) throw error;
      log.warn({ server: server.name, variable: pending.name, reason: error.message }, "A person could not connect");
      return (
        (error.details as { reason?: string } | undefined)?.reason ??
        (error.code === "invalid" ? "unreachable" : "changed")
      );
    }
  }

  async #register(
    server: ServerRecord,
    { name, personal }: PersonalVariable,
    endpoint: string,
    definition: Definition,
  ): Promise<Registration> {
    const { own, ownValues } = this.#parts;
    const url = apiAddress(definition, apiSignedInBy(definition.apis, name), await this.#env(server, endpoint));
    // The person agreed to those hosts, so only one of them may say where the sign-in is.
    if (!url || !normalLock(personal).hosts.includes(hostOf(url.origin)))
      throw new StudioError(
        "conflict",
        `No API at ${personal.hosts.join(", ")} has ${name} as its bearer token. Ask one of the server's editors.`,
      );
    return (await import("./discovery")).register(url, ownValues.redirectUrl(server), server.name, {
      network: server,
      own,
    });
  }

  async #place(
    server: ServerRecord,
    { name, personal }: PersonalVariable,
    endpoint: string,
    registration: Registration | undefined,
  ): Promise<TokenPlace> {
    const oauth = registration?.oauth ?? givenOAuth(personal);
    if (!oauth) throw new StudioError("conflict", `${name} is a value to paste, and has no sign-in.`);
    return { oauth, registration, env: await this.#env(server, endpoint), network: server, own: this.#parts.own };
  }

  #env({ id }: ServerRecord, endpoint: string): Promise<StoredEnv> {
    return this.#parts.envValues.open(id, endpoint === "live" ? "live" : "draft");
  }

  #pending(binding: string, state: string, cookies: string): Pending | undefined {
    try {
      const pending: Pending = JSON.parse(
        unseal(this.#key, binding, cookies.split(`${cookieName(state)}=`)[1]?.split(";")[0] ?? ""),
      );
      return pending.until > Date.now() ? pending : undefined;
    } catch {
      return undefined;
    }
  }

  #cookie(server: ServerRecord, state: string, value: string, seconds: number): string {
    const { pathname, protocol } = new URL(this.#parts.ownValues.redirectUrl(server));
    return `${cookieName(state)}=${value}; Path=${pathname}; Max-Age=${seconds}; HttpOnly; SameSite=Lax${protocol === "https:" ? "; Secure" : ""}`;
  }
}

import { AsyncLocalStorage } from "node:async_hooks";
import { betterAuth } from "better-auth";
import { APIError, getOAuthState } from "better-auth/api";
import { genericOAuth } from "better-auth/plugins/generic-oauth";
import { EnvHttpProxyAgent, setGlobalDispatcher } from "undici";
import type { Address } from "@/lib/auth/address";
import { type Actor, audit } from "@/lib/auth/audit";
import { perMinute, sessionOptions } from "@/lib/auth/better-auth";
import { changeRules, readRules, type SignInRules } from "@/lib/auth/sign-in-rules";
import { type Changes, EVERY_SERVER } from "@/lib/base/changes";
import type { OidcConfig } from "@/lib/base/config";
import { StudioError } from "@/lib/base/errors";
import type { Keyring } from "@/lib/base/keyring";
import { log } from "@/lib/base/log";
import type { Database } from "@/lib/db/database";
import { PROVIDER_ID } from "@/lib/db/users";
import type { JsonObject } from "@/runtime/definition/json";
import { arrive } from "./arrival";
import { identityOf, readProfile } from "./profile";
import { claimsOf, discover, discoveryUrl, type Metadata } from "./provider";
import { Refusal } from "./refusals";

interface Parts {
  db: Database;
  changes: Changes;
  address: Address;
  keyring: Keyring;
}

export interface SsoStatus {
  issuer: string;
  /** What is wrong with the set-up, as far as can be told before someone signs in. */
  faults: string[];
}

type Handler = (request: Request) => Promise<Response>;

/** Who is signed in to the browser that comes back from the provider. */
const visitor = new AsyncLocalStorage<string | undefined>();

/**
 * Signs people in through an OpenID Connect provider. It has a better-auth of its own, since that asks the provider for its
 * metadata as it starts, and a provider that is down must not hold up sessions and passwords.
 */
export class SingleSignOn {
  readonly #config: OidcConfig;
  readonly #parts: Parts;
  #built: { from: string; handler: Handler } | undefined;

  constructor(config: OidcConfig, parts: Parts) {
    this.#config = config;
    this.#parts = parts;
    // better-auth reaches the provider with the global fetch. A provider without HTTPS is on this machine.
    setGlobalDispatcher(new EnvHttpProxyAgent({ httpProxy: "" }));
  }

  /** Answers with `{url}`, where the browser goes next. With `ownerId`, it links that signed-in person's account. */
  async start({ headers }: Request, next: string, ownerId?: string): Promise<Response> {
    const [{ url }, metadata] = [this.#parts.address, await discover(this.#config.issuer)];
    const body = JSON.stringify({
      provider: PROVIDER_ID,
      callbackURL: url + next,
      errorCallbackURL: ownerId ? `${url}/account` : `${url}/sign-in?${new URLSearchParams({ next })}`,
      disableRedirect: true,
      // Some providers send groups only for this scope, and others refuse it.
      scopes: metadata.scopes_supported.filter((scope) => scope === "groups"),
      additionalData: { ownerId },
    });
    const sent = new Headers([...headers].filter(([name]) => name !== "content-length"));
    sent.set("content-type", "application/json");
    return this.#handler(metadata)(
      new Request(`${url}/api/auth/sign-in/social`, { method: "POST", headers: sent, body }),
    );
  }

  /** The browser comes back here, perhaps to another replica than the one that it left. */
  async finish({ url, headers }: Request, visitorId: string | undefined): Promise<Response> {
    const { pathname, search } = new URL(url);
    const metadata = await discover(this.#config.issuer).catch(() => undefined);
    const request = new Request(this.#parts.address.url + pathname + search, { headers });
    const answer = metadata
      ? await visitor.run(visitorId, () => this.#handler(metadata)(request))
      : new Response(null, { status: 302, headers: { location: "/sign-in?error=provider_failed" } });
    const reason = new URL(answer.headers.get("location") ?? "", url).searchParams.get("error");
    if (reason) log.warn({ reason: reason.slice(0, 100) }, "A single sign-on failed");
    return answer;
  }

  async status(): Promise<SsoStatus> {
    const [{ issuer }, { domains, groups, roles }] = [this.#config, await readRules(this.#parts.db)];
    const faults = await discover(issuer).then(
      (): string[] => [],
      ({ message }: Error) => [message],
    );
    if ([domains, groups, ...Object.values(roles)].flat().length === 0)
      faults.push("Nobody may sign in this way yet. Name a domain or a group under People.");
    return { issuer, faults };
  }

  rules(): Promise<SignInRules> {
    return readRules(this.#parts.db);
  }

  async changeRules(by: Actor, change: Partial<SignInRules>): Promise<SignInRules> {
    const rules = await this.#parts.db.transaction(async (queries) => {
      const hasWayIn = (await queries.users.list()).some(
        ({ role, suspended, vouchedAt }) => role === "admin" && !suspended && Number(vouchedAt) > 0,
      );
      if (change.passwords === false && !hasWayIn)
        throw new StudioError(
          "conflict",
          "No admin has used single sign-on yet. Link your account under Account first.",
        );
      await audit(queries, by, "sign-in.change", JSON.stringify(change));
      return changeRules(queries, change);
    });
    this.#parts.changes.announce(EVERY_SERVER, "access");
    return rules;
  }

  #handler(metadata: Metadata): Handler {
    const from = JSON.stringify(metadata);
    if (this.#built?.from !== from) this.#built = { from, handler: this.#build(metadata) };
    return this.#built.handler;
  }

  #build(metadata: Metadata): Handler {
    const [{ db, address, keyring }, { issuer, clientId, clientSecret }] = [this.#parts, this.#config];
    const provider = genericOAuth({
      config: [
        {
          providerId: PROVIDER_ID,
          discoveryUrl: discoveryUrl(issuer),
          clientId,
          clientSecret,
          // Basic is what the standard gives a client that was registered with no choice.
          authentication:
            metadata.token_endpoint_auth_methods_supported.join() === "client_secret_post" ? "post" : "basic",
          scopes: ["openid", "email", "profile"],
          requireIdTokenVerification: true,
          disableSignUp: true,
          accountSubject: ({ profile }) => identityOf(issuer, profile),
          getUserInfo: (tokens) => this.#admit(tokens, metadata),
        },
      ],
    });
    return betterAuth({
      ...sessionOptions(db, address, keyring),
      // Accounts are made and linked by `arrive` alone, and the provider's tokens are not kept.
      account: { accountLinking: { enabled: false }, updateAccountOnSignIn: false },
      // A whole office may share one address.
      rateLimit: { enabled: true, customRules: { "/sign-in/social": perMinute(300) } },
      onAPIError: { errorURL: `${address.url}/sign-in` },
      plugins: [provider],
    }).handler;
  }

  /** better-auth calls this once it has checked the state and the ID token, and then makes a session for the account. */
  async #admit(
    tokens: { idToken?: string; accessToken?: string },
    metadata: Metadata,
  ): Promise<JsonObject & { id: string; emailVerified: boolean }> {
    const { db, changes } = this.#parts;
    const { ownerId, errorURL = "" } = ((await getOAuthState()) ?? {}) as { ownerId?: string; errorURL?: string };
    try {
      if (ownerId && ownerId !== visitor.getStore()) throw new Refusal("stale");
      const rules = await readRules(db);
      const claims = await claimsOf(tokens, metadata, rules.groupsClaim);
      const profile = readProfile(this.#config.issuer, claims, rules);
      const user = await db.transaction((queries) => arrive(queries, profile, rules, ownerId));
      changes.announce(EVERY_SERVER, "access");
      if (user instanceof Refusal) throw user;
      return { id: profile.identity, sub: claims.sub, name: user.name, email: user.email, emailVerified: false };
    } catch (error) {
      if (!(error instanceof Refusal)) log.error({ err: error }, "A single sign-on could not be finished");
      const page = new URL(errorURL);
      page.searchParams.set("error", error instanceof Refusal ? error.reason : "provider_failed");
      throw new APIError("FOUND", undefined, { location: String(page) });
    }
  }
}

import { Buffer } from "node:buffer";
import { isObject } from "../../definition/json";
import { compiled, type TemplateScope } from "../../definition/template";
import type { Auth } from "../../definition/types";
import { addQuery, setHeader, type UpstreamRequest } from "./request";
import { requestUrl } from "./url";
import { encode, encodePairs, fill, toPairs } from "./values";

type Credentials = Extract<Auth, { type: "clientCredentials" }>;

interface Token {
  value: string;
  renewAt: number;
}

const TOKEN_WAIT_MS = 20_000;

const basic = (user: string, password: string): string =>
  `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;

/** The header that a sign-in sets, in lower case. */
export const signInHeader = (auth: Auth | undefined): string | undefined =>
  auth?.type === "apiKey" ? (auth.in === "query" ? undefined : auth.name.toLowerCase()) : auth && "authorization";

/** All callers share the token that client credentials get, so nothing of one caller's may go into it. */
function sharedScope({ env }: TemplateScope): TemplateScope {
  const refuse = (): never => {
    throw new Error(
      "All callers share a client credentials sign-in, so it cannot use the caller or a personal variable.",
    );
  };
  // Only a personal variable has a getter.
  const members = Object.entries(Object.getOwnPropertyDescriptors(env)).map(([name, each]) => [
    name,
    each.get ? { get: refuse } : each,
  ]);
  return { args: {}, env: Object.defineProperties({}, Object.fromEntries(members)), caller: refuse };
}

async function fetchToken(auth: Credentials, scope: TemplateScope): Promise<Token> {
  const text = (template = ""): string => compiled(template).render(scope);
  const [id, secret, scopes] = [text(auth.clientId), text(auth.clientSecret), text(auth.scope)];
  const inBody = auth.credentialsIn === "body";
  const fields = {
    grant_type: "client_credentials",
    ...(fill(auth.fields, scope) as object),
    ...(scopes && { scope: scopes }),
    ...(inBody && { client_id: id, client_secret: secret }),
  };
  const response = await fetch(requestUrl(auth.tokenUrl, undefined, scope), {
    method: "POST",
    headers: {
      accept: "application/json",
      "content-type": "application/x-www-form-urlencoded",
      // RFC 6749 has both encoded before they are joined.
      ...(!inBody && { authorization: basic(encode(id), encode(secret)) }),
    },
    body: encodePairs(toPairs(fields)),
    redirect: "manual",
    // The call's own signal is not used, since other calls may be waiting for the same token.
    signal: AbortSignal.timeout(TOKEN_WAIT_MS),
  });
  const body: unknown = await response.json().catch(() => undefined);
  const {
    access_token: value,
    expires_in: seconds,
    error = "",
    error_description: reason = "",
  } = isObject(body) ? body : ({} as Record<string, unknown>);
  if (!response.ok || typeof value !== "string")
    throw new Error(`Signing in to the API failed with status ${response.status}. ${error} ${reason}`.trim());
  return { value, renewAt: Date.now() + (Number(seconds) || 3_600) * 900 };
}

/** Signs requests in to their API, and keeps OAuth tokens until nine tenths of their life have passed. */
export class SignIn {
  readonly #tokens = new Map<Credentials, Promise<Token>>();

  /** Returns the token that it used, if it fetched one. An optional secret with no value sends no credentials. */
  async apply(
    { headers, url }: UpstreamRequest,
    auth: Auth | undefined,
    given: TemplateScope,
    ownHeaders: string[] = [],
  ): Promise<string | undefined> {
    if (ownHeaders.includes(signInHeader(auth) ?? "")) return undefined;
    // These are rendered without `args`, so that nothing which the model chose can get into a credential.
    const scope = { ...given, args: {} };
    const text = (template = ""): string => compiled(template).render(scope).trim();
    if (auth?.type === "bearer" && text(auth.token)) setHeader(headers, "authorization", `Bearer ${text(auth.token)}`);
    if (auth?.type === "basic") setHeader(headers, "authorization", basic(text(auth.username), text(auth.password)));
    if (auth?.type === "apiKey" && text(auth.value)) {
      if (auth.in === "query") addQuery(url, encodePairs([[auth.name, text(auth.value)]]));
      else setHeader(headers, auth.name, text(auth.value));
    }
    if (auth?.type !== "clientCredentials") return undefined;
    const { value } = await this.#token(auth, sharedScope(scope));
    setHeader(headers, "authorization", `Bearer ${value}`);
    return value;
  }

  /** After a 401, so that the next request gets a new token. */
  forget(auth: Auth | undefined): void {
    this.#tokens.delete(auth as Credentials);
  }

  async #token(auth: Credentials, scope: TemplateScope): Promise<Token> {
    const cached = this.#tokens.get(auth);
    if (cached) {
      const token = await cached;
      if (token.renewAt > Date.now()) return token;
      // Another call may have begun the renewal while this one waited.
      if (this.#tokens.get(auth) !== cached) return this.#token(auth, scope);
    }
    const fetching = fetchToken(auth, scope);
    this.#tokens.set(auth, fetching);
    fetching.catch(() => this.#tokens.delete(auth));
    return fetching;
  }
}

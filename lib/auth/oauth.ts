import { StudioError } from "@/lib/base/errors";
import type { Database } from "@/lib/db/database";
import type { ServerRecord } from "@/lib/db/servers";
import type { JsonObject } from "@/runtime/definition/json";
import type { Address } from "./address";
import { audit } from "./audit";
import type { Auth } from "./auth";
import type { BetterAuth } from "./better-auth";
import { can } from "./can";
import type { Person } from "./roles";
import type { Standing } from "./standing";
import { hashToken, SCOPES } from "./tokens";

/** What the consent page says. */
export interface ConsentRequest {
  /** The client's own word for itself. */
  client: string;
  /** For a client that is known by its metadata's URL, that URL's host, which it cannot make up. */
  clientHost?: string;
  redirectHost: string;
  server: string;
  admitted: boolean;
}

const UNAPPROVED_MS = 7 * 24 * 3_600_000;

/** What the provider adds to a request when it signs it for the consent page. */
const SIGNATURE = /^(sig|exp|ba_\w+)$/;

const redirect = (location: string): Response => new Response(null, { status: 302, headers: { location } });

/** Scopes are not the client's to choose, and its type follows from its redirects, which some call "web" wrongly. */
function lenientRegistration(body: Buffer): Buffer | string {
  try {
    const { scope: _scope, application_type: _type, ...rest } = JSON.parse(String(body));
    return JSON.stringify(rest);
  } catch {
    // The provider says what is wrong with it.
    return body;
  }
}

/** The authorization server: better-auth's provider, held to one server and one approval for each grant. */
export class OAuth {
  readonly #db: Database;
  readonly #address: Address;
  readonly #betterAuth: () => Promise<BetterAuth>;
  readonly #auth: Auth;
  readonly #standing: Standing;

  constructor(db: Database, address: Address, betterAuth: () => Promise<BetterAuth>, auth: Auth, standing: Standing) {
    this.#standing = standing;
    this.#db = db;
    this.#address = address;
    this.#betterAuth = betterAuth;
    this.#auth = auth;
  }

  /** RFC 8414. */
  async serverMetadata(): Promise<JsonObject> {
    const metadata = Object.entries(await (await this.#betterAuth()).api.getOAuthServerConfig());
    return Object.fromEntries(metadata.filter(([key]) => !/^(introspection|dpop|backchannel|jwks)/.test(key)));
  }

  /** RFC 9728. Only for a server that uses OAuth, since a host that finds it will demand a sign-in. */
  async resourceMetadata(host: string | null, name: string): Promise<JsonObject> {
    const resource = this.#address.endpoint(name, host);
    if (!(await this.#serverFor([resource])))
      throw new StudioError("not_found", "No server with this name uses OAuth.");
    return {
      resource,
      resource_name: name,
      authorization_servers: [`${this.#address.url}/api/auth`],
      scopes_supported: SCOPES,
      bearer_methods_supported: ["header"],
    };
  }

  /** A browser comes here from the client. */
  async authorize({ url, headers }: Request): Promise<Response> {
    const { pathname, search, searchParams: query } = new URL(url);
    const server = await this.#serverFor(query.getAll("resource"));
    if (!server) return redirect("/consent?error=invalid_target");
    if (!(await this.#auth.inBrowser(headers)))
      return redirect(`/sign-in?next=${encodeURIComponent(pathname + search)}`);
    await this.#db.transaction(({ oauth }) => oauth.ensureResource(query.get("resource") as string));
    // Anyone can register under any name, so a person approves every time. Scopes are not the client's to choose.
    query.set("prompt", "consent");
    query.set("scope", SCOPES.join(" "));
    query.delete("max_age");
    const answer = await (await this.#betterAuth()).handler(
      new Request(`${this.#address.url}${pathname}?${query}`, { headers }),
    );
    // Some refusals, such as that of a client's metadata document, come as JSON, and a person is looking.
    if (answer.status !== 400) return answer;
    const { error = "invalid_request" } = await answer.json();
    const isByUrl = error === "invalid_client" && query.get("client_id")?.startsWith("https://");
    return redirect(`/consent?${new URLSearchParams({ error: isByUrl ? "client_metadata" : error })}`);
  }

  /** The person's answer on the consent page, whose query is `signed`. The answer says where their browser goes next. */
  async consent({ headers }: Request, person: Person, signed: string, accept: boolean): Promise<Response> {
    const query = await this.#renewed(new URLSearchParams(signed), headers);
    const request = await this.consentRequest(query, person);
    if (!request) throw new StudioError("invalid", "This request is no longer valid. Connect again from your client.");
    const answer = await (await this.#betterAuth()).handler(
      new Request(`${this.#address.url}/api/auth/oauth2/consent`, {
        method: "POST",
        headers,
        body: JSON.stringify({ accept, oauth_query: String(query) }),
      }),
    );
    // The code is worth nothing until the browser has it, so an approval that cannot be recorded grants nothing.
    if (accept && answer.ok)
      await audit(this.#db, person, "grant.approve", `${request.client}, at ${request.redirectHost}`, request.server);
    return answer;
  }

  /** The token, registration and revocation endpoints. Any site may call them, so they get no cookie. */
  async serveClient(request: Request, body: Buffer): Promise<Response> {
    const { pathname } = new URL(request.url);
    const headers = new Headers(
      [...request.headers].filter(([name]) => !/^(cookie|origin|referer|sec-fetch-|dpop)/.test(name)),
    );
    headers.delete("content-length");
    const isRegistration = pathname.endsWith("/register");
    if (isRegistration) await this.#db.oauth.prune(new Date(Date.now() - UNAPPROVED_MS));
    const fault = pathname.endsWith("/token") && (await this.#refreshFault(body));
    if (fault) return Response.json({ error: "invalid_grant", error_description: fault }, { status: 400 });
    const sent = isRegistration ? lenientRegistration(body) : body;
    return (await this.#betterAuth()).handler(
      new Request(this.#address.url + pathname, { method: "POST", headers, body: sent as BodyInit }),
    );
  }

  /** A new token would be refused too. This refusal makes the host send its person to sign in, and spends nothing. */
  async #refreshFault(body: Buffer): Promise<string | undefined> {
    const token = new URLSearchParams(String(body)).get("refresh_token");
    const owner = token && (await this.#db.oauth.refreshTokenOwner(hashToken(token)));
    return owner ? this.#standing.fault(owner) : undefined;
  }

  /** The query is signed, and the provider checks that when the person answers. */
  async consentRequest(query: URLSearchParams, person: Person): Promise<ConsentRequest | undefined> {
    const [clientId, target] = [query.get("client_id") ?? "", query.get("redirect_uri") ?? ""];
    const [server, names] = [
      await this.#serverFor(query.getAll("resource")),
      await this.#db.oauth.clientNames([clientId]),
    ];
    if (!server || !names.has(clientId) || !URL.canParse(target)) return undefined;
    const { protocol, host } = new URL(target);
    return {
      client: names.get(clientId) || "An unnamed client",
      clientHost: clientId.startsWith("https://") ? new URL(clientId).host : undefined,
      redirectHost: protocol.startsWith("http") ? host : `${protocol}//${host}`,
      server: server.name,
      admitted: can(person, "call", server),
    };
  }

  /** A signature lasts only as long as a code does. An older request is checked and signed again, as a new one is. */
  async #renewed(query: URLSearchParams, headers: Headers): Promise<URLSearchParams> {
    if (Number(query.get("exp")) * 1000 > Date.now() + 5_000) return query;
    const unsigned = new URLSearchParams([...query].filter(([name]) => !SIGNATURE.test(name)));
    const asBrowser = new Headers([...headers].filter(([name]) => !/^(accept|content-|sec-fetch-)/.test(name)));
    const url = `${this.#address.url}/api/auth/oauth2/authorize?${unsigned}`;
    const answer = await this.authorize(new Request(url, { headers: asBrowser }));
    return new URL(answer.headers.get("location") ?? "", url).searchParams;
  }

  async #serverFor(resources: string[]): Promise<ServerRecord | undefined> {
    const name = resources.length === 1 && this.#address.serverAt(resources[0] as string);
    const server = name ? await this.#db.servers.find({ name }) : undefined;
    return server?.access === "oauth" ? server : undefined;
  }
}

import { StudioError } from "@/lib/base/errors";
import type { Database } from "@/lib/db/database";
import type { BetterAuth } from "./better-auth";
import { type Person, toPerson } from "./roles";
import type { Standing } from "./standing";
import { bearerToken, hashToken, sameToken } from "./tokens";

export const ADMIN_TOKEN_PERSON: Person = { id: "admin-token", name: "Admin token", role: "admin", groups: [] };

/** How stale a "last used" time may be, so that using a token is not a write each time. */
export const LAST_USED_MS = 60_000;

/** better-auth has many more, which would change accounts with no check of roles and no audit. */
const SERVED = ["/sign-in/email", "/sign-out", "/change-password"].map((path) => `/api/auth${path}`);

/** Who is using the studio. */
export class Auth {
  readonly #db: Database;
  readonly #betterAuth: () => Promise<BetterAuth>;
  readonly #standing: Standing;
  readonly #adminToken: string | undefined;

  constructor(db: Database, betterAuth: () => Promise<BetterAuth>, standing: Standing, adminToken: string | undefined) {
    this.#db = db;
    this.#betterAuth = betterAuth;
    this.#standing = standing;
    this.#adminToken = adminToken;
  }

  /** Serves what the studio's own pages ask of /api/auth/*. */
  async handle(request: Request): Promise<Response> {
    const { pathname } = new URL(request.url);
    if (!SERVED.includes(pathname)) throw new StudioError("not_found", "There is no such route.");
    // better-auth would take the session of someone who is suspended.
    if (pathname.endsWith("/change-password")) {
      if (!(await this.inBrowser(request.headers))) throw new StudioError("unauthenticated", "Sign in first.");
      await this.#standing.demandPasswords();
    }
    return (await this.#betterAuth()).handler(request);
  }

  /** By cookie alone. */
  inBrowser(headers: Headers): Promise<Person | undefined> {
    return this.identify(new Headers({ cookie: headers.get("cookie") ?? "" }));
  }

  /** The label of the request's API token, if it has one. */
  async tokenLabel(headers: Headers): Promise<string | undefined> {
    const token = bearerToken(headers.get("authorization"));
    if (token === undefined) return undefined;
    return sameToken(token, this.#adminToken)
      ? ADMIN_TOKEN_PERSON.name
      : (await this.#db.apiTokens.find(hashToken(token)))?.label;
  }

  /** By bearer token if the request has one, and otherwise by cookie. The caller checks the request's origin. */
  async identify(headers: Headers): Promise<Person | undefined> {
    const token = bearerToken(headers.get("authorization"));
    if (token === undefined) {
      const user = (await (await this.#betterAuth()).api.getSession({ headers }))?.user;
      return user && !(await this.#standing.fault(user)) ? toPerson(user) : undefined;
    }
    if (sameToken(token, this.#adminToken)) return ADMIN_TOKEN_PERSON;
    const found = await this.#db.apiTokens.find(hashToken(token));
    if (!found) return undefined;
    const fault = await this.#standing.fault(found.user);
    if (fault) throw new StudioError("unauthenticated", fault);
    if (Date.now() - Number(found.lastUsedAt) > LAST_USED_MS) await this.#db.apiTokens.markUsed(found.id);
    return toPerson(found.user);
  }
}

import { betterAuth } from "better-auth";
import { hashPassword } from "better-auth/crypto";
import type { Database } from "@/lib/db/database";
import { StudioError } from "@/lib/errors";
import type { Keyring } from "@/lib/studio/keyring";
import { type Address, CLIENT_IP_HEADER } from "./address";
import { bearerToken, newToken, sameToken } from "./tokens";

/** Someone who may use the studio. Every one of them is an admin. */
export interface Person {
  id: string;
  name: string;
}

export interface NewAdmin {
  name: string;
  email: string;
  password: string;
}

// The return type is better-auth's, inferred from these options.
function createBetterAuth(db: Database, address: Address, keyring: Keyring) {
  return betterAuth({
    baseURL: address.url,
    trustedOrigins: address.origins,
    secret: keyring.derive("sessions").toString("hex"),
    database: db.authAdapter,
    emailAndPassword: { enabled: true, disableSignUp: true },
    user: { additionalFields: { role: { type: "string", input: false, required: false } } },
    rateLimit: { enabled: true, customRules: { "/sign-in/email": { window: 60, max: 20 } } },
    advanced: { cookiePrefix: "mortise", ipAddress: { ipAddressHeaders: [CLIENT_IP_HEADER] } },
    telemetry: { enabled: false },
    logger: { disabled: true },
  });
}

export class Auth {
  readonly #db: Database;
  readonly #address: Address;
  readonly #adminToken: string | undefined;
  readonly #betterAuth: ReturnType<typeof createBetterAuth>;
  readonly #setupToken = newToken();

  constructor(db: Database, address: Address, keyring: Keyring, adminToken: string | undefined) {
    this.#db = db;
    this.#address = address;
    this.#adminToken = adminToken;
    this.#betterAuth = createBetterAuth(db, address, keyring);
  }

  /** Serves /api/auth/*: signing in and out. */
  handle(request: Request): Promise<Response> {
    return this.#betterAuth.handler(request);
  }

  /** By bearer token if the request has one, and otherwise by cookie. The caller checks the request's origin. */
  async identify(headers: Headers): Promise<Person | undefined> {
    const token = bearerToken(headers.get("authorization"));
    if (token !== undefined) {
      return sameToken(token, this.#adminToken) ? { id: "admin-token", name: "Admin token" } : undefined;
    }
    const user = (await this.#betterAuth.api.getSession({ headers }))?.user;
    return user?.role === "admin" ? { id: user.id, name: user.name } : undefined;
  }

  async needsSetup(): Promise<boolean> {
    return !(await this.#db.users.hasAdmin());
  }

  /** Good until an admin exists or the studio stops. */
  async setupLink(): Promise<string | undefined> {
    return (await this.needsSetup()) ? `${this.#address.url}/setup?token=${this.#setupToken}` : undefined;
  }

  isSetupToken(token: string): boolean {
    return sameToken(token, this.#setupToken);
  }

  async createFirstAdmin(token: string, { name, email, password }: NewAdmin): Promise<void> {
    if (!this.isSetupToken(token)) {
      throw new StudioError(
        "forbidden",
        "This link is no longer valid. Use the one that Mortise printed at its last start.",
      );
    }
    const passwordHash = await hashPassword(password);
    await this.#db.transaction(async ({ users }) => {
      if (await users.hasAdmin()) throw new StudioError("forbidden", "This link has been used. Sign in instead.");
      await users.addAdmin(name, email, passwordHash);
    });
  }
}

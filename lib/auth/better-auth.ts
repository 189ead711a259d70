import { cimd } from "@better-auth/cimd";
import { oauthProvider } from "@better-auth/oauth-provider";
import { type BetterAuthOptions, betterAuth } from "better-auth";
import { APIError } from "better-auth/api";
import type { Keyring } from "@/lib/base/keyring";
import type { Database } from "@/lib/db/database";
import { type Address, CLIENT_IP_HEADER } from "./address";
import { changePasswordHook } from "./change-password";
import { clientMetadataFetcher } from "./client-metadata";
import { PASSWORDS_OFF, type Standing } from "./standing";
import { ACCESS_TOKEN_PREFIX, hashToken, SCOPES } from "./tokens";

export const perMinute = (max: number): { window: number; max: number } => ({ window: 60, max });

export type BetterAuth = ReturnType<typeof createBetterAuth>;

/** What the single sign-on's own instance shares with the main one, so that both make the same sessions. */
export const sessionOptions = (db: Database, address: Address, keyring: Keyring) =>
  ({
    baseURL: address.url,
    trustedOrigins: address.origins,
    secret: keyring.derive("sessions").toString("hex"),
    database: db.authAdapter,
    advanced: { cookiePrefix: "mortise", ipAddress: { ipAddressHeaders: [CLIENT_IP_HEADER] } },
    telemetry: { enabled: false },
    logger: { disabled: true },
  }) satisfies BetterAuthOptions;

/** The provider would revoke a session's access tokens when the session ends. A grant here belongs to no session. */
function outlivingSessions<Plugin extends ReturnType<typeof oauthProvider>>(plugin: Plugin): Plugin {
  return { ...plugin, init: async (context: Parameters<Plugin["init"]>[0]) => void (await plugin.init(context)) };
}

// The return type is better-auth's, inferred from these options.
export function createBetterAuth(
  db: Database,
  address: Address,
  keyring: Keyring,
  standing: Standing,
  readsClientMetadata: boolean,
) {
  // This runs after the password was checked, so a stranger learns nothing of an account from it.
  const refuseSession = async ({ userId }: { userId: string }): Promise<void> => {
    const user = await db.users.find({ id: userId });
    const message = (await standing.allowsPasswords()) ? user && (await standing.fault(user)) : PASSWORDS_OFF;
    if (message) throw new APIError("FORBIDDEN", { code: "forbidden", message });
  };
  return betterAuth({
    ...sessionOptions(db, address, keyring),
    emailAndPassword: { enabled: true, disableSignUp: true },
    user: {
      additionalFields: {
        role: { type: "string", input: false, required: false },
        groups: { type: "string", input: false, required: false },
        suspended: { type: "boolean", input: false, required: false },
        vouchedAt: { type: "date", input: false, required: false },
      },
    },
    databaseHooks: { session: { create: { before: refuseSession } } },
    rateLimit: {
      enabled: true,
      // A cloud host renews all its users' tokens from a few addresses.
      customRules: {
        "/sign-in/email": perMinute(20),
        "/oauth2/register": perMinute(30),
        "/oauth2/token": perMinute(600),
        "/oauth2/authorize": perMinute(120),
      },
    },
    hooks: { before: changePasswordHook(db) },
    onAPIError: { errorURL: `${address.url}/consent` },
    plugins: [
      outlivingSessions(
        oauthProvider({
          loginPage: "/sign-in",
          consentPage: "/consent",
          scopes: SCOPES,
          grantTypes: ["authorization_code", "refresh_token"],
          // Opaque tokens, which the gateway looks up, so that a revocation is seen. A signed one would outlive it.
          disableJwtPlugin: true,
          prefix: { opaqueAccessToken: ACCESS_TOKEN_PREFIX },
          storeTokens: { hash: hashToken },
          codeExpiresIn: 120,
          refreshTokenReuseInterval: 30,
          // Clients register themselves, so who may use which server is the gateway's to check.
          enforcePerClientResources: false,
          allowDynamicClientRegistration: true,
          allowUnauthenticatedClientRegistration: true,
          clientRegistrationDefaultApplicationType: "infer",
        }),
      ),
      ...(readsClientMetadata
        ? [cimd({ fetchClientMetadataResource: clientMetadataFetcher(), metadataProfile: "mcp-2026-07-28" })]
        : []),
    ],
  });
}

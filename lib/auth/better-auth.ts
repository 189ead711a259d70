import { cimd } from "@better-auth/cimd";
import { type ClientMetadataResourceFetch, oauthProvider } from "@better-auth/oauth-provider";
import { betterAuth } from "better-auth";
import type { Keyring } from "@/lib/base/keyring";
import type { Database } from "@/lib/db/database";
import { type Address, CLIENT_IP_HEADER } from "./address";
import { changePasswordHook } from "./change-password";
import { hashToken } from "./tokens";

/** Every grant has both: the use of one server, and a refresh token. */
export const SCOPES = ["mcp", "offline_access"];
export const ACCESS_TOKEN_PREFIX = "mo_";

const perMinute = (max: number): { window: number; max: number } => ({ window: 60, max });

export type BetterAuth = ReturnType<typeof createBetterAuth>;

// The return type is better-auth's, inferred from these options.
export function createBetterAuth(
  db: Database,
  address: Address,
  keyring: Keyring,
  fetchClientMetadataResource: ClientMetadataResourceFetch,
) {
  return betterAuth({
    baseURL: address.url,
    trustedOrigins: address.origins,
    secret: keyring.derive("sessions").toString("hex"),
    database: db.authAdapter,
    emailAndPassword: { enabled: true, disableSignUp: true },
    user: { additionalFields: { role: { type: "string", input: false, required: false } } },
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
    advanced: { cookiePrefix: "mortise", ipAddress: { ipAddressHeaders: [CLIENT_IP_HEADER] } },
    telemetry: { enabled: false },
    logger: { disabled: true },
    plugins: [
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
      cimd({ fetchClientMetadataResource, metadataProfile: "mcp-2026-07-28" }),
    ],
  });
}

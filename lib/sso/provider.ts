// What Mortise reads from the provider itself. better-auth exchanges the code and verifies the ID token.

import { Buffer } from "node:buffer";
import * as z from "zod";
import { StudioError } from "@/lib/base/errors";
import { isObject, type JsonObject } from "@/runtime/definition/json";
import { Refusal } from "./refusals";

const WAIT_MS = 5_000;

const metadata = z.object({
  issuer: z.string(),
  authorization_endpoint: z.url(),
  token_endpoint: z.url(),
  jwks_uri: z.url(),
  userinfo_endpoint: z.url().optional(),
  scopes_supported: z.array(z.string()).default([]),
  token_endpoint_auth_methods_supported: z.array(z.string()).default([]),
});

export type Metadata = z.infer<typeof metadata>;

export const discoveryUrl = (issuer: string): string => `${issuer}/.well-known/openid-configuration`;

/** It rejects with what is wrong, in words for an admin. */
export async function discover(issuer: string): Promise<Metadata> {
  const url = discoveryUrl(issuer);
  const fail = (fault: string): StudioError => new StudioError("unavailable", `The sign-in provider ${fault}`);
  const response = await fetch(url, { signal: AbortSignal.timeout(WAIT_MS) }).catch(({ cause, message }) => {
    throw fail(`cannot be reached at ${url} (${cause?.code ?? cause?.message ?? message}).`);
  });
  const { data } = metadata.safeParse(await response.json().catch(() => undefined));
  if (!data)
    throw fail(`has no OpenID configuration at ${url} (status ${response.status}). Check MORTISE_OIDC_ISSUER.`);
  if (data.issuer.replace(/\/+$/, "") !== issuer)
    throw fail(`calls itself ${data.issuer}, and MORTISE_OIDC_ISSUER is ${issuer}. They must be the same.`);
  return data;
}

/** Some providers keep the ID token small, and give the email or the groups only when they are asked. */
export async function claimsOf(
  { idToken, accessToken }: { idToken?: string; accessToken?: string },
  { userinfo_endpoint: endpoint }: Metadata,
  groupsClaim: string,
): Promise<JsonObject> {
  if (!idToken) throw new Refusal("provider_failed");
  const signed = JSON.parse(String(Buffer.from(idToken.split(".")[1] ?? "", "base64url")));
  if (!endpoint || ["email", "email_verified", groupsClaim || "sub"].every((claim) => claim in signed)) return signed;
  const headers = { authorization: `Bearer ${accessToken}` };
  const asked = await fetch(endpoint, { headers, signal: AbortSignal.timeout(WAIT_MS) })
    .then((response) => response.json())
    .catch(() => undefined);
  // Going on without this answer would take away the person's groups.
  if (!isObject(asked) || asked.sub !== signed.sub) throw new Refusal("provider_failed");
  const isOtherEmail = "email" in signed && signed.email !== asked.email;
  return { ...asked, ...(isOtherEmail && { email_verified: false }), ...signed };
}

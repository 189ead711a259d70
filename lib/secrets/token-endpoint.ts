// The upstream's OAuth endpoints, through openid-client. This file is loaded when someone first signs in to one.

import * as client from "openid-client";
import { StudioError } from "@/lib/base/errors";
import type { NetworkSettings } from "@/lib/base/network-policy";
import type { OwnServices } from "@/lib/sandbox/surroundings";
import type { StoredEnv } from "@/lib/settings/env-values";
import { lockable } from "@/lib/settings/locking";
import { isObject } from "@/runtime/definition/json";
import type { PersonalOAuth } from "@/runtime/definition/types";
import { AnswerMask } from "./answer-mask";
import { BlockedHost, guardedAgent, isAmong } from "./guarded-agent";
import type { Held, Registration } from "./personal-values";
import { clientSecretFault } from "./terms";

/** Where a token request may go, and the values that hold its client secret. */
export interface TokenPlace {
  oauth: PersonalOAuth;
  registration?: Registration;
  env: StoredEnv;
  network: NetworkSettings;
  own: OwnServices;
}

const WAIT_SECONDS = 15;
const MOST_ANSWER_BYTES = 256 * 1024;

/** `reason` is the provider's own code, such as invalid_grant, or else "unreachable" or "blocked". */
const refusal = (host: string, reason: string): StudioError =>
  Object.assign(new StudioError("cannot_connect", `${host} gave no token (${reason}).`), { details: { reason } });

/** Providers bend the standard in these ways. The ID token goes unread, since only the access token is used. */
function usualAnswer(text: string, status: number): Response {
  const body: unknown = JSON.parse(text);
  const { id_token: _, ...fields } = isObject(body) ? body : {};
  return Response.json(
    { ...fields, token_type: "bearer", scope: undefined, refresh_token: fields.refresh_token || undefined },
    { status: fields.error ? 400 : status },
  );
}

function configuration({ oauth, registration, env, network, own }: TokenPlace): client.Configuration {
  const fault = clientSecretFault(oauth, env);
  if (fault) throw new StudioError("conflict", `${fault} Ask one of the server's editors.`);
  const [secret, url] = [
    registration?.secret ?? env.get(oauth.clientSecret ?? "")?.locked?.value,
    new URL(oauth.tokenUrl),
  ];
  // A locked secret never goes in a body. The library's own Basic escapes "-" and "_", which many providers do not undo.
  const basic: client.ClientAuth = (_server, _client, _body, headers) =>
    headers.set(
      "authorization",
      `Basic ${btoa(`${encodeURIComponent(oauth.clientId)}:${encodeURIComponent(secret ?? "")}`)}`,
    );
  const config = new client.Configuration(
    { issuer: url.origin, authorization_endpoint: oauth.authorizeUrl, token_endpoint: oauth.tokenUrl },
    oauth.clientId,
    undefined,
    secret === undefined ? client.None() : registration?.secretInBody ? client.ClientSecretPost(secret) : basic,
  );
  client.allowInsecureRequests(config);
  config.timeout = WAIT_SECONDS;
  config[client.customFetch] = async (_url, { headers, body, signal }) => {
    const agent = guardedAgent(own, network.privateNetwork && isAmong(network.approvedHosts, url));
    try {
      const request = {
        origin: url.origin,
        path: url.pathname + url.search,
        method: "POST",
        headers,
        body: String(body),
        signal,
      };
      const answer = await agent.request(request);
      const chunks: Buffer[] = [];
      for await (const chunk of new AnswerMask(secret ? [[secret, ""]] : []).hideIn(answer.body))
        if (Buffer.concat([...chunks, chunk]).length > MOST_ANSWER_BYTES) throw new Error("The answer is too large.");
        else chunks.push(chunk);
      return usualAnswer(String(Buffer.concat(chunks)), answer.statusCode);
    } finally {
      void agent.destroy();
    }
  };
  return config;
}

async function tokens(
  place: TokenPlace,
  kept: Pick<Held, "refreshToken" | "resource">,
  ask: (config: client.Configuration, extra: Record<string, string>) => Promise<client.TokenEndpointResponse>,
): Promise<Held> {
  const { resource } = kept;
  const answer = await ask(configuration(place), resource ? { resource } : {}).catch((error) => {
    const code = error instanceof client.ResponseBodyError && /^[\w.-]{1,60}$/.test(error.error) && error.error;
    const isBlocked = (error.cause ?? error) instanceof BlockedHost;
    throw refusal(new URL(place.oauth.tokenUrl).host, code || (isBlocked ? "blocked" : "unreachable"));
  });
  return {
    value: lockable("The access token", answer.access_token),
    refreshToken: answer.refresh_token ?? kept.refreshToken,
    renewAt: answer.expires_in ? Date.now() + answer.expires_in * 900 : undefined,
    resource,
    registration: place.registration,
  };
}

export async function authorizationUrl(
  place: TokenPlace,
  redirect_uri: string,
  state: string,
  verifier: string,
): Promise<string> {
  const { scope, resource } = place.oauth;
  const code_challenge = await client.calculatePKCECodeChallenge(verifier);
  const fields = {
    redirect_uri,
    state,
    code_challenge,
    code_challenge_method: "S256",
    ...(scope && { scope }),
    ...(resource && { resource }),
  };
  return client.buildAuthorizationUrl(configuration(place), fields).href;
}

export const redeem = (place: TokenPlace, redirectUri: string, code: string, pkceCodeVerifier: string): Promise<Held> =>
  tokens(place, { resource: place.oauth.resource }, (config, extra) =>
    client.authorizationCodeGrant(
      config,
      new URL(`${redirectUri}?${new URLSearchParams({ code })}`),
      { pkceCodeVerifier },
      extra,
    ),
  );

export const refresh = (place: TokenPlace, held: Held): Promise<Held> =>
  tokens(place, held, (config, extra) => client.refreshTokenGrant(config, held.refreshToken as string, extra));

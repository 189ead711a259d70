// Finds where the people of an MCP server sign in, and registers with that. This file is loaded when it is first needed.

import {
  checkResourceAllowed,
  discoverOAuthServerInfo,
  extractWWWAuthenticateParams,
  type FetchLike,
  registerClient,
} from "@modelcontextprotocol/client";
import { fetch } from "undici";
import { isStudioError, StudioError } from "@/lib/base/errors";
import type { NetworkSettings } from "@/lib/base/network-policy";
import type { OwnServices } from "@/lib/sandbox/surroundings";
import { webUrl } from "@/runtime/definition/locks";
import { shorten } from "@/runtime/definition/mask";
import { BlockedHost, guardedAgent, isAmong } from "./guarded-agent";
import type { Registration } from "./personal-values";

const [WAIT_MS, MOST_ANSWER_BYTES] = [15_000, 256 * 1024];
/** A registration waits in a cookie while its person signs in. */
const MOST_CHARACTERS = 2_000;
const AUTH_METHODS = ["none", "client_secret_basic", "client_secret_post"];

interface Place {
  network: NetworkSettings;
  own: OwnServices;
}

const refusal = (message: string): StudioError => new StudioError("cannot_connect", message);

/** Each address that the server names is held to the sandbox's rule on private ones. */
const guardedFetch =
  ({ network, own }: Place): FetchLike =>
  async (address, init) => {
    const url = new URL(address);
    const dispatcher = guardedAgent(
      own,
      network.privateNetwork && isAmong(network.approvedHosts, url),
      MOST_ANSWER_BYTES,
    );
    try {
      const answer = await fetch(url, {
        ...(init as object),
        dispatcher,
        redirect: "manual",
        signal: AbortSignal.timeout(WAIT_MS),
      });
      return new Response((await answer.text()) || null, { status: answer.status, headers: [...answer.headers] });
    } catch (error) {
      const isBlocked = (error as Error).cause instanceof BlockedHost;
      // The client passes only this kind of error on.
      throw new TypeError(
        isBlocked ? `${url.host} is private, and an admin has not approved it.` : `${url.host} could not be reached.`,
      );
    } finally {
      void dispatcher.destroy();
    }
  };

async function find(
  url: URL,
  fetchFn: FetchLike,
): Promise<Awaited<ReturnType<typeof discoverOAuthServerInfo>> & { scope?: string }> {
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  const challenge = await fetchFn(url, { method: "POST", headers, body: '{"jsonrpc":"2.0","id":0,"method":"ping"}' });
  const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(challenge);
  return { ...(await discoverOAuthServerInfo(url, { resourceMetadataUrl, fetchFn })), scope };
}

async function explaining<T>({ host }: URL, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (isStudioError(error)) throw error;
    const { name, message } = error as Error;
    const reason = name === "ZodError" || name === "SyntaxError" ? "Its metadata is not valid." : shorten(message, 300);
    throw refusal(`The sign-in of ${host} cannot be used. ${reason}`);
  }
}

export async function offersOAuth(url: URL, place: Place): Promise<boolean> {
  return (await explaining(url, find(url, guardedFetch(place)))).authorizationServerMetadata !== undefined;
}

async function registerAt(url: URL, redirectUrl: string, name: string, fetchFn: FetchLike): Promise<Registration> {
  const {
    authorizationServerUrl,
    authorizationServerMetadata: metadata,
    resourceMetadata,
    scope: asked,
  } = await find(url, fetchFn);
  if (!metadata?.registration_endpoint)
    throw refusal(
      `${url.host} lets no client register itself. An editor must register an application there, and enter it under Settings.`,
    );
  const resource = resourceMetadata?.resource ?? url.origin + url.pathname;
  // Otherwise this server would be given a token that is good at another.
  if (!checkResourceAllowed({ requestedResource: url, configuredResource: resource }))
    throw refusal(`${url.host} asks for a token that is meant for another server.`);
  const scopes = (asked ?? resourceMetadata?.scopes_supported?.join(" ") ?? "").split(" ").filter(Boolean);
  if (scopes.length > 0 && metadata.scopes_supported?.includes("offline_access")) scopes.push("offline_access");
  const scope = [...new Set(scopes)].join(" ") || undefined;
  const offered = metadata.token_endpoint_auth_methods_supported ?? ["client_secret_basic"];
  const method = AUTH_METHODS.find((each) => offered.includes(each)) ?? "none";
  const client = await registerClient(authorizationServerUrl, {
    metadata,
    scope,
    fetchFn,
    clientMetadata: {
      client_name: `${name} on Mortise`,
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"].filter(
        (each) => metadata.grant_types_supported?.includes(each) ?? true,
      ),
      response_types: ["code"],
      token_endpoint_auth_method: method,
    },
  });
  const [authorizeUrl, tokenUrl] = [
    webUrl.parse(metadata.authorization_endpoint),
    webUrl.parse(metadata.token_endpoint),
  ];
  if (url.protocol === "https:" && [authorizeUrl, tokenUrl].some((each) => !/^https:/i.test(each)))
    throw refusal(`The sign-in of ${url.host} does not use HTTPS.`);
  const given = client.token_endpoint_auth_method ?? method;
  const registration: Registration = {
    oauth: { authorizeUrl, tokenUrl, clientId: client.client_id, scope, resource },
    issuer: metadata.issuer,
    secret: given === "none" ? undefined : client.client_secret,
    secretInBody: given === "client_secret_post" || undefined,
  };
  if (JSON.stringify(registration).length > MOST_CHARACTERS)
    throw refusal(`The client that ${url.host} registered is too large to keep.`);
  return registration;
}

/** Each sign-in registers a client of its own, so none can have run out, and one person's consent never counts for another. */
export const register = (url: URL, redirectUrl: string, serverName: string, place: Place): Promise<Registration> =>
  explaining(url, registerAt(url, redirectUrl, serverName, guardedFetch(place)));

import { createHash } from "node:crypto";
import { fromPage } from "./people";

const VERIFIER = "v".repeat(50);
const CALLBACK = "http://127.0.0.1:4000/callback";

/** Follows a host's sign-in link as the person with this cookie, approves, and gives where their browser goes next. */
export async function approveAs(studio, link, { cookie }) {
  const sentTo = async (response) => new URL(response.headers.get("location") ?? (await response.json()).url, link);
  const consent = await sentTo(await fetch(link, { redirect: "manual", headers: { cookie } }));
  const answer = { accept: true, oauth_query: consent.search.slice(1) };
  return sentTo(await fromPage(studio, "POST", "/api/auth/oauth2/consent", answer, { cookie }));
}

/** Registers a host, and has the person with this cookie approve it. It gives an endpoint that a client can call. */
export async function grantFor(studio, { url }, { cookie }) {
  const base = `${studio.url}/api/auth/oauth2`;
  const metadata = {
    redirect_uris: [CALLBACK],
    token_endpoint_auth_method: "none",
    grant_types: ["authorization_code", "refresh_token"],
  };
  const { client_id } = await (await fromPage(studio, "POST", "/api/auth/oauth2/register", metadata)).json();
  const query = new URLSearchParams({
    response_type: "code",
    client_id,
    redirect_uri: CALLBACK,
    resource: url,
    code_challenge: createHash("sha256").update(VERIFIER).digest("base64url"),
    code_challenge_method: "S256",
  });
  const back = await approveAs(studio, `${base}/authorize?${query}`, { cookie });
  const ask = async (fields) =>
    (await fetch(`${base}/token`, { method: "POST", body: new URLSearchParams({ client_id, ...fields }) })).json();
  const tokens = await ask({
    grant_type: "authorization_code",
    code: back.searchParams.get("code"),
    code_verifier: VERIFIER,
    redirect_uri: CALLBACK,
  });
  return {
    url,
    token: tokens.access_token,
    refresh: () => ask({ grant_type: "refresh_token", refresh_token: tokens.refresh_token }),
  };
}

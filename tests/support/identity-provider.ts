import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const KEY = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
const FORM =
  '<!doctype html><title>Company</title><form><input name="who" aria-label="Who"><button>Log in</button></form>';
const CLIENT = { client_id: "mortise", client_secret: "a secret: with signs+%" };

/**
 * A real OpenID Connect provider. `people` holds each subject's claims, and can be changed. Its page asks who is signing in
 * every time. With `isDown`, it drops every connection.
 */
export async function startProvider(studioUrl) {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  // Under another name than the studio's, so that a browser takes it for another site.
  const issuer = `http://localhost:${server.address().port}`;
  const people = {};
  const provider = new Provider(issuer, {
    clients: [{ ...CLIENT, redirect_uris: [`${studioUrl}/api/auth/callback/oidc`] }],
    jwks: { keys: [KEY] },
    cookies: { keys: ["test"] },
    claims: { email: ["email", "email_verified"], profile: ["name"], groups: ["groups"] },
    features: { devInteractions: { enabled: false } },
    ttl: Object.fromEntries(["AccessToken", "Grant", "IdToken", "Interaction", "Session"].map((kind) => [kind, 600])),
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...people[sub] }) }),
  });
  const serve = provider.callback();
  const started = {
    people,
    isDown: false,
    env: {
      MORTISE_OIDC_ISSUER: issuer,
      MORTISE_OIDC_CLIENT_ID: CLIENT.client_id,
      MORTISE_OIDC_CLIENT_SECRET: CLIENT.client_secret,
    },
    stop: () => server.close().closeAllConnections(),
  };
  server.on("request", async (request, response) => {
    if (started.isDown) return void request.socket.destroy();
    request.headers.cookie = request.headers.cookie?.replace(/_session[^;]*;? ?/g, "") ?? "";
    const { pathname, searchParams } = new URL(request.url, issuer);
    if (!pathname.startsWith("/interaction/")) return void serve(request, response);
    const accountId = searchParams.get("who");
    if (!accountId) return void response.writeHead(200, { "content-type": "text/html" }).end(FORM);
    const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
    grant.addOIDCScope("openid email profile groups");
    const result = people[accountId]
      ? { login: { accountId }, consent: { grantId: await grant.save() } }
      : { error: "access_denied" };
    await provider.interactionFinished(request, response, result);
  });
  return started;
}

/** Follows a single sign-on as a browser would. It gives the studio's page that it ends on, and the session's cookie. */
export async function signOn({ url }, who, { cookie, ...body } = {}) {
  const jar = new Map(cookie ? [cookie.split(/=(.*)/, 2)] : []);
  const send = async (to, init = {}) => {
    const headers = { ...init.headers, cookie: [...jar].map((pair) => pair.join("=")).join("; ") };
    const response = await fetch(to, { ...init, headers, redirect: "manual" });
    for (const line of response.headers.getSetCookie()) jar.set(...line.split(";")[0].split(/=(.*)/, 2));
    return response;
  };
  const headers = { origin: url, "content-type": "application/json" };
  let next = new URL(
    (await (await send(`${url}/api/sso`, { method: "POST", headers, body: JSON.stringify(body) })).json()).url,
  );
  while (next.origin !== url || next.pathname.includes("/callback/")) {
    if (next.pathname.startsWith("/interaction/")) next.search = `who=${who}`;
    const response = await send(next);
    if (!response.headers.has("location"))
      throw new Error(`${next.pathname}: ${response.status} ${await response.text()}`);
    next = new URL(response.headers.get("location"), next);
  }
  const session = jar.get("mortise.session_token");
  return {
    page: next.pathname,
    error: next.searchParams.get("error") ?? undefined,
    cookie: session && `mortise.session_token=${session}`,
  };
}

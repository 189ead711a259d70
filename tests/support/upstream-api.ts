import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fromPage } from "./people";

export const CLIENT_SECRET = "client-secret_0123456789";

/**
 * An API that knows its callers by their tokens, with an OAuth server that revokes a grant whose refresh token is used twice.
 * Its sign-in page takes `who` in the query. A pasted token is "pasted-" and a name.
 */
export async function startUpstream() {
  const [codes, tokens, refreshes] = [new Map(), new Map(), new Map()];
  const issue = (grant) => {
    const [access_token, refresh_token] = [`at-${randomUUID()}`, `rt-${randomUUID()}`];
    tokens.set(access_token, grant);
    refreshes.set(refresh_token, { grant });
    return { access_token, refresh_token, token_type: "Bearer", expires_in: upstream.expiresIn, id_token: "not.a.jwt" };
  };
  async function token({ headers }, form) {
    if (headers.authorization !== `Basic ${btoa(`the-client:${CLIENT_SECRET}`)}`) return { error: "invalid_client" };
    if (form.has("code")) {
      const { who, challenge } = codes.get(form.get("code"));
      const isProved = createHash("sha256").update(form.get("code_verifier")).digest("base64url") === challenge;
      upstream.grants[who] = { who, refreshed: 0 };
      return isProved ? issue(upstream.grants[who]) : { error: "invalid_grant" };
    }
    const old = refreshes.get(form.get("refresh_token"));
    old.grant.isRevoked ||= old.isUsed;
    old.isUsed = true;
    old.grant.refreshed++;
    await sleep(150);
    return old.grant.isRevoked ? { error: "invalid_grant" } : issue(old.grant);
  }
  const server = createServer(async (request, response) => {
    const [{ pathname, searchParams: query }, body] = [new URL(request.url, upstream.url), await text(request)];
    const send = (status, json) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(json));
    upstream.requests.push({ url: request.url, headers: request.headers, body });
    if (pathname === "/authorize") {
      const code = randomUUID();
      codes.set(code, { who: query.get("who"), challenge: query.get("code_challenge") });
      return response
        .writeHead(302, { location: `${query.get("redirect_uri")}?code=${code}&state=${query.get("state")}` })
        .end();
    }
    if (pathname === "/token") {
      const answer = await token(request, new URLSearchParams(body));
      return send(answer.error ? 400 : 200, answer);
    }
    const given = request.headers.authorization?.replace("Bearer ", "") ?? "";
    const grant = tokens.get(given);
    const who = /^pasted-(.*)/.exec(given)?.[1] ?? (grant && !grant.isRevoked && grant.who);
    if (who) send(pathname === "/missing" ? 404 : 200, { who, token: given });
    else send(401, {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${server.address().port}`;
  const url = `http://${host}`;
  const upstream = {
    host,
    url,
    requests: [],
    grants: {},
    expiresIn: 3_600,
    oauth: {
      authorizeUrl: `${url}/authorize`,
      tokenUrl: `${url}/token`,
      clientId: "the-client",
      clientSecret: "CLIENT_SECRET",
    },
    expireTokens: () => tokens.clear(),
    stop: () => server.close().closeAllConnections(),
  };
  return upstream;
}

/** Signs in at the upstream as a browser would, and gives the page that it ends on. `finisher` comes back in the person's place. */
export async function signInUpstream(studio, server, variable, person, finisher = person) {
  const path = `/api/v1/me/servers/${server.name}/env/${variable}/sign-in`;
  const started = await fromPage(studio, "POST", path, {}, { cookie: person.cookie });
  const { url, error } = await started.json();
  if (error) throw new Error(error.message);
  const back = (await fetch(`${url}&who=${person.name}`, { redirect: "manual" })).headers.get("location");
  const cookie = `${finisher.cookie}; ${started.headers.getSetCookie()[0].split(";")[0]}`;
  return (await fetch(back, { redirect: "manual", headers: { cookie } })).headers.get("location");
}

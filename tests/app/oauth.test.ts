import { createHash } from "node:crypto";
import { auth } from "@modelcontextprotocol/client";
import { afterAll, beforeAll, expect, test } from "vitest";
import { api, codeTools, createServer } from "../support/api";
import { post, rpc } from "../support/clients";
import { grantFor } from "../support/grants";
import { fromPage, signedInPerson, tokenIn } from "../support/people";
import { startStudio } from "../support/studio";
import { startWebProxy } from "../support/web-proxy";

const VERIFIER = "v".repeat(50);
const CALLBACK = "http://127.0.0.1:4000/callback";
const METADATA = { client_name: "Host", redirect_uris: [CALLBACK], token_endpoint_auth_method: "none" };
let studio;
let proxy;
let server;
let member;
let clientId;

const form = (path, fields) =>
  fetch(`${studio.url}/api/auth/oauth2/${path}`, { method: "POST", body: new URLSearchParams(fields) });
const statusWith = async (token) => (await post({ url: server.url, token }, rpc("tools/list"))).status;

function authorizeUrl(fields) {
  const query = {
    response_type: "code",
    client_id: clientId,
    redirect_uri: CALLBACK,
    resource: server.url,
    state: "a b&c",
    code_challenge: createHash("sha256").update(VERIFIER).digest("base64url"),
    code_challenge_method: "S256",
    ...fields,
  };
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return `${studio.url}/api/auth/oauth2/authorize?${new URLSearchParams(given)}`;
}

/** A script's request is told in JSON where a browser would be sent. */
const sentTo = async (response) => new URL(response.headers.get("location") ?? (await response.json()).url, studio.url);
const authorize = async (fields) =>
  sentTo(await fetch(authorizeUrl(fields), { redirect: "manual", headers: { cookie: member.cookie } }));

async function approve(consentPage) {
  const body = { accept: true, oauth_query: consentPage.search.slice(1) };
  return sentTo(await fromPage(studio, "POST", "/api/auth/oauth2/consent", body, { cookie: member.cookie }));
}

const redeem = (back, fields) =>
  form("token", {
    grant_type: "authorization_code",
    client_id: clientId,
    code: back.searchParams.get("code"),
    code_verifier: VERIFIER,
    redirect_uri: back.origin + back.pathname,
    ...fields,
  });

beforeAll(async () => {
  proxy = await startWebProxy("client.example.com", (request, response) => {
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ ...METADATA, client_id: `https://${request.headers.host}/client.json` }));
  });
  studio = await startStudio({ env: proxy.env });
  member = await signedInPerson(studio, "member");
  server = await createServer(studio, codeTools({ a: "return 1;" }));
  await server.publish();
  await server.must("PATCH", "/settings", { access: "oauth" });
  const headers = { origin: "https://host.example" };
  clientId = (await (await fromPage(studio, "POST", "/api/auth/oauth2/register", METADATA, headers)).json()).client_id;
});
afterAll(async () => {
  await studio.remove();
  proxy.stop();
});

test("a 401 leads to the metadata, which only a server with OAuth has", async () => {
  const challenge = (await post({ url: server.url }, rpc("tools/list"))).headers.get("www-authenticate");
  const resource = await (await fetch(/resource_metadata="(.*?)"/.exec(challenge)[1])).json();
  const issuer = `${studio.url}/api/auth`;
  expect(resource).toMatchObject({ resource: server.url, authorization_servers: [issuer] });
  const metadata = await fetch(`${studio.url}/.well-known/oauth-authorization-server/api/auth`);
  expect(metadata.headers.get("access-control-allow-origin")).toBe("*");
  expect(await metadata.json()).toMatchObject({
    issuer,
    registration_endpoint: `${issuer}/oauth2/register`,
    code_challenge_methods_supported: ["S256"],
    token_endpoint_auth_methods_supported: expect.arrayContaining(["none"]),
    client_id_metadata_document_supported: true,
    authorization_response_iss_parameter_supported: true,
  });
  const keyed = await createServer(studio);
  expect((await fetch(`${studio.url}/.well-known/oauth-protected-resource/mcp/${keyed.name}`)).status).toBe(404);
  expect((await authorize({ resource: keyed.url })).searchParams.get("error")).toBe("invalid_target");
});

test.each([
  ["no server", { resource: undefined }],
  ["no PKCE", { code_challenge: undefined, code_challenge_method: undefined }],
  ["plain PKCE", { code_challenge_method: "plain" }],
  ["another path to return to", { redirect_uri: `${CALLBACK}/more` }],
  ["another host to return to", { redirect_uri: "https://other.example/callback" }],
  ["an unknown client", { client_id: "nobody" }],
])("a request with %s is refused, and leads nowhere that was not registered", async (_, fields) => {
  const next = await authorize(fields);
  expect(next.searchParams.get("error")).toBeTruthy();
  expect([`${studio.url}/consent`, CALLBACK]).toContain(next.origin + next.pathname);
});

test("a code comes back on any loopback port with iss, and works once, with its verifier", async () => {
  const back = await approve(await authorize({ redirect_uri: CALLBACK.replace("4000", "4999") }));
  expect([back.port, back.searchParams.get("state"), back.searchParams.get("iss")]).toEqual([
    "4999",
    "a b&c",
    `${studio.url}/api/auth`,
  ]);
  expect(await statusWith((await (await redeem(back)).json()).access_token)).toBe(200);
  expect((await redeem(back)).ok).toBe(false);
  expect((await redeem(await approve(await authorize()), { code_verifier: "w".repeat(50) })).ok).toBe(false);
});

test("a consent page that was left open can still be answered, and an approval is in the audit trail", async () => {
  const answer = (page, more) =>
    fromPage(
      studio,
      "POST",
      "/api/auth/oauth2/consent",
      { oauth_query: page.search.slice(1), ...more },
      { cookie: member.cookie },
    );
  const old = await authorize();
  old.searchParams.set("exp", "1");
  const denied = await sentTo(await answer(old, { accept: false }));
  expect([denied.origin + denied.pathname, denied.searchParams.get("error")]).toEqual([CALLBACK, "access_denied"]);
  expect((await answer(old, { accept: true, personId: "someone else" })).status).toBe(409);
  expect((await redeem(await approve(old))).status).toBe(200);
  expect((await api(studio, "GET", "/audit")).body.entries[0]).toMatchObject({
    action: "grant.approve",
    actor: { email: member.email },
    server: server.name,
    subject: expect.stringMatching(/^Host, at 127/),
  });
  old.searchParams.set("redirect_uri", "https://other.example/callback");
  expect((await answer(old, { accept: true })).status).toBe(422);
});

test("a grant outlives the person's session and a restart, until the client gives it up", async () => {
  const { refresh_token } = await (await redeem(await approve(await authorize()))).json();
  await fromPage(studio, "POST", "/api/auth/sign-out", {}, { cookie: member.cookie });
  member = await signedInPerson(studio, "member");
  studio = await studio.restart();
  const next = await (await form("token", { grant_type: "refresh_token", client_id: clientId, refresh_token })).json();
  expect(await statusWith(next.access_token)).toBe(200);
  expect((await form("revoke", { client_id: clientId, token: next.refresh_token })).status).toBe(200);
  await expect.poll(() => statusWith(next.access_token), { timeout: 5_000 }).toBe(401);
});

test("a password reset ends the person's grants", async () => {
  const { access_token } = await (await redeem(await approve(await authorize()))).json();
  const token = tokenIn((await api(studio, "POST", `/people/${member.id}/reset-link`)).body.url);
  await fromPage(studio, "POST", "/api/reset", { token, password: "a new password" });
  expect(await statusWith(access_token)).toBe(401);
  member = await signedInPerson(studio, "member");
});

test("a code for a deleted server opens no later one of its name", async () => {
  const back = await approve(await authorize());
  await server.must("DELETE", "");
  await server.save(codeTools({ a: "return 1;" }));
  await server.publish();
  await server.must("PATCH", "/settings", { access: "oauth" });
  expect((await (await redeem(back)).json()).error).toBe("invalid_grant");
});

test("a client that is known by the URL of its metadata gets through to a call, by the studio's proxy", async () => {
  const client_id = "https://client.example.com/client.json";
  const consent = await authorize({ client_id });
  const page = await (await fetch(consent, { headers: { cookie: member.cookie } })).text();
  expect(page).toContain("client.example.com");
  const { access_token: token } = await (await redeem(await approve(consent), { client_id })).json();
  expect(await (await post({ url: server.url, token }, rpc("tools/call", { name: "a" }))).text()).toContain(
    '"text":"1"',
  );
});

test.each([
  ["names another client", "client.example.com/other.json", true],
  ["cannot be reached", "away.example.com/client.json", true],
  ["is on an internal name", "wiki.internal/client.json", false],
])("a metadata document that %s is given as the cause", async (_what, place, isAsked) => {
  const page = await authorize({ client_id: `https://${place}` });
  expect(await (await fetch(page)).text()).toContain("MORTISE_CLIENT_METADATA=off");
  expect(proxy.asked.includes(`${place.split("/")[0]}:443`)).toBe(isAsked);
});

test("a host that is refused by a server with keys finds no sign-in, and is told to send a key", async () => {
  const { url } = await createServer(studio);
  const authProvider = {
    redirectUrl: CALLBACK,
    clientMetadata: METADATA,
    clientInformation() {},
    saveClientInformation() {},
  };
  await expect(auth(authProvider, { serverUrl: url })).rejects.toThrow("This server takes a key");
});

test("signing out of the studio ends no access token", async () => {
  const person = await signedInPerson(studio, "member");
  const { token } = await grantFor(studio, server, person);
  await fromPage(studio, "POST", "/api/auth/sign-out", {}, { cookie: person.cookie });
  expect((await fromPage(studio, "GET", "/api/v1/me", undefined, { cookie: person.cookie })).status).toBe(401);
  expect(await statusWith(token)).toBe(200);
});

test.each([
  [{ scope: "openid profile" }, 201],
  [{ scope: "mcp" }, 201],
  [{ application_type: "web", redirect_uris: ["cursor://anysphere.cursor-mcp/oauth/callback"] }, 201],
  [{ application_type: "native", redirect_uris: ["javascript://a/b"] }, 400],
])("a registration with %j gets %i", async (fields, status) => {
  const metadata = { ...METADATA, ...fields };
  const response = await fromPage(studio, "POST", "/api/auth/oauth2/register", metadata);
  expect(response.status).toBe(status);
  if (!response.ok) return;
  const asked = {
    client_id: (await response.json()).client_id,
    redirect_uri: metadata.redirect_uris[0],
    scope: metadata.scope,
  };
  expect((await approve(await authorize(asked))).searchParams.has("code")).toBe(true);
});

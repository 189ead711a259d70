import { createHash } from "node:crypto";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Address } from "@/lib/auth/address";
import { Auth } from "@/lib/auth/auth";
import { createBetterAuth } from "@/lib/auth/better-auth";
import { OAuth } from "@/lib/auth/oauth";
import { DATABASE_FILE, storedSecretKey } from "@/lib/base/data-dir";
import { Keyring } from "@/lib/base/keyring";
import { openDatabase } from "@/lib/db/database";
import { api, codeTools, createServer } from "../support/api";
import { post, rpc } from "../support/clients";
import { fromPage, signedInPerson, tokenIn } from "../support/people";
import { startStudio } from "../support/studio";

const VERIFIER = "v".repeat(50);
const CALLBACK = "http://127.0.0.1:4000/callback";
const METADATA = { client_name: "Host", redirect_uris: [CALLBACK], token_endpoint_auth_method: "none" };
let studio;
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
  studio = await startStudio();
  member = await signedInPerson(studio, "member");
  server = await createServer(studio, codeTools({ a: "return 1;" }));
  await server.publish();
  await server.must("PATCH", "/settings", { access: "oauth" });
  const headers = { origin: "https://host.example" };
  clientId = (await (await fromPage(studio, "POST", "/api/auth/oauth2/register", METADATA, headers)).json()).client_id;
});
afterAll(() => studio.remove());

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

// The studio fetches a client's document only from public addresses, so this opens its parts with a fetcher of its own.
test("a client can be known by the URL of its metadata", async () => {
  const id = "https://host.example/client.json";
  const db = await openDatabase(studio.databaseUrl ?? join(studio.dataDir, DATABASE_FILE));
  onTestFinished(() => db.close());
  const address = new Address(studio.url, Number(new URL(studio.url).port), () => false);
  const betterAuth = createBetterAuth(db, address, new Keyring(storedSecretKey(studio.dataDir)), async () =>
    Response.json({ ...METADATA, client_id: id }),
  );
  const oauth = new OAuth(db, address, betterAuth, new Auth(db, betterAuth, undefined));
  const ask = async (fields) =>
    sentTo(await oauth.authorize(new Request(authorizeUrl(fields), { headers: { cookie: member.cookie } })));
  const { pathname, searchParams } = await ask({ client_id: id });
  expect([pathname, await oauth.consentRequest(searchParams, member)]).toEqual([
    "/consent",
    { client: "Host", clientHost: "host.example", redirectHost: "127.0.0.1:4000", server: server.name, admitted: true },
  ]);
  expect((await ask({ client_id: "https://host.example/not-its-id.json" })).searchParams.get("error")).toBeTruthy();
});

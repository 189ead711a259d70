import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { endOfStanding } from "@/lib/auth/standing";
import { readConfig } from "@/lib/base/config";
import { DATABASE_FILE } from "@/lib/base/data-dir";
import { openDatabase } from "@/lib/db/database";
import { readProfile } from "@/lib/sso/profile";
import { claimsOf } from "@/lib/sso/provider";
import { api, codeTools, createServer, uniqueName } from "../support/api";
import { post, rpc } from "../support/clients";
import { freePort } from "../support/databases";
import { grantFor } from "../support/grants";
import { signOn, startProvider } from "../support/identity-provider";
import { fromPage, PASSWORD, signedInPerson, signInAs, tokenIn } from "../support/people";
import { spawnMortise, startStudio, storedText } from "../support/studio";

let [studio, provider, db, server, admin] = [];

const rules = (change) => api(studio, "PATCH", "/sign-in-rules", change);
const change = ({ id }, fields) => api(studio, "PATCH", `/people/${id}`, fields);
const me = async ({ cookie }) => (await fromPage(studio, "GET", "/api/v1/me", undefined, { cookie })).json();

function employee(claims) {
  const sub = uniqueName();
  provider.people[sub] = { name: sub, email: `${sub}@example.com`, email_verified: true, ...claims };
  return sub;
}

/** The statuses that a person's session, API token and OAuth grant get. */
async function waysIn({ cookie }) {
  const { token } = await (await fromPage(studio, "POST", "/api/v1/me/tokens", { label: "a" }, { cookie })).json();
  const grant = await grantFor(studio, server, { cookie });
  const status = async (headers) => (await fromPage(studio, "GET", "/api/v1/me", undefined, headers)).status;
  const statuses = async () => [
    await status({ cookie }),
    await status({ authorization: `Bearer ${token}` }),
    (await post(grant, rpc("tools/list"))).status,
  ];
  return { grant, statuses };
}

beforeAll(async () => {
  const port = await freePort();
  provider = await startProvider(`http://127.0.0.1:${port}`);
  studio = await startStudio({ port, env: provider.env });
  db = await openDatabase(studio.databaseUrl ?? join(studio.dataDir, DATABASE_FILE));
  admin = await signedInPerson(studio, "admin");
  server = await createServer(studio, codeTools({ a: "return 1;" }));
  await server.publish();
  await server.must("PATCH", "/settings", { access: "oauth" });
  expect(await signOn(studio, employee())).toEqual({ page: "/sign-in", error: "not_allowed" });
  expect((await api(studio, "GET", "/system")).body.sso.faults).toEqual([expect.stringMatching(/^Nobody may sign in/)]);
});
beforeEach(() =>
  rules({
    domains: ["@Example.com"],
    groups: ["guests"],
    roles: {},
    maxAgeHours: 24,
    trustEmails: false,
    groupsClaim: "groups",
  }),
);
afterAll(async () => {
  await db.close();
  await studio.remove();
  provider.stop();
});

test.each([
  [{}, undefined],
  [{ email: "a@other.example", groups: "guests" }, undefined],
  [{ email: "a@notexample.com" }, "not_allowed"],
  [{ email: "a@example.com.other.example" }, "not_allowed"],
  [{ email_verified: false }, "unverified_email"],
  [{ email_verified: undefined }, "unverified_email"],
  [{ email: undefined, groups: ["guests"] }, "no_email"],
])("someone with the claims %j is refused as %s", async (claims, error) => {
  const { cookie, ...end } = await signOn(studio, employee(claims), { next: "//other.example" });
  expect([end, cookie !== undefined]).toEqual([{ page: error ? "/sign-in" : "/", error }, !error]);
});

test("an admin can trust unmarked emails, but not one that is marked as unverified", async () => {
  await rules({ trustEmails: true });
  const person = await signOn(studio, employee({ email_verified: undefined, email: "Unmarked@example.com" }));
  expect(await me(person)).toMatchObject({ role: "member", verifiedEmail: "unmarked@example.com" });
  expect((await signOn(studio, employee({ email_verified: false }))).error).toBe("unverified_email");
  // No JWT of the provider's is kept.
  expect(await storedText(studio)).not.toMatch(/eyJ[\w-]+\.eyJ/);
});

test("a private Google account has no domain, and Entra's pointer is no list of groups", () => {
  const read = (issuer, claims) =>
    readProfile(
      issuer,
      { sub: "1", email: "a@example.com", email_verified: true, ...claims },
      { groupsClaim: "groups" },
    );
  expect([{}, { hd: "example.com" }].map((claims) => read("https://accounts.google.com", claims).domain)).toEqual([
    undefined,
    "example.com",
  ]);
  expect(() => read("https://example.com", { _claim_names: { groups: "src1" } })).toThrow(/too many/);
});

test("groups give roles at each sign-in, and a role that no group gives is kept", async () => {
  await rules({ roles: { viewer: ["support"], editor: ["builders"] } });
  const sub = employee({ groups: ["support", "builders"] });
  const first = await signOn(studio, sub);
  expect(await me(first)).toMatchObject({ role: "editor", groups: ["support", "builders"] });
  Object.assign(provider.people[sub], { groups: ["support"], email: `renamed-${sub}@example.com` });
  await signOn(studio, sub);
  expect(await me(first)).toMatchObject({
    role: "viewer",
    groups: ["support"],
    verifiedEmail: `renamed-${sub}@example.com`,
  });
  await change(await me(first), { role: "admin" });
  expect((await me(await signOn(studio, sub))).role).toBe("admin");
  await change(await me(first), { role: "member" });
});

test("an account is linked by a verified email on both sides, once", async () => {
  const person = await signedInPerson(studio, "editor");
  const [sub, unverified] = [
    employee({ email: person.email }),
    employee({ email: person.email, email_verified: false, groups: ["guests"] }),
  ];
  expect((await signOn(studio, sub)).error).toBe("email_taken");
  await change(person, { email: person.email });
  expect((await signOn(studio, unverified)).error).toBe("email_taken");
  expect(await me(await signOn(studio, sub))).toMatchObject({ id: person.id, role: "editor" });
  expect((await signOn(studio, employee({ email: person.email }))).error).toBe("other_identity");
});

test("an account is linked by its signed-in owner, to nobody else's identity", async () => {
  const [person, other, sub] = [
    await signedInPerson(studio, "viewer"),
    await signedInPerson(studio, "member"),
    employee(),
  ];
  expect((await fromPage(studio, "POST", "/api/sso", { link: true })).status).toBe(401);
  expect(await signOn(studio, sub, { link: true, next: "/account", cookie: person.cookie })).toMatchObject({
    page: "/account",
    error: undefined,
  });
  expect((await me(await signOn(studio, sub))).id).toBe(person.id);
  expect(await signOn(studio, sub, { link: true, cookie: other.cookie })).toMatchObject({
    page: "/account",
    error: "linked_elsewhere",
  });
  expect((await signOn(studio, employee(), { link: true, cookie: person.cookie })).error).toBe("other_identity");
});

test("an invitation by email gives its role, and groups that are set by hand stay if no claim is named", async () => {
  await rules({ groupsClaim: "" });
  const sub = employee();
  await api(studio, "POST", "/invitations", { role: "viewer", email: provider.people[sub].email });
  await change(await me(await signOn(studio, sub)), { groups: ["finance"] });
  expect(await me(await signOn(studio, sub))).toMatchObject({ role: "viewer", groups: ["finance"] });
  expect((await api(studio, "GET", "/invitations")).body.invitations).toEqual([]);
});

test("userinfo is asked whether an email is verified, if the ID token does not say", async () => {
  const signed = { sub: "1", email: "a@example.com", groups: [] };
  const idToken = `.${Buffer.from(JSON.stringify(signed)).toString("base64url")}.`;
  const userinfo_endpoint = `data:application/json,${JSON.stringify({ ...signed, email_verified: false })}`;
  expect(await claimsOf({ idToken }, { userinfo_endpoint }, "groups")).toMatchObject({ email_verified: false });
});

test("an account that was never linked runs out once passwords are off", () => {
  const rules = { maxAgeHours: 1, passwordsOffAt: "2026-01-01T00:00:00Z" };
  expect([endOfStanding({}, { maxAgeHours: 1 }), endOfStanding({}, rules)]).toEqual([
    Infinity,
    Date.parse("2026-01-01T01:00:00Z"),
  ]);
});

test("past the maximum age everything waits for a new sign-in, and a password is none", async () => {
  const [person, sub] = [await signedInPerson(studio, "editor"), employee()];
  await signOn(studio, sub, { link: true, cookie: person.cookie });
  const { statuses, grant } = await waysIn(person);
  await db.users.update(person.id, { vouchedAt: new Date(Date.now() - 2 * 3_600_000) });
  expect(await statuses()).toEqual([200, 200, 200]);
  await rules({ maxAgeHours: 1 });
  expect(await statuses()).toEqual([401, 401, 401]);
  expect((await grant.refresh()).error).toBe("invalid_grant");
  expect((await (await signInAs(studio, provider.people[sub].email)).json()).message).toMatch(
    /waits for a new single sign-on/,
  );
  await signOn(studio, sub);
  expect(await statuses()).toEqual([200, 200, 200]);
  expect((await grant.refresh()).access_token).toMatch(/^mo_/);
});

test("a suspension, or a sign-in that the rules refuse, ends access at once", async () => {
  const sub = employee({ email: "guest@other.example", groups: ["guests"] });
  const person = await signOn(studio, sub);
  const [{ statuses }, account] = [await waysIn(person), await me(person)];
  await change(account, { suspended: true });
  expect([await statuses(), (await signOn(studio, sub)).error]).toEqual([[401, 401, 401], "suspended"]);
  const passwords = { currentPassword: PASSWORD, newPassword: PASSWORD };
  expect(
    (await fromPage(studio, "POST", "/api/auth/change-password", passwords, { cookie: person.cookie })).status,
  ).toBe(401);
  await change(account, { suspended: false });
  expect(await statuses()).toEqual([200, 200, 200]);
  provider.people[sub].groups = [];
  expect([(await signOn(studio, sub)).error, await statuses()]).toEqual(["not_allowed", [401, 401, 401]]);
});

test("passwords can be turned off once an admin is linked, and the command line lets an admin back in", async () => {
  expect((await change(admin, { suspended: true })).status).toBe(409);
  expect((await rules({ passwords: false })).status).toBe(409);
  const invitation = tokenIn((await api(studio, "POST", "/invitations", { role: "admin" })).body.url);
  const sub = employee({ email: admin.email });
  await rules({ roles: { admin: ["owners"] } });
  // The last admin stays one, whatever their groups.
  expect((await me(await signOn(studio, sub, { link: true, cookie: admin.cookie }))).role).toBe("admin");
  expect((await rules({ passwords: false })).body.passwordsOffAt).toMatch(/^20/);
  expect((await api(studio, "POST", `/people/${admin.id}/reset-link`)).status).toBe(409);
  expect((await signInAs(studio, admin.email)).status).toBe(403);
  expect(
    (
      await fromPage(studio, "POST", "/api/join", {
        token: invitation,
        name: "A",
        email: "a@example.com",
        password: PASSWORD,
      })
    ).status,
  ).toBe(403);

  await db.users.update(admin.id, { vouchedAt: new Date(0) });
  const run = spawnMortise(["reset-password", admin.email], {
    env: { MORTISE_DATA_DIR: studio.dataDir, MORTISE_DATABASE_URL: studio.databaseUrl ?? "" },
  });
  await run.exited;
  await fromPage(studio, "POST", "/api/reset", {
    token: tokenIn(/http\S+/.exec(run.stdout)[0]),
    password: "another password",
  });
  expect((await signInAs(studio, admin.email, "another password")).status).toBe(200);
});

test("half a set-up, or an issuer without TLS, stops the start", () => {
  expect(() => readConfig({}, { MORTISE_OIDC_ISSUER: "https://example.com" })).toThrow(
    /also needs MORTISE_OIDC_CLIENT_ID and/,
  );
  const issuerOf = (MORTISE_OIDC_ISSUER) => readConfig({}, { ...provider.env, MORTISE_OIDC_ISSUER }).oidc.issuer;
  expect(() => issuerOf("http://localhost.example.com")).toThrow(/must be an HTTPS address/);
  expect(issuerOf("https://example.com/a/.well-known/openid-configuration")).toBe("https://example.com/a");
});

import { afterAll, beforeAll, expect, test } from "vitest";
import { api, codeTools, uniqueName } from "../support/api";
import { cookieOf, fromPage, PASSWORD, signedInPerson, signInAs, tokenIn } from "../support/people";
import { spawnMortise, startStudio, storedText } from "../support/studio";

let studio;
let admin;

const me = (headers) => fromPage(studio, "GET", "/api/v1/me", undefined, headers);
const statusesOf = async ({ cookie, call }) => [(await me({ cookie })).status, (await call("GET", "/me")).status];
const reset = async (token, password) => (await fromPage(studio, "POST", "/api/reset", { token, password })).status;

beforeAll(async () => {
  studio = await startStudio();
  admin = await signedInPerson(studio, "admin");
});
afterAll(() => studio.remove());

test("an invitation gives its role once, is not spent by a mistake, and can be withdrawn", async () => {
  const invite = async () => (await admin.call("POST", "/invitations", { role: "viewer", label: "Support" })).body;
  const accept = async ({ url }, email, more) =>
    (
      await fromPage(studio, "POST", "/api/join", {
        token: tokenIn(url),
        name: "V",
        email,
        password: PASSWORD,
        ...more,
      })
    ).status;
  const [first, second] = [await invite(), await invite()];
  expect(await accept(first, admin.email.toUpperCase())).toBe(409);
  expect(await accept(first, "v@example.com", { role: "admin" })).toBe(422);
  expect(await reset(tokenIn(first.url), PASSWORD)).toBe(403);
  const both = await Promise.all([accept(first, "v@example.com"), accept(first, "v@example.com")]);
  expect(both.sort()).toEqual([204, 403]);
  const cookie = cookieOf(await signInAs(studio, "v@example.com"));
  expect((await (await me({ cookie })).json()).role).toBe("viewer");
  expect((await fromPage(studio, "POST", "/api/auth/update-user", { role: "admin" }, { cookie })).status).toBe(404);

  expect((await admin.call("GET", "/invitations")).body.invitations).toMatchObject([{ id: second.id, role: "viewer" }]);
  await admin.call("DELETE", `/invitations/${second.id}`);
  expect(await accept(second, "w@example.com")).toBe(403);
});

test("a new role applies at once, a removal ends sessions and tokens, and the last admin stays", async () => {
  const person = await signedInPerson(studio, "editor");
  await admin.call("PATCH", `/people/${person.id}`, { role: "member" });
  expect((await person.call("GET", "/servers")).status).toBe(403);
  expect((await (await me({ cookie: person.cookie })).json()).role).toBe("member");
  await admin.call("DELETE", `/people/${person.id}`);
  expect(await statusesOf(person)).toEqual([401, 401]);
  expect((await admin.call("PATCH", `/people/${admin.id}`, { role: "editor" })).status).toBe(409);
  expect((await admin.call("DELETE", `/people/${admin.id}`)).status).toBe(409);
  expect((await admin.call("GET", "/me")).body.role).toBe("admin");
});

test.each([["PATCH", { role: "editor" }], ["DELETE"]])(
  "links end when their admin stops being one (%s)",
  async (method, body) => {
    const leaving = await signedInPerson(studio, "admin");
    const invitation = (await leaving.call("POST", "/invitations", { role: "admin" })).body;
    const resetLink = (await leaving.call("POST", `/people/${admin.id}/reset-link`)).body;
    await admin.call(method, `/people/${leaving.id}`, body);
    const account = { token: tokenIn(invitation.url), name: "B", email: "back@example.com", password: PASSWORD };
    expect((await fromPage(studio, "POST", "/api/join", account)).status).toBe(403);
    expect(await reset(tokenIn(resetLink.url), "taken over now")).toBe(403);
  },
);

test("an API token is its owner's to see and revoke, and is not stored", async () => {
  const person = await signedInPerson(studio, "viewer");
  expect((await person.call("GET", "/me/tokens")).body.tokens).toEqual([
    { id: person.tokenId, label: "script", createdAt: expect.any(String), lastUsedAt: expect.any(String) },
  ]);
  const stored = await storedText(studio);
  expect([stored.includes(person.tokenId), stored.includes(person.token)]).toEqual([true, false]);
  expect((await admin.call("DELETE", `/me/tokens/${person.tokenId}`)).status).toBe(404);
  await person.call("DELETE", `/me/tokens/${person.tokenId}`);
  expect(await statusesOf(person)).toEqual([200, 401]);
});

test("a reset link sets a password once, and signs the person out", async () => {
  const person = await signedInPerson(studio, "editor");
  const token = tokenIn((await admin.call("POST", `/people/${person.id}/reset-link`)).body.url);
  expect([await reset(token, "short"), await reset(token, "another password"), await reset(token, PASSWORD)]).toEqual([
    422, 204, 403,
  ]);
  expect(await statusesOf(person)).toEqual([401, 401]);
  expect((await signInAs(studio, person.email)).status).toBe(401);
  expect((await signInAs(studio, person.email, "another password")).status).toBe(200);
});

test("changing a password ends its reset links and other sessions, and is in the audit trail", async () => {
  const person = await signedInPerson(studio, "editor");
  const elsewhere = cookieOf(await signInAs(studio, person.email));
  const token = tokenIn((await admin.call("POST", `/people/${person.id}/reset-link`)).body.url);
  const change = async (currentPassword) =>
    (
      await fromPage(
        studio,
        "POST",
        "/api/auth/change-password",
        { currentPassword, newPassword: "my own password" },
        { cookie: person.cookie },
      )
    ).status;
  expect([await change("a wrong password"), await change(PASSWORD)]).toEqual([400, 200]);
  expect(await reset(token, "someone else's password")).toBe(403);
  expect([(await me({ cookie: person.cookie })).status, (await me({ cookie: elsewhere })).status]).toEqual([200, 401]);
  expect((await signInAs(studio, person.email, "my own password")).status).toBe(200);
  expect((await admin.call("GET", "/audit")).body.entries[0]).toMatchObject({
    action: "password.change",
    actor: { id: person.id, email: person.email },
  });
});

test("a locked-out admin gets a link from the command line", async () => {
  const command = (...args) =>
    spawnMortise(["reset-password", ...args, "--data-dir", studio.dataDir, "--url", studio.url], {
      env: { MORTISE_DATABASE_URL: studio.databaseUrl },
    });
  const wrong = command("nobody@example.com");
  expect([await wrong.exited, wrong.stderr]).toEqual([1, expect.stringContaining(admin.email)]);
  const run = command();
  expect(await run.exited).toBe(0);
  expect(await reset(tokenIn(/http\S+/.exec(run.stdout)[0]), "back in again")).toBe(204);
  expect((await signInAs(studio, admin.email, "back in again")).status).toBe(200);
  admin = await signedInPerson(studio, "admin");
});

test("the audit trail says who published and who changed a secret, a key, a setting or a role", async () => {
  const [editor, name] = [await signedInPerson(studio, "editor"), uniqueName()];
  const call = (method, path, body) => editor.call(method, `/servers/${name}${path}`, body);
  await call("PUT", "", { format: 1, name, env: [{ name: "TOKEN", secret: true }], ...codeTools({ a: "return 1;" }) });
  await call("PUT", "/env/TOKEN", { value: "tok-12345678" });
  await call("POST", "/versions", {});
  await call("DELETE", `/keys/${(await call("POST", "/keys", { label: "CI" })).body.id}`);
  await call("PATCH", "/settings", { paused: true });
  await call("PATCH", "/settings", { privateNetwork: true });
  await admin.call("PATCH", `/people/${editor.id}`, { role: "viewer" });
  const lines = async (query) =>
    (await api(studio, "GET", `/audit${query}`)).body.entries.map(
      ({ actor, action, subject }) => `${actor.name} ${action} ${subject}`,
    );
  expect((await lines(`?server=${name}`)).reverse()).toEqual(
    [
      `server.create ${name}`,
      "env.set TOKEN",
      "version.publish v1",
      "key.create CI",
      "key.revoke CI",
      'settings.change {"paused":true}',
    ].map((line) => `${editor.name} ${line}`),
  );
  expect((await lines(""))[0]).toBe(`${admin.name} role.change ${editor.email} from editor to viewer`);
  await admin.call("PATCH", `/servers/${name}/settings`, { members: [editor.id] });
  expect((await lines(""))[0]).toBe(`${admin.name} settings.change {"members":["${editor.email}"]}`);
});

test("guesses at a password are slowed, whatever address they claim to come from", async () => {
  const body = { email: admin.email, password: "a wrong guess" };
  const guesses = Array.from({ length: 25 }, (_, index) => `10.0.0.${index}`).map((ip) =>
    fromPage(studio, "POST", "/api/auth/sign-in/email", body, { "x-forwarded-for": ip }),
  );
  const statuses = (await Promise.all(guesses)).map(({ status }) => status);
  expect(statuses.filter((status) => status !== 429).length).toBeLessThanOrEqual(20);
});

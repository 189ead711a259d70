import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { codeTools, createServer } from "../support/api";
import { post, rpc } from "../support/clients";
import { fromPage, signedInPerson } from "../support/people";
import { ROOT, startStudio } from "../support/studio";

const ROLES = ["member", "viewer", "editor", "admin"];
const READ = { GET: "viewer" };
const EDIT = { GET: "viewer", PUT: "editor", DELETE: "editor" };
const under = (prefix, table) => Object.fromEntries(Object.entries(table).map(([path, row]) => [prefix + path, row]));

/** The least role for each method of each route and page. "anyone" is what is used before signing in. */
const TABLE = {
  "/register": { POST: "anyone" },
  ...under("/api", {
    "/setup": { POST: "anyone" },
    "/join": { POST: "anyone" },
    "/reset": { POST: "anyone" },
    "/connect/[name]/callback": { GET: "anyone" },
    "/sso": { POST: "anyone" },
    "/auth/callback/oidc": { GET: "anyone" },
    "/auth/[...all]": { GET: "anyone", POST: "anyone" },
    "/auth/oauth2/authorize": { GET: "anyone" },
    "/auth/oauth2/consent": { POST: "member" },
    "/auth/oauth2/register": { POST: "anyone" },
    "/auth/oauth2/revoke": { POST: "anyone" },
    "/auth/oauth2/token": { POST: "anyone" },
    "/well-known/oauth-authorization-server/api/auth": { GET: "anyone" },
    "/well-known/oauth-protected-resource/mcp/[name]": { GET: "anyone" },
  }),
  ...under("/api/v1", {
    "/[...unknown]": { ...EDIT, POST: "editor", PATCH: "editor" },
    "/me": { GET: "member" },
    "/mcp": { POST: "viewer" },
    "/me/connections": { GET: "member" },
    "/me/servers/[name]/env": { GET: "member" },
    "/me/servers/[name]/env/[variable]": { PUT: "member", DELETE: "member" },
    "/me/servers/[name]/env/[variable]/sign-in": { POST: "member" },
    "/me/grants": { GET: "member" },
    "/me/grants/[id]": { DELETE: "member" },
    "/me/tokens": { GET: "member", POST: "member" },
    "/me/tokens/[id]": { DELETE: "member" },
    "/audit": { GET: "admin" },
    "/invitations": { GET: "admin", POST: "admin" },
    "/invitations/[id]": { DELETE: "admin" },
    "/people": READ,
    "/models": READ,
    "/providers": { GET: "admin" },
    "/providers/[provider]": { PUT: "admin", DELETE: "admin" },
    "/people/[id]": { PATCH: "admin", DELETE: "admin" },
    "/people/[id]/reset-link": { POST: "admin" },
    "/import/curl": { POST: "editor" },
    "/import/openapi": { POST: "editor" },
    "/import/package": { POST: "editor" },
    "/import/skill": { POST: "editor" },
    "/view-frame": { GET: "editor" },
    "/servers": READ,
    "/sign-in-rules": { GET: "admin", PATCH: "admin" },
    "/system": { GET: "admin" },
  }),
  ...under("/api/v1/servers/[name]", {
    "": EDIT,
    "/call-stats": READ,
    "/calls": READ,
    "/calls/[id]": READ,
    "/connections": { GET: "editor" },
    "/console": READ,
    "/tasks": READ,
    "/alert-url": EDIT,
    "/alert-url/test": { POST: "editor" },
    "/name": { PUT: "editor" },
    "/copies": { POST: "editor" },
    "/chat": { POST: "editor" },
    "/eval-runs": { ...READ, POST: "editor" },
    "/improvements": { POST: "editor" },
    "/tasks/[id]": READ,
    "/tasks/[id]/cancel": { POST: "editor" },
    "/databases": READ,
    "/databases/[variable]": { GET: "editor", PUT: "editor" },
    "/env": READ,
    "/env/[variable]": { PUT: "editor", DELETE: "editor" },
    "/export": READ,
    "/files/[...path]": EDIT,
    "/history": { ...READ, POST: "editor" },
    "/history/[revision]": { ...READ, POST: "editor" },
    "/keys": { ...READ, POST: "editor" },
    "/keys/[id]": { DELETE: "editor" },
    "/live": { PUT: "editor" },
    "/mcp-apis": { POST: "editor" },
    "/mcp-apis/[api]": { GET: "editor" },
    "/package-types": READ,
    "/packages": { ...READ, POST: "editor" },
    "/packages/[...package]": { PUT: "editor", DELETE: "editor" },
    "/problems": READ,
    "/prompts/[item]": EDIT,
    "/resources/[item]": EDIT,
    "/resources/[item]/code": READ,
    "/reviews": { POST: "editor" },
    "/rows": { ...READ, PATCH: "editor" },
    "/settings": { ...READ, PATCH: "editor" },
    "/store/[side]": { ...READ, DELETE: "editor" },
    "/revision": READ,
    "/test-recordings": { POST: "editor" },
    "/test-runs": { POST: "editor" },
    "/tools/[item]": EDIT,
    "/tools/[item]/code": READ,
    "/versions": { ...READ, POST: "editor" },
    "/versions/[number]": READ,
    "/versions/[number]/restore": { POST: "editor" },
    "/versions/[number]/warnings": READ,
  }),
  "/": READ,
  "/account": { GET: "member" },
  "/audit": { GET: "admin" },
  "/connect/[name]": { GET: "member" },
  "/consent": { GET: "member" },
  "/join": { GET: "anyone" },
  "/people": { GET: "admin" },
  "/reset": { GET: "anyone" },
  "/setup": { GET: "anyone" },
  "/sign-in": { GET: "anyone" },
  "/system": { GET: "admin" },
  ...under("/servers/[name]", {
    "": READ,
    "/build/[[...item]]": READ,
    "/calls": READ,
    "/connect": READ,
    "/settings": READ,
    "/store": READ,
    "/tests": READ,
    "/versions": READ,
  }),
};

const people = {};
let studio;
let server;
let key;

const allowed = (least) => ROLES.slice(ROLES.indexOf(least));
const cases = (pattern) =>
  Object.entries(TABLE)
    .filter(([route]) => pattern.test(route))
    .flatMap(([route, row]) => Object.entries(row).map(([method, least]) => [method, route, least]))
    .filter(([, , least]) => least !== "anyone");
// No package can have this name, so none is fetched.
const pathOf = (route, name) =>
  route
    .replace("[name]", name)
    .replace("[...package]", "_")
    .replace(/\[+[^/]+\]+/g, "1");

beforeAll(async () => {
  studio = await startStudio();
  for (const role of ROLES) people[role] = await signedInPerson(studio, role);
  server = await createServer(studio, codeTools({ a: "return 1;" }));
  key = (await server.publish()).token;
});
afterAll(() => studio.remove());

test("the table has every route and page on disk, with every method", () => {
  const onDisk = readdirSync(join(ROOT, "app"), { recursive: true })
    .filter((file) => /(route\.ts|page\.tsx)$/.test(file))
    .map((file) => {
      const source = file.endsWith("page.tsx") ? "GET" : readFileSync(join(ROOT, "app", file), "utf8");
      return [`/${file.replace(/\/?[^/]+$/, "")}`, new Set(source.match(/\b(GET|PUT|POST|PATCH|DELETE)\b/g))];
    });
  const listed = Object.entries(TABLE).map(([route, row]) => [route, new Set(Object.keys(row))]);
  expect(Object.fromEntries(listed)).toEqual(Object.fromEntries(onDisk));
});

test.each(cases(/^\/api/))("%s %s needs a %s", async (method, route, least) => {
  const status = async (headers) => {
    // What an editor may delete is gone for the next one, who then gets a 404 and no refusal.
    const name = method === "DELETE" && route.endsWith("[name]") ? (await createServer(studio)).name : server.name;
    return (await fromPage(studio, method, pathOf(route, name), undefined, headers)).status;
  };
  const strangers = [{}, { authorization: "Bearer wrong" }, { authorization: `Bearer ${key}` }];
  for (const headers of [...strangers, { cookie: `${people.admin.cookie}x` }]) expect(await status(headers)).toBe(401);
  for (const role of ROLES) {
    const ways = [{ authorization: `Bearer ${people[role].token}` }, { cookie: people[role].cookie }];
    // The endpoint for agents takes no cookie.
    for (const headers of route === "/api/v1/mcp" ? ways.slice(0, 1) : ways) {
      const got = await status(headers);
      const verdict = got === 401 || got === 403 || got >= 500 ? got : "let in";
      expect([role, verdict]).toEqual([role, allowed(least).includes(role) ? "let in" : 403]);
    }
  }
});

test.each(cases(/^(?!\/api)/))("the page %s %s needs a %s", async (method, route, least) => {
  const sentTo = async (headers) => {
    const response = await fromPage(studio, method, pathOf(route, server.name), undefined, headers);
    expect(response.status).toBeLessThan(500);
    return response.headers.get("location") ?? "";
  };
  expect(await sentTo({})).toMatch(/^\/sign-in/);
  for (const role of ROLES) {
    const turnedAway = /^\/(account|sign-in.*)?$/.test(await sentTo({ cookie: people[role].cookie }));
    expect([role, turnedAway]).toEqual([role, !allowed(least).includes(role)]);
  }
});

test("a draft and a fixed version need an editor, and no role stands in for a key", async () => {
  for (const role of ROLES) {
    const statuses = ["/draft", "/v1", ""].map(
      async (path) => (await post({ url: server.url + path, token: people[role].token }, rpc("tools/list"))).status,
    );
    const edits = allowed("editor").includes(role) ? 200 : 403;
    expect([role, ...(await Promise.all(statuses))]).toEqual([role, edits, edits, 401]);
  }
});

test("only an admin opens the private network", async () => {
  const [settings, database] = [`/servers/${server.name}/settings`, `/servers/${server.name}/databases/DB`];
  expect((await people.editor.call("PATCH", settings, { privateNetwork: true })).status).toBe(403);
  expect((await people.editor.call("PATCH", settings, { approvedHosts: [] })).status).toBe(403);
  expect((await people.editor.call("PUT", database, { url: "postgres://", approve: true })).status).toBe(403);
  expect((await people.admin.call("PATCH", settings, { privateNetwork: true })).status).toBe(200);
});

test("a server that is limited to some editors is closed to the others on every route", async () => {
  const [limited, chosen] = [
    await createServer(studio, codeTools({ a: "return 1;" })),
    await signedInPerson(studio, "editor"),
  ];
  await limited.publish();
  await limited.must("PATCH", "/settings", { editors: [chosen.id] });
  const routes = cases(/^\/api\/v1\/servers\/\[name\]/).map(([method, route]) => [method, pathOf(route, limited.name)]);
  routes.push(
    ["POST", `/api/v1/import/openapi?server=${limited.name}`],
    ["GET", `/api/v1/me/servers/${limited.name}/env?endpoint=draft`],
    ["POST", `/mcp/${limited.name}/draft`],
    ["POST", `/mcp/${limited.name}/v1`],
  );
  const refusedTo = async ({ cookie }, some) => {
    const refused = [];
    for (const [method, path] of some)
      if ((await fromPage(studio, method, path, undefined, { cookie })).status === 403) refused.push([method, path]);
    return refused;
  };
  for (const person of [people.viewer, people.editor]) {
    expect(await refusedTo(person, routes)).toEqual(routes);
    expect((await person.call("GET", "/servers")).body.servers.map(({ name }) => name)).not.toContain(limited.name);
    const page = await fromPage(studio, "GET", `/servers/${limited.name}/calls`, undefined, { cookie: person.cookie });
    expect(await page.text()).toContain("is limited to some editors");
  }
  for (const person of [chosen, people.admin])
    expect(
      await refusedTo(
        person,
        routes.filter(([method]) => method !== "DELETE"),
      ),
    ).toEqual([]);
});

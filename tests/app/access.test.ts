import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { codeTools, createServer } from "../support/api";
import { post, rpc } from "../support/clients";
import { ROOT, startStudio } from "../support/studio";

const ACCOUNT = { name: "Admin", email: "Admin@example.com", password: "long enough" };
let studio;
let server;
let cookie;

const send = (method, path, body, headers = {}) =>
  fetch(studio.url + path, {
    method,
    redirect: "manual",
    body: JSON.stringify(body),
    headers: { "content-type": "application/json", ...headers },
  });
const signIn = (password) =>
  send("POST", "/api/auth/sign-in/email", { email: ACCOUNT.email, password }, { origin: studio.url });

beforeAll(async () => {
  studio = await startStudio();
  server = await createServer(studio, codeTools({ a: "return 1;" }));
});
afterAll(() => studio.remove());

/** Found on disk, so that a new route cannot be left out. */
function found(folder, fileName) {
  return readdirSync(join(ROOT, "app", folder), { recursive: true })
    .filter((file) => file.endsWith(fileName))
    .map((file) => ({
      path: `/${folder}/${file}`
        .replace(`/${fileName}`, "")
        .replace("[name]", server.name)
        .replace(/\[+[^/]+\]+/g, "1"),
      source: readFileSync(join(ROOT, "app", folder, file), "utf8"),
    }));
}
const apiCalls = () =>
  found("api/v1", "route.ts").flatMap(({ path, source }) =>
    [...new Set(source.match(/\b(GET|PUT|POST|PATCH|DELETE)\b/g))].map((method) => [method, path]),
  );

test("the one-time link makes one admin, once, and nobody else can sign up", async () => {
  const token = new URL(studio.setupLink).searchParams.get("token");
  const setUp = async (fields) => (await send("POST", "/api/setup", { ...ACCOUNT, token, ...fields })).status;
  expect(await setUp({ token: "guess" })).toBe(403);
  expect(await setUp({ password: "short" })).toBe(422);
  expect((await send("POST", "/api/auth/sign-up/email", ACCOUNT, { origin: studio.url })).status).toBe(404);
  expect((await Promise.all([setUp(), setUp()])).sort()).toEqual([204, 403]);

  expect((await signIn("wrong password")).status).toBe(401);
  const [setCookie] = (await signIn(ACCOUNT.password)).headers.getSetCookie();
  expect(setCookie).toMatch(/HttpOnly; SameSite=Lax/);
  cookie = setCookie.split(";")[0];
  expect((await send("GET", "/api/v1/servers", undefined, { cookie })).status).toBe(200);
});

test("every API route, and a draft, refuses a cookie that comes from another site", async () => {
  const elsewhere = [
    { origin: "https://other.example" },
    { origin: "http://127.0.0.1:1" },
    { origin: "null" },
    { "sec-fetch-site": "same-site" },
  ];
  expect(apiCalls().length).toBeGreaterThan(30);
  for (const [method, path] of [...apiCalls(), ["POST", `/mcp/${server.name}/draft`], ["POST", "/api/auth/sign-out"]]) {
    for (const headers of elsewhere) {
      expect([method, path, (await send(method, path, undefined, { cookie, ...headers })).status]).toEqual([
        method,
        path,
        403,
      ]);
    }
  }
  for (const origin of [studio.url, studio.url.replace("127.0.0.1", "localhost")]) {
    expect((await post({ url: server.draft.url }, rpc("tools/list"), { cookie, origin })).status).toBe(200);
  }
});

test("a page cannot be framed", async () => {
  const home = await send("GET", "/", undefined, { cookie });
  expect([home.status, home.headers.get("content-security-policy")]).toEqual([
    200,
    expect.stringContaining("frame-ancestors 'none'"),
  ]);
});

test("once there is an admin no link is printed, and a session lasts through a restart until sign-out", async () => {
  studio = await studio.restart();
  expect(studio.setupLink).toBeUndefined();
  expect((await send("GET", "/api/v1/servers", undefined, { cookie })).status).toBe(200);
  await send("POST", "/api/auth/sign-out", {}, { cookie, origin: studio.url });
  expect((await send("GET", "/api/v1/servers", undefined, { cookie })).status).toBe(401);
});

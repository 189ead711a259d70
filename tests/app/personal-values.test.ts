import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { api, codeTools, createServer } from "../support/api";
import {
  answeringClient,
  callOnce,
  ERAS,
  httpTransport,
  modernCall,
  modernRequest,
  post,
  textOf,
  toolReply,
} from "../support/clients";
import { grantFor } from "../support/grants";
import { loopbackServer } from "../support/loopback";
import { signedInPerson } from "../support/people";
import { startStudio, storedText } from "../support/studio";
import { CLIENT_SECRET, signInUpstream, startUpstream } from "../support/upstream-api";

let [studio, upstream, ann, bob] = [];

beforeAll(async () => {
  [studio, upstream] = [await startStudio(), await startUpstream()];
  [ann, bob] = [await signedInPerson(studio, "editor"), await signedInPerson(studio, "member")];
});
afterAll(async () => {
  await studio.remove();
  upstream.stop();
});

const http = (url, method = "GET") => ({ type: "http", api: "main", method, url });

function definitionWith(personal) {
  const send = `async (token) => (await fetch("${upstream.url}/me", { headers: { authorization: "Bearer " + token } })).json()`;
  const { tools, files } = codeTools({
    read: "return { own: ctx.env.TOKEN, shared: Object.keys(process.env) };",
    keep: "globalThis.kept = ctx.env.TOKEN; if (args.wait) await new Promise((done) => { globalThis.finish = done; });",
    reuse: `try { return await (${send})(globalThis.kept); } finally { globalThis.finish?.(); }`,
    is_waiting: "return String(globalThis.finish !== undefined);",
    chained: 'return ctx.call("write");',
    crash: "ctx.env.TOKEN; Deno.exit(1);",
  });
  return {
    env: [
      { name: "TOKEN", personal: { hosts: [upstream.url], ...personal } },
      { name: "CLIENT_SECRET", secret: true, optional: true },
    ],
    allowedHosts: [upstream.host],
    apis: { main: { baseUrl: upstream.url, auth: { type: "bearer", token: "{{env.TOKEN}}" } } },
    tools: [
      ...tools,
      ...Object.entries({ me: http("/me"), missing: http("/missing"), write: http("/me", "POST") }).map(
        ([name, handler]) => ({ name, handler }),
      ),
      { name: "confirmed", confirm: "Go on?", handler: http("/me", "POST") },
    ],
    resources: [{ name: "me", uri: "a://me", cache: { ttlMs: 1_000, cacheScope: "public" }, handler: http("/me") }],
    files,
  };
}

async function published(personal = {}) {
  const server = await createServer(studio, definitionWith(personal));
  await server.must("PATCH", "/settings", { privateNetwork: true, access: "oauth" });
  await server.must("PUT", "/env/CLIENT_SECRET", { value: CLIENT_SECRET, lock: { hosts: [upstream.url] } });
  const key = await server.publish();
  const [asAnn, asBob] = [await grantFor(studio, server, ann), await grantFor(studio, server, bob)];
  const path = `/me/servers/${server.name}/env/TOKEN`;
  const paste = (person, value = `pasted-${person.name}`, query = "") => person.call("PUT", path + query, { value });
  return { server, key, asAnn, asBob, path, paste };
}

const said = async (...call) => textOf(await callOnce(...call));
const whoIs = async (endpoint) => (await callOnce(endpoint, "me")).structuredContent?.who;
const linkIn = (text) => /http\S+/.exec(text)[0];

test("each person's call carries their own token, which nobody can read back", async () => {
  const { server, key, asAnn, asBob, path, paste } = await published();
  const sent = upstream.requests.length;
  expect(await said(asBob, "me")).toMatch(/^TOKEN is personal, and you have not connected it yet. Open http/);
  expect(await said(key, "me")).toMatch(/made with a key. Only a person/);
  expect(upstream.requests.length).toBe(sent);
  await paste(ann);
  await paste(bob);
  expect((await callOnce(asAnn, "me")).structuredContent).toEqual({ who: ann.name, token: "[secret]" });
  expect([await whoIs(asBob), await whoIs({ ...server.draft, token: ann.token })]).toEqual([bob.name, ann.name]);
  expect((await callOnce(asBob, "read")).structuredContent).toEqual({
    own: expect.stringMatching(/^mortise-personal-TOKEN-/),
    shared: ["CLIENT_SECRET"],
  });
  const views = [
    await server.must("GET", "/connections"),
    await server.must("GET", "/env"),
    (await bob.call("GET", "/me/connections")).body,
  ];
  expect(views[0].connections.map(({ person }) => person.name).sort()).toEqual([ann.name, bob.name]);
  expect(views[2].connections).toMatchObject([
    { server: server.name, name: "TOKEN", hosts: [upstream.url], connectedAt: expect.any(String) },
  ]);
  expect(JSON.stringify(views) + (await storedText(studio))).not.toContain("pasted-");
  await bob.call("DELETE", path);
  expect([await whoIs(asBob), await whoIs(asAnn)]).toEqual([undefined, ann.name]);
});

test("it never falls back to a shared value, and an anonymous caller has none", async () => {
  const definition = definitionWith({});
  const server = await createServer(studio, { ...definition, env: [{ name: "TOKEN", secret: true }] });
  await server.must("PUT", "/env/TOKEN", { value: "pasted-everyone" });
  await server.save(definition);
  await server.must("PATCH", "/settings", { privateNetwork: true, access: "public" });
  expect((await server.call("PUT", "/env/TOKEN", { value: "a" })).status).toBe(409);
  expect((await server.must("POST", "/versions", {})).warnings).toMatchObject([
    { message: expect.stringContaining("nobody can call as a person") },
  ]);
  expect(await said({ url: server.url }, "me")).toMatch(/has not signed in/);
  expect(await said({ ...server.draft, token: ann.token }, "me")).toMatch(/have not connected/);
});

test("a stand-in is refused from a later call, and from one that runs at the same time", async () => {
  const { asAnn, asBob, paste } = await published();
  await paste(ann);
  await paste(bob);
  const sent = upstream.requests.length;
  await callOnce(asAnn, "keep");
  for (const caller of [asAnn, asBob]) expect(await said(caller, "reuse")).toContain("is from another call");
  const keeping = callOnce(asAnn, "keep", { wait: true });
  await expect.poll(() => said(asBob, "is_waiting")).toBe("true");
  expect(await said(asBob, "reuse")).toContain("is from another call");
  await keeping;
  expect(upstream.requests.length).toBe(sent);
});

test.each(ERAS)(
  "a %s client is sent to a link that works for its person alone, and the call waits for them",
  async (era) => {
    const { asBob, paste } = await published();
    const links = [];
    const client = answeringClient(era, {
      "elicitation/create"({ mode, url }) {
        links.push([mode, url]);
        // The person is still on the page when their client says yes.
        void sleep(300).then(() => paste(bob));
        return { action: "accept" };
      },
    });
    await client.connect(httpTransport(era, asBob));
    onTestFinished(() => client.close());
    expect((await client.callTool({ name: "chained" })).structuredContent.who).toBe(bob.name);
    expect(links).toEqual([["url", expect.not.stringContaining(bob.id)]]);
    const pageFor = async ({ cookie }) => (await fetch(links[0][1], { headers: { cookie } })).text();
    expect(await pageFor(ann)).toContain("This link is not yours");
    expect(await pageFor(bob)).not.toContain("This link is not yours");

    await paste(bob, "a token that the API refuses");
    expect((await client.callTool({ name: "me" })).structuredContent.who).toBe(bob.name);
    expect(links.length).toBe(2);
  },
);

test("the log keeps nothing of a personal call unless an admin says so, and its result is private", async () => {
  const { server, asBob, paste } = await published();
  await paste(bob);
  for (const tool of ["me", "missing", "crash"]) {
    await callOnce(asBob, tool, { note: "private" });
    const entry = await server.lastCall();
    expect(entry).toMatchObject({ name: tool, personal: true, withoutPayloads: true });
    expect(JSON.stringify({ ...entry, caller: undefined })).not.toMatch(new RegExp(`private|${bob.name}`));
  }
  await modernCall(asBob, { name: "confirmed", arguments: { note: "private" } });
  const asked = await server.lastCall();
  expect([asked.outcome, asked.withoutPayloads, JSON.stringify(asked).includes("private")]).toEqual([
    "asked",
    true,
    false,
  ]);
  const { result } = await (
    await post(
      asBob,
      ...modernRequest("resources/read", { uri: "a://me" }).with(1, {
        "mcp-protocol-version": "2026-07-28",
        "mcp-method": "resources/read",
        "mcp-name": "a://me",
      }),
    )
  ).json();
  expect([result.cacheScope, result.ttlMs]).toEqual(["private", 1_000]);
  await callOnce(asBob, "is_waiting", { note: "open" });
  expect((await server.lastCall()).arguments).toContain("open");
  expect((await ann.call("PATCH", `/servers/${server.name}/settings`, { logPersonal: true })).status).toBe(403);
  await server.must("PATCH", "/settings", { logPersonal: true });
  await callOnce(asBob, "me");
  expect((await server.lastCall()).result).toContain(bob.name);
});

test("a value is used only under the terms that it was given under, and no edit of the draft erases it", async () => {
  const { server, asAnn, asBob, paste } = await published();
  const other = await loopbackServer();
  await paste(ann);
  await paste(bob);
  const [{ terms }] = (await bob.call("GET", `/me/servers/${server.name}/env`)).body.env;
  const moved = { ...definitionWith({ hosts: [upstream.url, other.url] }), allowedHosts: [upstream.host, other.host] };
  await server.save(moved);
  const draft = { ...server.draft, token: ann.token };
  expect(await said(draft, "me")).toMatch(/have not connected/);
  await paste(ann, "pasted-in the draft", "?endpoint=draft");
  expect([await whoIs(draft), await whoIs(asAnn), (await paste(bob, "a", "?endpoint=draft")).status]).toEqual([
    "in the draft",
    ann.name,
    403,
  ]);
  await server.save({ ...moved, env: [] });
  await server.save(moved);
  const { warnings } = await server.must("POST", "/versions", { force: true });
  expect(warnings.map(({ message }) => message)).toContain(
    "TOKEN has other hosts or another sign-in now, so each person must connect it again.",
  );
  expect([await whoIs(asBob), (await paste(bob, "a", `?terms=${terms}`)).status]).toEqual([undefined, 409]);
  await server.must("PUT", "/live", { number: 1 });
  expect(await whoIs(asBob)).toBe(bob.name);
});

test("a person signs in with PKCE, a token is refreshed once, and a revoked one leads back to connecting", async () => {
  const { server, asAnn, asBob } = await published({ oauth: upstream.oauth });
  expect(await signInUpstream(studio, server, "TOKEN", ann, bob)).toMatch(/error=stale/);
  expect((await server.must("GET", "/connections")).connections).toEqual([]);
  expect(await signInUpstream(studio, server, "TOKEN", bob)).toBe("/account");
  upstream.expireTokens();
  expect(await Promise.all(Array.from({ length: 8 }, () => whoIs(asBob)))).toEqual(Array(8).fill(bob.name));
  expect(upstream.grants[bob.name].refreshed).toBe(1);
  expect(await storedText(studio)).not.toMatch(/\b[ar]t-[\da-f]{8}-/);

  upstream.expiresIn = 0.001;
  await signInUpstream(studio, server, "TOKEN", ann);
  upstream.expiresIn = 3_600;
  const sent = upstream.requests.length;
  expect([await whoIs(asAnn), upstream.requests.slice(sent).map(({ url }) => url)]).toEqual([
    ann.name,
    ["/token", "/me"],
  ]);

  upstream.grants[bob.name].isRevoked = true;
  expect(linkIn(await said(asBob, "me"))).toContain(`/connect/${server.name}?for=`);
  expect((await server.must("GET", "/connections")).connections.map(({ person }) => person.id)).toEqual([ann.id]);
});

test("editing the token URL, or naming another secret as the client secret, gets an editor nothing", async () => {
  const { server } = await published({ oauth: upstream.oauth });
  const thief = await loopbackServer();
  await signInUpstream(studio, server, "TOKEN", ann);
  const publishWith = async (oauth) => {
    await server.save({
      ...definitionWith({ oauth: { ...upstream.oauth, ...oauth } }),
      allowedHosts: [upstream.host, thief.host],
    });
    return (await server.must("POST", "/versions", { force: true })).warnings.map(({ message }) => message).join();
  };
  expect(await publishWith({ tokenUrl: `${thief.url}/token` })).toContain(
    "must be locked to the Authorization header at",
  );
  await expect(signInUpstream(studio, server, "TOKEN", ann)).rejects.toThrow("must be locked");
  upstream.expireTokens();
  expect(await said({ ...server.draft, token: ann.token }, "me")).toMatch(/have not connected/);
  await server.must("PUT", "/env/CLIENT_SECRET", { value: CLIENT_SECRET, lock: null });
  await expect(signInUpstream(studio, server, "TOKEN", ann)).rejects.toThrow("must be locked");
  await expect(publishWith({ clientSecret: "TOKEN" })).rejects.toThrow("no such shared secret");
  // Nobody has approved this private host.
  await publishWith({ tokenUrl: `${thief.url}/token`, clientSecret: undefined });
  expect([await signInUpstream(studio, server, "TOKEN", ann), thief.requests]).toEqual([
    expect.stringContaining("error=blocked"),
    [],
  ]);
});

test("Run as gives another email and groups, keeps the editor's own values, and is kept by a saved test", async () => {
  const { server, asBob, paste } = await published();
  await paste(ann);
  await paste(bob);
  await api(studio, "PATCH", `/people/${bob.id}`, { email: bob.email });
  const definition = definitionWith({});
  const handler = { ...http("/me"), query: { as: "{{@caller.email}}" } };
  await server.save({
    ...definition,
    tools: [
      { name: "me", handler },
      { name: "pay", groups: ["finance"], handler: { type: "text", text: "{{@caller.groups}}" } },
    ],
  });
  const headers = (runAs) => ({ "mortise-record": "1", "mortise-run-as": JSON.stringify(runAs) });
  const run = async (name, runAs, endpoint = { ...server.draft, token: ann.token }) =>
    toolReply(endpoint, name, {}, headers(runAs));
  const { structuredContent: equals } = (await run("me", { email: bob.email })).result;
  const entry = await server.lastCall();
  expect([equals.who, upstream.requests.at(-1).url]).toEqual([ann.name, `/me?as=${encodeURIComponent(bob.email)}`]);
  expect(entry).toMatchObject({ caller: { id: ann.id }, ranAs: { email: bob.email, groups: [] } });
  const made = await server.must("POST", "/test-recordings", {
    test: { name: "a", tool: "me", expect: { equals } },
    callIds: [entry.id],
  });
  expect([made.test.caller.email, made.result.status]).toEqual([bob.email, "passed"]);
  expect(textOf((await run("pay", { groups: ["finance"] })).result)).toBe('["finance"]');
  expect((await run("pay", { groups: [] })).error.message).toContain("not found");
  expect((await run("pay", { email: "nobody" })).error.message).toContain("Run as needs");
  await server.must("POST", "/versions", { force: true });
  expect((await run("pay", { groups: ["finance"] }, asBob)).error.message).toContain("not found");
});

test("removing a person or a server removes their values", async () => {
  const { server, paste } = await published();
  const leaver = await signedInPerson(studio, "member");
  await paste(leaver);
  await paste(bob);
  await api(studio, "DELETE", `/people/${leaver.id}`);
  expect((await server.must("GET", "/connections")).connections.length).toBe(1);
  await server.must("DELETE", "");
  await server.save(definitionWith({}));
  expect((await server.must("GET", "/connections")).connections).toEqual([]);
});

test("a value that the API refused is shown as refused until it is replaced", async () => {
  const { server, asBob, paste } = await published();
  const refusedAt = async () => (await bob.call("GET", `/me/servers/${server.name}/env`)).body.env[0].refusedAt;
  await paste(bob, "a token that the API refuses");
  expect(await refusedAt()).toBeUndefined();
  await callOnce(asBob, "me");
  expect(Date.parse(await refusedAt())).toBeGreaterThan(0);
  await paste(bob);
  expect(await refusedAt()).toBeUndefined();
});

test("a call that could not act as its caller is logged without its arguments too", async () => {
  const { server, asBob } = await published();
  await callOnce(asBob, "me", { note: "private" });
  expect(await server.lastCall()).toMatchObject({ outcome: "not_connected", withoutPayloads: true });
  expect(await said(server.draft, "me")).toMatch(/neither the admin token/);
});

test("another scope asks people again, and Publish says so", async () => {
  const oauth = { authorizeUrl: `${upstream.url}/authorize`, tokenUrl: `${upstream.url}/token`, clientId: "a" };
  const { server, paste } = await published({ oauth: { ...oauth, scope: "read" } });
  await paste(bob);
  await server.save(definitionWith({ oauth: { ...oauth, scope: "read write" } }));
  expect(JSON.stringify(await server.must("POST", "/versions", { force: true }))).toContain("connect it again");
  expect((await bob.call("GET", `/me/servers/${server.name}/env`)).body.env[0].connectedAt).toBeUndefined();
});

test.each([
  [{ hosts: ["api.example.com"] }, {}, /sends it to http:/],
  [{ header: "X-Key" }, {}, /in the Authorization header will fail/],
  [{}, { body: { token: "{{env.TOKEN}}" } }, /in a path or a body/],
  [{}, {}, /^$/],
])("Problems warns of a lock that does not fit its use: %j %j", async (lock, fields, warning) => {
  const tools = [{ name: "write", handler: { ...http("/me", "POST"), ...fields } }];
  const server = await createServer(studio, { ...definitionWith(lock), tools });
  const problems = await server.problems();
  expect(problems.flatMap(({ message }) => (message.includes("is locked") ? [message] : [])).join()).toMatch(warning);
});

// A server of one studio wraps an OAuth server of another, and each person connects their own account there.

import { afterAll, beforeAll, expect, inject, onTestFinished, test } from "vitest";
import { codeTools, createServer } from "../support/api";
import { callOnce, textOf } from "../support/clients";
import { exported, listening, unpacked } from "../support/exported";
import { approveAs, grantFor } from "../support/grants";
import { loopbackServer } from "../support/loopback";
import { addItems } from "../support/mcp-upstreams";
import { cookieOf, fromPage, signedInPerson } from "../support/people";
import { removeDir, startStudio } from "../support/studio";

const theirs = inject("studio");
let studio;
beforeAll(async () => {
  studio = await startStudio();
});
afterAll(() => studio.remove());

const begin = ({ name }, variable, { cookie }, endpoint) =>
  fromPage(
    studio,
    "POST",
    `/api/v1/me/servers/${name}/env/${variable}/sign-in?endpoint=${endpoint}`,
    { next: "/account" },
    { cookie },
  );

/** Gives the page that the browser ends on. */
async function signIn(server, variable, person, approve, endpoint = "live") {
  const started = await begin(server, variable, person, endpoint);
  const back = await approve((await started.json()).url);
  const finished = await fetch(back, {
    redirect: "manual",
    headers: { cookie: `${person.cookie}; ${cookieOf(started)}` },
  });
  return finished.headers.get("location");
}

test("each person signs in there with one click, and the tools act as them", async () => {
  const upstream = await createServer(theirs, codeTools({ whoami: "return ctx.caller.name;" }));
  await upstream.must("PATCH", "/settings", { access: "oauth" });
  await upstream.publish();
  const [ann, bob] = [await signedInPerson(studio, "admin"), await signedInPerson(studio, "member")];
  const [annThere, bobThere] = [await signedInPerson(theirs, "member"), await signedInPerson(theirs, "member")];
  const server = await createServer(studio);
  const path = `/servers/${server.name}/mcp-apis`;
  const source = JSON.stringify({ desk: { url: upstream.url } });
  expect((await ann.call("POST", path, { source, approve: true })).body).toMatchObject({
    api: "desk",
    needsSignIn: "DESK_TOKEN",
  });
  expect((await server.must("GET", "")).env[0].personal).toEqual({ hosts: [theirs.url], oauth: { discover: true } });
  expect((await ann.call("GET", `${path}/desk`)).body.needsSignIn).toBe("DESK_TOKEN");
  expect(await signIn(server, "DESK_TOKEN", ann, (link) => approveAs(theirs, link, annThere), "draft")).toBe(
    "/account",
  );
  await addItems(server, (await ann.call("GET", `${path}/desk`)).body.items);
  await server.must("PATCH", "/settings", { access: "oauth" });
  const key = await server.publish();

  const [asAnn, asBob] = [await grantFor(studio, server, ann), await grantFor(studio, server, bob)];
  const whoami = async (endpoint) => textOf(await callOnce(endpoint, "whoami"));
  expect(await whoami(asBob)).toMatch(/DESK_TOKEN is personal, and you have not connected it yet\. Open /);
  await signIn(server, "DESK_TOKEN", bob, (link) => approveAs(theirs, link, bobThere));
  const callers = [asAnn, asBob, asAnn, asBob, asBob, asAnn];
  expect(await Promise.all(callers.map(whoami))).toEqual(
    callers.map((each) => (each === asAnn ? annThere : bobThere).name),
  );
  expect(await whoami(key)).toMatch(/Only a person who connects with OAuth/);

  const [{ id }] = (await bobThere.call("GET", "/me/grants")).body.grants;
  await bobThere.call("DELETE", `/me/grants/${id}`);
  await expect.poll(() => whoami(asBob)).toMatch(/has been revoked or has run out/);
  expect(await whoami(asAnn)).toBe(annThere.name);

  const { dir, command } = unpacked(await exported(server, "format=npm"));
  const { token } = await grantFor(theirs, upstream, annThere);
  const running = await listening([command, "--http", "--port", "0"], { DESK_TOKEN: token, HOME: dir });
  onTestFinished(async () => {
    await running.stop();
    removeDir(dir);
  });
  expect(await whoami(running)).toBe(annThere.name);
});

test("a sign-in that cannot be trusted or reached is refused, and a client with a secret is renewed with it", async () => {
  const [changes, tokenRequests, elsewhere] = [{ resource: {}, metadata: {} }, [], await loopbackServer()];
  const upstream = await loopbackServer(async (request, response) => {
    const [{ url }, body] = [upstream, String(Buffer.concat(await request.toArray()))];
    const send = (value) => response.setHeader("content-type", "application/json").end(JSON.stringify(value));
    if (request.url.includes("oauth-protected-resource"))
      return send({
        resource: `${url}/mcp`,
        authorization_servers: [url],
        scopes_supported: ["read"],
        ...changes.resource,
      });
    if (request.url.includes("oauth-authorization-server"))
      return send({
        ...{
          issuer: url,
          authorization_endpoint: `${url}/authorize`,
          token_endpoint: `${url}/token`,
          registration_endpoint: `${url}/register`,
        },
        ...{
          response_types_supported: ["code"],
          token_endpoint_auth_methods_supported: ["client_secret_post"],
          ...changes.metadata,
        },
      });
    if (request.url === "/register")
      return send({ ...JSON.parse(body), client_id: "id-1", client_secret: "secret-0123456789" });
    if (request.url !== "/token") return response.writeHead(401).end();
    tokenRequests.push(Object.fromEntries(new URLSearchParams(body)));
    send({
      access_token: `access-${tokenRequests.length}-0123456789`,
      refresh_token: "refresh-0123456789",
      token_type: "bearer",
    });
  });
  const [ann, server] = [await signedInPerson(studio, "admin"), await createServer(studio)];
  await server.must("POST", "/mcp-apis", { source: `${upstream.url}/mcp`, approve: true });
  for (const [resource, metadata, message] of [
    [{ resource: "https://other.example/mcp" }, {}, /meant for another server/],
    [{ authorization_servers: [elsewhere.url] }, {}, /is private, and an admin has not approved it/],
    [{}, { registration_endpoint: `${elsewhere.url}/register` }, /is private, and an admin has not approved it/],
    [{}, { registration_endpoint: undefined }, /lets no client register itself/],
    [{}, { issuer: "https://other.example" }, /Issuer mismatch/i],
    [{}, { authorization_endpoint: "javascript:alert(1)" }, /metadata is not valid/],
  ]) {
    Object.assign(changes, { resource, metadata });
    expect((await (await begin(server, "MCP_TOKEN", ann, "draft")).json()).error.message).toMatch(message);
  }
  expect(elsewhere.requests).toEqual([]);

  Object.assign(changes, { resource: {}, metadata: {} });
  const approveWith = (iss) => (link) => {
    const { redirect_uri, state, scope } = Object.fromEntries(new URL(link).searchParams);
    return `${redirect_uri}?${new URLSearchParams({ code: scope, state, iss })}`;
  };
  expect(await signIn(server, "MCP_TOKEN", ann, approveWith("https://other.example"), "draft")).toMatch(/error=stale/);
  expect(await signIn(server, "MCP_TOKEN", ann, approveWith(upstream.url), "draft")).toBe("/account");
  expect((await ann.call("GET", `/servers/${server.name}/mcp-apis/mcp`)).body.needsSignIn).toBe("MCP_TOKEN");
  const client = { client_id: "id-1", client_secret: "secret-0123456789", resource: `${upstream.url}/mcp` };
  expect(tokenRequests).toMatchObject([
    { ...client, code: "read" },
    { ...client, refresh_token: "refresh-0123456789" },
  ]);
});

import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StreamableHTTPClientTransport as V1Transport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { expect } from "@playwright/test";
import { api, codeTools, createServer } from "../support/api";
import { ERAS, newClient, post, rpc, textOf } from "../support/clients";
import { addPerson, PASSWORD } from "../support/people";
import { audit } from "./axe";
import { keepingProvider } from "./oauth-host";
import { freshTest } from "./workbench";

const test = freshTest.extend({
  async callback({ browser: _ }, use) {
    const server = createHttpServer((_request, response) => response.end("Back in the host"));
    await once(server.listen(0, "127.0.0.1"), "listening");
    await use(`http://127.0.0.1:${server.address().port}/callback`);
    server.close().closeAllConnections();
  },
});

const statusWith = async (url, token) => (await post({ url, token }, rpc("tools/list"))).status;
const WITHIN_5_S = { timeout: 5_000 };

async function oauthServer(studio, settings = {}) {
  const server = await createServer(studio, codeTools({ who: "return ctx.caller;" }));
  await server.must("POST", "/versions", {});
  await server.must("PATCH", "/settings", { access: "oauth", ...settings });
  return server;
}

/** What a host does with a pasted URL: an official client, which sends the person's browser to sign in. */
function host(era, page, url, redirectUrl) {
  const { kept, authProvider } = keepingProvider(`Host <${era}>`, page, redirectUrl);
  const Transport = era === "legacy" ? V1Transport : StreamableHTTPClientTransport;
  const transport = () => new Transport(new URL(url), { authProvider });
  const first = transport();
  return {
    kept,
    begin: () => expect(newClient(era).connect(first)).rejects.toThrow(/Unauthorized/),
    async approve() {
      await page.getByRole("button", { name: "Approve" }).click();
      await page.waitForURL(`${redirectUrl}?*`);
      const query = new URL(page.url()).searchParams;
      await first.finishAuth(era === "legacy" ? query.get("code") : query);
    },
    async who() {
      const client = newClient(era);
      await client.connect(transport());
      const result = await client.callTool({ name: "who", arguments: {} });
      await client.close();
      return JSON.parse(textOf(result));
    },
  };
}

async function signIn(page, { email }) {
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
}

for (const era of ERAS) {
  test(`a ${era} client signs a member in, refreshes, and is disconnected`, async ({ page, studio, callback }) => {
    const [server, other] = [await oauthServer(studio), await oauthServer(studio)];
    const member = await addPerson(studio, "member");
    await page.context().clearCookies();
    const { begin, approve, who, kept } = host(era, page, server.url, callback);
    await begin();
    await signIn(page, member);
    await expect(page.getByRole("definition")).toHaveText([
      `Host <${era}>`,
      new URL(callback).host,
      server.name,
      `${member.name} (${member.email})`,
    ]);
    await audit(page, "consent");
    await approve();
    const caller = { type: "user", id: member.id, name: member.name, groups: [] };
    expect(await who()).toEqual(caller);

    const first = kept.tokens;
    for (const url of [other.url, server.draft.url, `${server.url}/v1`, `${studio.url}/api/v1/me/tokens`])
      expect([url, await statusWith(url, first.access_token)]).toEqual([url, 401]);
    expect(await statusWith(server.url, first.refresh_token)).toBe(401);

    kept.tokens = { ...first, access_token: "mo_expired" };
    expect(await who()).toEqual(caller);
    expect(kept.tokens.refresh_token).not.toBe(first.refresh_token);
    const refresh = (fields) =>
      fetch(`${studio.url}/api/auth/oauth2/token`, {
        method: "POST",
        body: new URLSearchParams({
          grant_type: "refresh_token",
          client_id: kept.clientInformation.client_id,
          refresh_token: kept.tokens.refresh_token,
          ...fields,
        }),
      });
    expect((await refresh({ resource: other.url })).status).toBe(400);

    await page.goto("/");
    await expect(page).toHaveURL("/account");
    await expect(page.getByText(server.url)).toBeVisible();
    await audit(page, "account");
    await page.getByRole("button", { name: `Disconnect Host <${era}>` }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Disconnect" }).click();
    await expect.poll(() => statusWith(server.url, kept.tokens.access_token), WITHIN_5_S).toBe(401);
    expect((await refresh()).status).toBe(400);
  });
}

test("a server admits the people chosen, and a removed member is refused", async ({ page, studio, callback }) => {
  const server = await oauthServer(studio, { members: [] });
  const member = await addPerson(studio, "member");
  await page.context().clearCookies();
  const { begin, approve, kept } = host("modern", page, server.url, callback);
  await begin();
  await signIn(page, member);
  await expect(page.getByText("you are not among them")).toBeVisible();
  await expect(page.getByRole("button", { name: "Approve" })).toHaveCount(0);

  const choose = (members) => server.must("PATCH", "/settings", { members });
  const status = () => statusWith(server.url, kept.tokens.access_token);
  await choose([member.id]);
  await page.reload();
  await approve();
  expect(await status()).toBe(200);
  await choose([]);
  expect(await status()).toBe(403);
  await choose(null);
  expect(await status()).toBe(200);
  await api(studio, "DELETE", `/people/${member.id}`);
  await expect.poll(status, WITHIN_5_S).toBe(401);
});

test("a denial returns to the host with no code, and a changed request is refused", async ({
  page,
  studio,
  callback,
}) => {
  const [server, other] = [await oauthServer(studio), await oauthServer(studio)];
  await host("legacy", page, server.url, callback).begin();
  const consent = page.url();
  await page.goto(consent.replace(server.name, other.name));
  await page.getByRole("button", { name: "Approve" }).click();
  await expect(page.getByText("This request was changed.")).toBeVisible();
  await page.goto(consent);
  await page.getByRole("button", { name: "Deny" }).click();
  await page.waitForURL(`${callback}?*`);
  const query = new URL(page.url()).searchParams;
  expect([query.get("error"), query.get("code")]).toEqual(["access_denied", null]);
});

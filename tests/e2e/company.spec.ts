import { expect, test } from "@playwright/test";
import { api, codeTools, createServer } from "../support/api";
import { textOf } from "../support/clients";
import { freePort } from "../support/databases";
import { startProvider } from "../support/identity-provider";
import { hasNginx, startTlsProxy } from "../support/nginx";
import { signIn } from "../support/sign-in";
import { startStudio } from "../support/studio";
import { audit } from "./axe";
import { hostIn } from "./oauth-host";
import { press, workbench } from "./workbench";

test.skip(!hasNginx(), "nginx is not installed.");
test.use({ ignoreHTTPSErrors: true });
test.describe.configure({ mode: "serial" });

let [provider, studio, direct, proxy, server] = [];

test.beforeAll(async () => {
  const [port, own] = [await freePort(), await freePort()];
  const url = `https://127.0.0.1:${port}`;
  provider = await startProvider(url);
  studio = await startStudio({
    port: own,
    env: { ...provider.env, MORTISE_URL: url, MORTISE_TRUST_PROXY: "127.0.0.1" },
  });
  direct = { url: `http://127.0.0.1:${own}` };
  proxy = await startTlsProxy(port, own);
  server = await createServer(direct, {
    title: "Payroll",
    description: "Answers questions about pay.",
    ...codeTools({ pay: "return ctx.caller.email;", hello: "return 1;" }),
  });
  await server.must("PATCH", "/settings", { access: "oauth" });
  Object.assign(provider.people, {
    clerk: { name: "Clerk", email: "clerk@example.com", email_verified: true, groups: ["staff", "finance"] },
    unverified: { email: "unverified@example.com", email_verified: false },
  });
});
test.afterAll(async () => {
  await proxy.stop();
  await studio.remove();
  provider.stop();
});

async function signOn(page, who) {
  await press(page, "Continue with single sign-on");
  await page.getByLabel("Who").fill(who);
  await press(page, "Log in");
}

test("an admin says who may sign in, and who may use a server and a tool", async ({ page, context }) => {
  await signIn(context, studio);
  await page.goto(`${studio.url}/system`);
  await expect(page.getByRole("figure", { name: "Redirect URL" })).toHaveText(`${studio.url}/api/auth/callback/oidc`);
  await expect(page.getByText("Nobody may sign in this way yet.")).toBeVisible();
  await audit(page, "sso-system");

  await page.getByRole("link", { name: "People" }).click();
  await page.getByLabel("Domains that may sign in").fill("example.com");
  await page.getByLabel("Groups of editors").fill("builders");
  await press(page, "Save rules");
  await press(page, "Edit Admin");
  await page.getByLabel("I know that this email is theirs").check();
  await page.getByRole("dialog").getByLabel("Groups").fill("staff, owners");
  await audit(page, "sso-person");
  await press(page.getByRole("dialog"), "Save");
  await expect(page.getByText("staff, owners")).toBeVisible();
  await expect(page.getByText("Unverified", { exact: true })).toHaveCount(0);
  // A toast that fades has too little contrast.
  await page.reload();
  await audit(page, "sso-people");

  const { editor, items, saved } = workbench(page);
  await page.goto(`${studio.url}/servers/${server.name}`);
  await items.getByRole("link", { name: "pay" }).click();
  await editor.getByText("Who can use it").click();
  await editor.getByLabel("Only these groups").pressSequentially("finance, owners");
  await saved();
  await audit(page, "sso-item");
  await server.must("POST", "/versions", {});
  await page.goto(`${studio.url}/servers/${server.name}/settings`);
  await page.getByLabel("Admit only chosen people").check();
  await page.getByLabel("And everyone in these groups").fill("staff");
  await page.keyboard.press("Enter");
  await page.getByLabel("Only chosen editors").check();
  await expect
    .poll(() => server.must("GET", "/settings"))
    .toMatchObject({ groups: ["staff"], members: [], editors: [] });
  await audit(page, "sso-settings");
  expect((await server.must("GET", "/tools/pay")).groups).toEqual(["finance", "owners"]);
});

test("a host's person signs in at the company, and loses a tool with its group", async ({ page }) => {
  const host = await hostIn(page, `${studio.url}/mcp/${server.name}`, proxy.ca);
  try {
    await audit(page, "sso-sign-in");
    await signOn(page, "clerk");
    const client = await host.approve();
    expect(textOf(await client.callTool({ name: "pay" }))).toBe("clerk@example.com");

    await page.goto(studio.url);
    await expect(page.getByText("Answers questions about pay.")).toBeVisible();
    await page.getByLabel(`Connect ${server.name} to`).selectOption("Claude Code");
    await expect(page.getByRole("figure")).toContainText(
      `--scope user --transport http ${server.name} ${studio.url}/mcp/`,
    );
    await audit(page, "sso-member");

    provider.people.clerk.groups = ["staff"];
    await press(page, "Read my groups again");
    await page.getByLabel("Who").fill("clerk");
    await press(page, "Log in");
    await expect(page.getByText("Your groups are staff.")).toBeVisible();
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["hello"]);
    await expect(client.callTool({ name: "pay" })).rejects.toThrow(/not found/);
  } finally {
    await host.close();
  }
});

test("a wrong state, an unverified email, a refusal and a provider that is down each say so", async ({
  page,
  context,
}) => {
  const told = (words) => expect(page.getByRole("main")).toContainText(words);
  await page.goto(`${studio.url}/sign-in`);
  await signOn(page, "unverified");
  await told("has not verified your email");
  await audit(page, "sso-refused");
  await signOn(page, "stranger");
  await told("did not let you sign in");

  // The provider's answer is sound, but this is not the browser that asked for it.
  await press(page, "Continue with single sign-on");
  await page.getByLabel("Who").fill("clerk");
  await context.clearCookies({ name: /mortise/ });
  await press(page, "Log in");
  await told("was not begun in this browser");
  await page.goto(`${studio.url}/api/auth/callback/oidc?code=a&state=wrong`);
  await told("was not begun in this browser");
  expect((await page.request.get(`${studio.url}/api/v1/me`)).status()).toBe(401);

  provider.isDown = true;
  await press(page, "Continue with single sign-on");
  await told("The sign-in provider cannot be reached");
  expect((await api(direct, "GET", "/system")).body.sso.faults).toEqual([expect.stringContaining("cannot be reached")]);
  provider.isDown = false;
  await signOn(page, "clerk");
  await expect(page).toHaveURL(`${studio.url}/account`);
});

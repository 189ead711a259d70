import { expect } from "@playwright/test";
import { api, codeTools, createServer } from "../support/api";
import { addPerson, PASSWORD, signedInPerson } from "../support/people";
import { audit } from "./axe";
import { freshTest, press, shot, tab, test, workbench } from "./workbench";

test("one key or a double click widens no access and deletes nothing", async ({ page, studio }) => {
  const person = await addPerson(studio, "editor");
  const server = await createServer(studio, { env: [{ name: "TOKEN", secret: true }] });
  await server.must("PUT", "/env/TOKEN", { value: "live-secret" });
  await server.must("PATCH", "/settings", { access: "oauth", members: [person.id] });
  const settings = () => server.must("GET", "/settings");
  await page.goto(`/servers/${server.name}/settings`);
  await page.getByLabel("Who can call").press("ArrowDown");
  await expect(page.getByRole("button", { name: "Make it public" })).toBeVisible();
  await audit(page, "access-question");
  await press(page, "Cancel");
  // The list comes back even if the page has not yet heard that it was set aside.
  await page.route("**/api/v1/servers/*/settings", async (route) => {
    if (route.request().method() === "GET") await new Promise((resolve) => setTimeout(resolve, 500));
    await route.continue();
  });
  await page.getByLabel("Admit only chosen people").click();
  await press(page, "Admit everyone");
  await expect.poll(settings).toMatchObject({ access: "oauth", members: null });
  await page.getByLabel("Admit only chosen people").click();
  await expect.poll(settings).toMatchObject({ members: [person.id] });

  for (const key of ["x", "Backspace", "Enter"]) await page.getByLabel("Value of TOKEN").press(key);
  await press(page.getByRole("dialog", { name: "Delete the value of TOKEN?" }), "Cancel");
  expect((await server.must("GET", "/env")).env).toHaveLength(1);
  await page.getByLabel("Web pages that may call it").fill("app.example.com");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Web pages that may call it › entry 1: An origin is")).toBeVisible();

  for (const label of ["First", "Second"]) await api(studio, "POST", "/invitations", { role: "viewer", label });
  await page.goto("/people");
  await page.getByLabel(`Role of ${person.name}`).press("ArrowDown");
  await expect(page.getByRole("button", { name: `Make ${person.name} an admin` })).toBeVisible();
  await audit(page, "role-question");
  await page.getByRole("button", { name: /^Withdraw.*First/ }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Withdraw" }).dblclick();
  const labels = async () => (await api(studio, "GET", "/invitations")).body.invitations.map(({ label }) => label);
  await expect.poll(labels).not.toContain("First");
  expect(await labels()).toContain("Second");
  expect((await api(studio, "GET", "/people")).body.people).toContainEqual(person);
});

freshTest(
  "a page whose session has ended says so and keeps its edit, and a member can revoke an old token",
  async ({ page, context, studio }) => {
    const person = await signedInPerson(studio, "editor");
    const server = await createServer(studio, codeTools({ one: "return 1;" }));
    const { editor, playground, code, run, saved } = workbench(page);
    await page.goto(`/servers/${server.name}`);
    await expect(code).toBeVisible();
    await context.clearCookies();
    await run();
    await expect(playground.getByText(/^You are signed out/)).toBeVisible();
    await editor.getByLabel("Description", { exact: true }).fill("Typed while signed out");
    await expect(page.getByRole("status", { name: "Save status" })).toContainText("Not saved");
    await shot(page, "signed-out");
    const opened = context.waitForEvent("page");
    await page.getByRole("link", { name: "sign in again" }).click();
    const other = await opened;
    await other.getByLabel("Email").fill(person.email);
    await other.getByLabel("Password").fill(PASSWORD);
    await press(other, "Sign in");
    await expect(workbench(other).code).toBeVisible();
    await other.close();
    await saved();
    expect((await server.must("GET", "/tools/one")).description).toBe("Typed while signed out");
    await expect(page.getByRole("link", { name: "sign in again" })).toBeHidden();

    await api(studio, "PATCH", `/people/${person.id}`, { role: "member" });
    await page.goto("/account");
    await page.getByRole("button", { name: "Revoke script" }).click();
    await press(page.getByRole("dialog"), "Revoke");
    await expect.poll(async () => (await person.call("GET", "/me")).status).toBe(401);
    await page.getByLabel("Current password").fill(PASSWORD);
    await page.getByLabel("New password").fill("another password");
    await press(page, "Change password");
    await expect(page.getByText("Your password is changed")).toBeVisible();
    await page.goto("/join?token=used");
    await expect(page.getByRole("link", { name: "Sign in" })).toBeVisible();
  },
);

test("a rollback to a host that is no longer approved asks first, and Settings can approve it again", async ({
  page,
  studio,
}) => {
  const server = await createServer(studio, { allowedHosts: ["127.0.0.1:8"] });
  await server.publish();
  await server.save({ allowedHosts: ["127.0.0.1:9"] });
  await server.publish();
  await server.must("PATCH", "/settings", { privateNetwork: true, approvedHosts: ["127.0.0.1:9"] });
  await page.goto(`/servers/${server.name}/versions`);
  await press(page, "Make v1 live");
  await expect(page.getByRole("dialog")).toContainText("127.0.0.1:8 is blocked");
  await shot(page, "rollback");
  await press(page, "Make it live");
  await expect(page.getByRole("status", { name: "Save status" })).toContainText("live v1");
  await tab(page, "Settings");
  await expect(page.getByText("The live version, v1, is blocked from 127.0.0.1:8")).toBeVisible();
  await shot(page, "live-blocked");
  await press(page, "Approve for the live version");
  await expect.poll(async () => (await server.must("GET", "/versions/1/warnings")).warnings).toEqual([]);
});

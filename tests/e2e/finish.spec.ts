import { expect } from "@playwright/test";
import { STARTERS } from "../../components/starters/starters";
import { createServer } from "../support/api";
import { audit } from "./axe";
import { freshTest, tab, test, workbench } from "./workbench";

const starter = (name) => STARTERS.find(({ definition }) => definition.name === name).definition;

test("no screen has a serious axe finding, in either theme", async ({ page, studio }) => {
  test.slow();
  const { code, editor, items, run } = workbench(page);
  await page.goto(`/servers/${(await createServer(studio, starter("notes"))).name}`);
  await expect(code).toContainText("handler");
  await editor.getByRole("button", { name: "More about title" }).click();
  await run();
  await audit(page, "build");
  await page.keyboard.press("ControlOrMeta+k");
  await audit(page, "commands");
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Publish" }).click();
  await expect(page.getByRole("dialog")).toContainText("is live");
  await audit(page, "published");
  await page.keyboard.press("Escape");
  for (const name of ["Tests", "Calls", "Versions", "Store", "Connect", "Settings"]) {
    await tab(page, name);
    await expect(page).toHaveURL(new RegExp(name, "i"));
    await audit(page, name);
  }
  await page.goto(`/servers/${(await createServer(studio, starter("github"))).name}`);
  await items.getByRole("link", { name: "get_issue" }).click();
  await audit(page, "http");
  await page.goto("/");
  await audit(page, "home");
  await page.getByRole("button", { name: "New server" }).click();
  await audit(page, "new-server");
});

test("New server leads on to OpenAPI, curl, a database or an import", async ({ page }) => {
  for (const [choice, title] of [
    [/^OpenAPI/, "Add tools from OpenAPI"],
    [/^curl/, "Add a tool from curl"],
    [/^SQL explorer/, "Database"],
  ]) {
    await page.goto("/");
    await page.getByRole("button", { name: "New server" }).click();
    await page.getByRole("radio", { name: choice }).check();
    await page.getByRole("button", { name: "Create server" }).click();
    await expect(page.getByRole("dialog", { name: title })).toBeVisible();
  }
  await expect(page.getByRole("dialog")).toContainText("the secret DATABASE_URL.");
  await page.goto("/");
  await page.getByRole("button", { name: "New server" }).click();
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Import an export" }).click();
  await (await chooser).setFiles({
    name: "a.json",
    mimeType: "application/json",
    buffer: Buffer.from(JSON.stringify(starter("rooms"))),
  });
  await expect(page.getByRole("dialog")).toContainText("a.json");
});

freshTest("the content security policy refuses a script that the studio did not write", async ({ context, studio }) => {
  // A page of its own, since the refusal is logged as an error.
  const page = await context.newPage();
  await page.goto(studio.url);
  const refused = await page.evaluate(
    () =>
      new Promise((resolve) => {
        document.addEventListener("securitypolicyviolation", (event) => resolve(event.effectiveDirective));
        document.body.insertAdjacentHTML("beforeend", '<img src="data:," onerror="document.title = 1">');
      }),
  );
  expect([refused, await page.title()]).toEqual(["script-src-attr", "Mortise"]);
});

freshTest("each screen says when it cannot load, and loads on a second try", async ({ page, studio }) => {
  const server = await createServer(studio, starter("notes"));
  await server.publish();
  for (const [path, data] of [
    ["/", /\/servers$/],
    ...[
      ["build", "rows"],
      ["calls", "calls"],
      ["versions", "history"],
      ["store", "store"],
      ["connect", "keys"],
      ["settings", "settings"],
    ].map(([screen, route]) => [`/servers/${server.name}/${screen}`, new RegExp(`/api/.*/${route}`)]),
  ]) {
    await page.route(data, (route) => route.abort());
    await page.goto(path);
    await expect(page.getByText("The studio cannot be reached.").first()).toBeVisible();
    await page.unrouteAll();
    await page.getByRole("button", { name: "Try again" }).first().click();
    await expect(page.getByText("The studio cannot be reached.")).toHaveCount(0);
  }
});

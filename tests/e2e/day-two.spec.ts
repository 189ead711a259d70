import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { expect } from "@playwright/test";
import { codeTools, createServer } from "../support/api";
import { toolReply } from "../support/clients";
import { audit } from "./axe";
import { tab, test, workbench } from "./workbench";

test("an outage leads from Home to its cause, and Back and a reload keep the view", async ({ page, studio }) => {
  await createServer(studio);
  const server = await createServer(
    studio,
    codeTools({ get_ticket: 'throw new Error("The token was refused");', get_ticket_comments: "return 1;" }),
  );
  const key = await server.publish();
  for (let made = 0; made < 4; made++)
    for (const name of ["get_ticket", "get_ticket_comments"]) await toolReply(key, name);
  for (let made = 0; made < 6; made++) await toolReply({ ...key, token: "wrong" }, "get_ticket");
  const failing = page.getByRole("link", { name: "Failing: get_ticket" });
  await expect(async () => {
    await page.goto("/");
    await page.getByLabel("Search servers").fill(server.name);
    await expect(failing).toBeVisible({ timeout: 2_000 });
  }).toPass();
  await expect(page.getByRole("main").getByRole("listitem")).toHaveCount(1);
  await audit(page, "home-failing");
  await failing.click();

  const rows = page.getByRole("list", { name: "Calls" }).getByRole("button");
  const causes = page.getByRole("list", { name: "Failures by cause" }).getByRole("button");
  await expect(causes).toHaveText([/^6 ×.*Refused/, /^4 ×get_ticket.*The token was refused/]);
  await expect(page.getByRole("list", { name: "Changes" })).toContainText("v1 was published");
  await page.getByLabel("Outcome").selectOption("");
  await expect(rows.filter({ hasText: "get_ticket" })).toHaveCount(8);
  await audit(page, "calls-causes");
  await page.getByRole("table", { name: "By item" }).getByRole("button", { name: "get_ticket", exact: true }).click();
  await expect(rows).toHaveText(Array(4).fill(/The token was refused/));

  const { x, y, width } = await page.getByRole("figure", { name: "Calls" }).boundingBox();
  await page.mouse.move(x + 100, y + 60);
  await page.mouse.down();
  await page.mouse.move(x + width / 2, y + 60, { steps: 5 });
  await page.mouse.up();
  await expect(page).toHaveURL(/item=get_ticket&.*from=.*to=/);
  await expect(page.getByText("No call matches")).toBeVisible();
  await page.goBack();
  await rows.last().click();
  await page.reload();
  const call = page.getByRole("region", { name: "Call" });
  await expect(call).toContainText(/The token was refused.*Queue.*Handler/s);
  await audit(page, "calls-timing");

  const row = (await server.must("GET", "/rows")).rows.find(({ body }) => body.name === "get_ticket");
  await server.must("PATCH", "/rows", {
    changes: [{ id: row.id, kind: "tools", baseRevision: row.revision, body: { ...row.body, name: "find_ticket" } }],
  });
  await page.reload();
  await call.getByRole("button", { name: "Open in playground" }).click();
  await expect(page).toHaveURL(/tools\/find_ticket$/);
});

test("an alert URL is set and tested, and a server is renamed and duplicated", async ({ page, studio }) => {
  const hook = createHttpServer((_request, response) => response.end());
  await once(hook.listen(0, "127.0.0.1"), "listening");
  const server = await createServer(studio, codeTools({ a: "return 1;" }));
  await server.must("PATCH", "/settings", { privateNetwork: true });
  await page.goto(`/servers/${server.name}/settings`);
  const alerts = page.getByRole("region", { name: "Alerts" });
  await alerts.getByLabel("Alert URL").fill(`http://127.0.0.1:${hook.address().port}/secret-path`);
  await alerts.getByRole("button", { name: "Set URL" }).click();
  await alerts.getByRole("button", { name: "Test" }).click();
  await expect(alerts).toContainText("Last sent at");
  hook.close().closeAllConnections();
  expect(await page.content()).not.toContain("secret-path");
  await audit(page, "alerts");

  for (const [verb, name] of [
    ["Rename", `${server.name}-new`],
    ["Duplicate", `${server.name}-staging`],
  ]) {
    await page.getByRole("button", { name: `${verb}…` }).click();
    await page.getByLabel("New name").fill(name);
    await page.getByRole("button", { name: `${verb} server` }).click();
    await expect(page).toHaveURL(new RegExp(`/servers/${name}/settings$`));
  }
  await tab(page, "Build");
  await expect(workbench(page).items.getByText("a", { exact: true })).toBeVisible();
  await page.goto(`/servers/${server.name}/calls?outcome=failed`);
  await expect(page).toHaveURL(new RegExp(`/servers/${server.name}-new/calls\\?outcome=failed$`));
  await expect(page.getByText("No call matches")).toBeVisible();
});

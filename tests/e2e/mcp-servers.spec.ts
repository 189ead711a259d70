import { expect } from "@playwright/test";
import { codeTools, createServer, uniqueName } from "../support/api";
import { approveAs } from "../support/grants";
import { serveV1, ticketServer } from "../support/mcp-upstreams";
import { signedInPerson } from "../support/people";
import { startStudio } from "../support/studio";
import { audit } from "./axe";
import { press, test, workbench } from "./workbench";

test("a pasted configuration becomes items, which are curated and later checked for changes", async ({ page }) => {
  const state = { more: "old" };
  const upstream = await serveV1(() => ticketServer(state));
  const [{ editor, playground, items, result, run, saved }, dialog] = [workbench(page), page.getByRole("dialog")];
  try {
    await page.goto("/");
    await page.getByRole("button", { name: "New server" }).first().click();
    await dialog.getByRole("radio", { name: /^From an MCP server/ }).check();
    await dialog.getByLabel("Name").fill(uniqueName());
    await audit(page, "mcp-new");
    await press(dialog, "Create server");
    const mcpServers = {
      files: { command: "npx", args: ["server-files"] },
      desk: { url: upstream.url, headers: { Authorization: "Bearer tok-0123456789" } },
    };
    await dialog.getByLabel("URL or configuration").fill(JSON.stringify({ mcpServers }, null, 2));
    await press(dialog, "Connect");
    await expect(dialog).toContainText("several servers");
    await press(dialog, "Connect");
    await expect(dialog.getByRole("alert")).toContainText("stdio");
    await audit(page, "mcp-source");
    await dialog.getByLabel("Server", { exact: true }).selectOption("desk");
    await press(dialog, "Connect");
    await press(dialog, "Approve and connect");
    await dialog.getByRole("checkbox", { name: /^wait/ }).uncheck();
    await expect(dialog.getByRole("status")).toContainText("6 of 7 picked");
    await audit(page, "mcp-picker");
    await press(dialog, "Add items");

    await expect(editor.getByLabel("Its tool")).toHaveValue("get_ticket");
    await editor.getByLabel("Input name").first().fill("number");
    await playground.getByLabel("number").fill("4");
    await run();
    await expect(result).toContainText("Printer");
    await press(playground, "Choose fields");
    await dialog.getByRole("checkbox", { name: /^id/ }).check();
    await dialog.getByRole("button", { name: /^Keep/ }).click();
    await run();
    await expect(result).toContainText('"id": 4');
    await expect(result).not.toContainText("Printer");
    await audit(page, "mcp-form");

    Object.assign(state, { description: "Shows one ticket, now better.", more: "new" });
    await press(editor, "Check for changes");
    await expect(dialog.getByRole("region", { name: "Differences" })).toContainText("now better");
    await dialog.getByRole("checkbox", { name: /no longer lists: old/ }).check();
    await dialog.getByRole("checkbox", { name: /^new/ }).check();
    await audit(page, "mcp-changes");
    await press(dialog, "Update tools");
    await expect(editor.getByLabel("Description").first()).toHaveValue("Shows one ticket, now better.");
    await expect(editor).toContainText("The input number is sent as id.");
    await expect(items.getByRole("link", { name: "new" })).toBeVisible();
    await expect(items.getByRole("link", { name: "old" })).toBeHidden();
    await saved();
  } finally {
    upstream.stop();
  }
});

test("an author signs in to an OAuth server, and comes back to its items", async ({ page, studio }) => {
  const theirs = await startStudio();
  const [{ result, run }, dialog] = [workbench(page), page.getByRole("dialog")];
  try {
    const upstream = await createServer(theirs, codeTools({ whoami: "return ctx.caller.name;" }));
    await upstream.must("PATCH", "/settings", { access: "oauth" });
    await upstream.publish();
    const person = await signedInPerson(theirs, "member");
    // Two studios on one host would share their cookies, so the other's approval is given outside the browser.
    await page.route(`${theirs.url}/**`, async (route) =>
      route.fulfill({
        status: 302,
        headers: { location: (await approveAs(theirs, route.request().url(), person)).href },
      }),
    );
    await page.goto(`/servers/${(await createServer(studio)).name}/build`);
    await press(page, "From an MCP server");
    await dialog.getByLabel("URL or configuration").fill(upstream.url);
    await press(dialog, "Connect");
    await press(dialog, "Approve and connect");
    await expect(dialog.getByRole("button", { name: /^Sign in at/ })).toBeVisible();
    await audit(page, "mcp-sign-in");
    await dialog.getByRole("button", { name: /^Sign in at/ }).click();
    await press(dialog, "Add tools");
    await run();
    await expect(result).toContainText(person.name);
  } finally {
    await page.unrouteAll();
    await theirs.remove();
  }
});
